// The locks of other libraries, callbacks that are only registered, and owners that leave a shared_ptr.
// REQUIRES: other-libraries
// RUN: cp %s . && %expect_calls --no-plugin -- %sys_flags -std=c++17 -fPIC $(pkg-config --cflags glib-2.0 Qt5Core)
#include <Python.h>

#include <QtCore/QMutex>
#include <QtCore/QReadWriteLock>
#include <absl/synchronization/mutex.h>
#include <boost/thread/lock_guard.hpp>
#include <boost/thread/mutex.hpp>
#include <boost/thread/shared_mutex.hpp>
#include <glib-object.h>
#include <memory>
#include <utility>

struct Link {
    std::shared_ptr<Link> next;
    PyObject *value;
};

struct Box {
    PyObject_HEAD
    absl::Mutex abseil;
    boost::mutex boost;
    boost::shared_mutex readers;
    QMutex qt;
    QReadWriteLock qt_readers;
    GMutex glib;
    GRWLock glib_readers;
    GObject *wrapped;
    GList *list;
    PyObject *cell;
    std::shared_ptr<Link> first;
};

static void locks(Box *box)
{
    { absl::MutexLock hold(&box->abseil); }       // expect: lock
    { absl::ReaderMutexLock hold(&box->abseil); } // expect: lock
    { boost::lock_guard<boost::mutex> hold(box->boost); }            // expect: lock
    { boost::mutex::scoped_lock hold(box->boost); }                  // expect: lock
    { boost::shared_lock<boost::shared_mutex> hold(box->readers); }  // expect: lock
    { QMutexLocker hold(&box->qt); }        // expect: lock
    { QReadLocker hold(&box->qt_readers); } // expect: lock
    { g_autoptr(GMutexLocker) hold = g_mutex_locker_new(&box->glib); } // expect: lock
    g_rw_lock_reader_lock(&box->glib_readers); // expect: lock
    g_rw_lock_reader_unlock(&box->glib_readers);
    (void)PyCell_GET(box->cell); // expect: lock

    if (box->abseil.TryLock())
        box->abseil.Unlock();
    { boost::unique_lock<boost::mutex> hold(box->boost, boost::try_to_lock); }
    if (box->qt.tryLock())
        box->qt.unlock();
    box->qt.tryLock(10); // expect: lock
}

static void registered(void *object) { Py_DECREF((PyObject *)object); }
static void called(void *object) { Py_DECREF((PyObject *)object); } // expect: refcount

static void callbacks(Box *box)
{
    g_object_set_qdata_full(box->wrapped, 1, box, registered); // expect: unresolved-call
    g_list_free_full(box->list, called);                       // expect: unresolved-call
}

static std::shared_ptr<Link> first_of(Box *box)
{
    auto first = box->first;
    return first;
}

static int owners(Box *box, visitproc visit, void *arg)
{
    for (auto link = first_of(box); link; link = link->next)
        Py_VISIT(link->value);
    auto copy = box->first;
    auto moved = std::move(copy);
    moved = first_of(box);
    auto taken = std::move(box->first);           // expect: unresolved-call
    auto swapped = std::exchange(box->first, {}); // expect: unresolved-call
    moved.swap(box->first);                       // expect: unresolved-call
    box->first = nullptr;                         // expect: unresolved-call
    return 0;
}

static int box_traverse(PyObject *self, visitproc visit, void *arg)
{
    Box *box = reinterpret_cast<Box *>(self);
    locks(box);
    callbacks(box);
    return owners(box, visit, arg);
}

PyType_Slot box_slots[] = {{Py_tp_traverse, reinterpret_cast<void *>(box_traverse)}, {0, nullptr}};
