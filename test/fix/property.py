# Seeded call graphs of functions and macros over several files. Beside the promises of every fix: all findings go,
# and no line that code outside traversal runs is changed.
# REQUIRES: git
# RUN: %python %s %tt %clang "%py315_flags" "%sys_flags"
import random
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "Inputs"))
import promises

COUNT = 12
OPTIONS = ["--checks=-*,traverse-prefer-duringgc,traverse-refcount,traverse-duringgc-misuse"]
LEAVES = ["!PyModule_GetState(m)", "!PyType_GetModule(Py_TYPE(m))", "!m"]


def reached(calls, starts):
    seen, work = set(), list(starts)
    while work:
        node = work.pop()
        if node not in seen:
            seen.add(node)
            work += calls[node]
    return seen


def generate(rng):
    """Returns the text of each file, and the lines that code outside traversal runs."""
    kinds = [rng.choice(["macro", "inline", "a.c", "b.c"]) for _ in range(COUNT)]
    calls = []
    for node, kind in enumerate(kinds):
        # Only functions may recurse.
        targets = [
            other for other in range(COUNT) if other > node or (other < node and "macro" not in (kind, kinds[other]))
        ]
        calls.append(rng.sample(targets, min(len(targets), rng.choice([0, 1, 1, 2]))))
    traversed, ordinary = rng.sample(range(COUNT), 3), rng.sample(range(COUNT), 2)
    used = reached(calls, traversed + ordinary)

    def total(nodes):
        return " + ".join(f"f{node}(m)" for node in nodes)

    files = {"all.h": ["#include <Python.h>"], "a.c": ['#include "all.h"'], "b.c": ['#include "all.h"']}
    lines = {}
    for node in sorted(used, key=lambda node: kinds[node] != "macro"):
        value = " + ".join(filter(None, [rng.choice(LEAVES), total(calls[node])]))
        head = f"{'static inline ' * (kinds[node] == 'inline')}int f{node}(PyObject *m)"
        # In a cycle, each function's release would be a reason for the others to keep their references.
        held = rng.choice(["", "Py_INCREF(m); Py_DECREF(m); "]) * (node not in reached(calls, calls[node]))
        lines[node] = f"{head} {{ {held}return m ? {value} : 0; }}"
        if kinds[node] == "macro":
            lines[node] = f"#define f{node}(m) ({value})"
        else:
            files["all.h"].insert(1, f"{head};")
        files.get(kinds[node], files["all.h"]).append(lines[node])
    clear = f"int clear(PyObject *m) {{ return {total(ordinary)}; }}"
    files["b.c"].append(clear)
    files["a.c"] += [
        f"static int traverse(PyObject *m, visitproc visit, void *arg) {{ return {total(traversed)}; }}",
        "PyModuleDef def = {PyModuleDef_HEAD_INIT, .m_traverse = traverse};",
    ]
    return files, {clear, *(lines[node] for node in reached(calls, ordinary))}


command, cc = sys.argv[1:3]
builds = [flags.split() for flags in sys.argv[3:5]]
for seed in range(6):
    print("seed", seed, flush=True)
    folder = Path(str(seed)).resolve()
    folder.mkdir()
    files, kept = generate(random.Random(seed))
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    promises.check(command, cc, OPTIONS, builds, folder, alone=False)
    assert kept <= {line for path in folder.iterdir() for line in path.read_text().splitlines()}
    subprocess.run([command, *OPTIONS, "--", *builds[1]], cwd=folder, check=True)
