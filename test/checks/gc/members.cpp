// The rules about members, on C++ wrappers, containers and bound classes.
// RUN: cp %s . && %expect --checks='-*,gc-unvisited-member,gc-no-support,gc-uncleared-member,traverse-missing-managed-dict' -- %py315_flags
// RUN: not %tt --checks='-*,gc-unvisited-member' --show-types -- %py315_flags | FileCheck %s
#include <pybind11/pybind11.h>
#include <vector>
namespace py = pybind11;

struct Hook {
    py::object callback;
    py::handle seen;
    explicit Hook(py::object given) : callback(given), seen(given) {}
};
struct Label {
    py::str text;
    void set(py::str given) { text = given; }
};
struct Field {
    py::object value;
};
struct Node {
    py::object key, value;
};
struct Tree {
    std::vector<Node> nodes;
    std::vector<py::object> leaves;
    py::object root;
    void add(py::object item) { leaves.push_back(item); root = item; nodes.back().key = nodes.back().value = item; }
};

// CHECK:      Tree (members.cpp:{{[0-9]+}})   heap, GC, subclassable, base object
// CHECK:        nodes[].key {{.*}} yes yes yes
// CHECK-NEXT:   nodes[].value {{.*}} NO yes yes
// CHECK-NEXT:   leaves any object {{.*}} NO yes yes
// CHECK-NEXT:   root any object {{.*}} yes NO yes
// CHECK: 'tree_traverse' does not visit 'nodes[].value' or 'leaves', which 'Tree' owns
static int tree_traverse(PyObject *self, visitproc visit, void *arg) // expect: gc-unvisited-member missing-managed-dict
{
    auto held = reinterpret_cast<py::detail::instance *>(self)->get_value_and_holder();
    Tree &tree = *held.value_ptr<Tree>();
    for (const Node &node : tree.nodes)
        Py_VISIT(node.key.ptr());
    Py_VISIT(tree.root.ptr());
    return 0;
}

static int tree_clear(PyObject *self) // expect: gc-uncleared-member
{
    Tree &tree = py::cast<Tree &>(py::handle(self));
    tree.nodes.clear();
    tree.leaves = {};
    return 0;
}

void bind(py::module_ module)
{
    py::class_<Hook>(module, "Hook").def(py::init<py::object>()); // expect: gc-no-support
    py::class_<Label>(module, "Label").def("set", &Label::set);
    py::class_<Field>(module, "Field").def_readwrite("value", &Field::value); // expect: gc-no-support
    py::class_<Tree>(module, "Tree", py::dynamic_attr(), py::custom_type_setup([](PyHeapTypeObject *heap) {
        heap->ht_type.tp_traverse = tree_traverse;
        heap->ht_type.tp_clear = tree_clear;
    })).def("add", &Tree::add);
}
