"""Puts generated modules through the collector, each in a process of its own, and prints what each does wrong.

usage: behaviour.py WALKER LIBRARY SEED...
"""

# Free-threaded Python walks every object in each collection, so few modules are loaded.
import _imp
import _signal
import _weakref
import gc
import os
import sys


def load(name, path):
    module = _imp.create_dynamic(type(sys.__spec__)(name, None, origin=path))
    _imp.exec_dynamic(module)
    return module


class Item:
    """Its end runs the collector, which finds an owner that is torn down while it is tracked."""

    def __del__(self):
        gc.collect()


def places(cls):
    names = [name for name in ("first", "second", "third") if hasattr(cls, name)]
    return names + ["attribute"] * bool(cls.__dictoffset__) + ["item"] * issubclass(cls, list)


def put(box, place, value):
    if place == "item":
        box.append(value)
    else:
        setattr(box, place, value)


def traversal(cls):
    box = cls()
    walker.walk(box, 0, box)
    items = {place: Item() for place in places(cls)}
    for place, item in items.items():
        put(box, place, item)
    seen = gc.get_referents(box)
    if seen.count(cls) != bool(cls.__flags__ & 1 << 9):
        yield f"visits its type {seen.count(cls)} times"
    for place, item in items.items():
        before = sys.getrefcount(item)
        _, visits, held = walker.walk(box, 0, item)
        if held:
            yield f"holds {place}"
        if sys.getrefcount(item) != before:
            yield f"changes the count of {place}"
        if place != "attribute" and seen.count(item) != 1:
            yield f"visits {place} {seen.count(item)} times"
    if any(walker.walk(box, stop, box)[:2] != (7, stop) for stop in range(1, visits + 1)):
        yield "does not stop"
    if box.busy:
        yield "stays busy"


def life(cls):
    for place in places(cls):
        for cyclic in False, True:
            box, item = cls(), Item()
            before = sys.getrefcount(item), sys.getrefcount(cls)
            put(box, place, (item, box) if cyclic else item)
            ends = []
            weak = _weakref.ref(box, ends.append) if cls.__weakrefoffset__ else None
            del box
            gc.collect()
            if sys.getrefcount(item) != before[0]:
                yield f"leaks {'a cycle through ' * cyclic}{place}"
            elif weak and not ends:
                yield "keeps weak references"
                os._exit(0)
            elif cls.__flags__ & 1 << 9 and sys.getrefcount(cls) == before[1] and sys.getrefcount(cls) < 1 << 30:
                yield "keeps its type"
            put(cls(), place, Item())


def faults(module):
    classes = {"": module.Box}
    if module.Box.__flags__ & 1 << 10:
        classes["a subclass "] = type("Sub", (module.Box,), {"__slots__": ()})
    for label, cls in classes.items():
        for test in traversal, life:
            try:
                yield from (label + fault for fault in test(cls))
            except (SystemError, TypeError):
                yield f"{label}raises in {test.__name__}"
    if len(classes) > 1:
        # The class is cleared before the instance that it holds.
        sub = type("Sub", (module.Box,), {})
        box = sub()
        box.itself = box
        del sub, box
        gc.collect()


def observe(seed):
    reading, writing = os.pipe()
    if not os.fork():
        # A spoiled collector may spin or wait for ever. A module that works needs a hundredth of a second.
        _signal.setitimer(_signal.ITIMER_PROF, 0.5)
        _signal.alarm(20)
        os.close(2)
        for fault in faults(load(f"m{seed}_", sys.argv[2])):
            os.write(writing, f"{fault}\n".encode())
        os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        found = pipe.read().splitlines()
    return sorted({*found, *["crashes"] * bool(os.wait()[1])})


walker = load("walker", sys.argv[1])
gc.disable()
gc.freeze()
print({int(seed): observe(seed) for seed in sys.argv[3:]})
