# Seeded projects that hide roots and helpers behind macros, token pasting, pointers and other files. The default
# run, a run from the cache and --exhaustive must all report exactly the faults that the generator made reachable,
# for any number of jobs and any order of PATHs.
# RUN: %python %s %tt %sys_flags
import json
import os
import random
import subprocess
import sys
from pathlib import Path

tool, *flags = sys.argv[1:]
FILES, HELPERS, ROOTS = 24, 14, 3
PADDING = "/*" + " " * 20000 + "*/\n"  # Past the size below which bodies are parsed at once.
HEADER = """#ifndef COMMON_H
#define COMMON_H
#include <Python.h>
#define CALL(name, op) help_##name(op)
#define DEFINE(name) void help_##name(PyObject *op)
#define SLOT(kind) tp_##kind
#define SLOT_ID(kind) Py_tp_##kind
#define TYPE(name) PyTypeObject type_##name = {PyVarObject_HEAD_INIT(NULL, 0) .SLOT(traverse) = root_##name}
#define ALIAS(name) TYPE(name)
typedef void (*Action)(PyObject *);
"""
REGISTRATIONS = [
    "ALIAS({n});",
    "Module module_{n} = {{PyModuleDef_HEAD_INIT, 0, 0, 0, 0, 0, root_{n}}};",
    "void set_{n}(PyTypeObject *type) {{ type->SLOT(traverse) = root_{n}; }}",
    "void set_{n}(void) {{ static Module module = {{PyModuleDef_HEAD_INIT, 0, 0, 0, 0, 0, root_{n}}}; }}",
    "void set_{n}(PyType_Slot *slot) {{ *slot = (PyType_Slot){{SLOT_ID(traverse), root_{n}}}; }}",
    "void set_{n}(PyTypeObject *type) {{ enable(type, root_{n}); }}",
]


class Project:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.header = ["void enable(PyTypeObject *, void *);"]
        self.types = ["typedef PyModuleDef Module;"]
        self.files = [[] for _ in range(FILES)]
        self.calls, self.links = {}, 0
        self.put("void enable(PyTypeObject *type, void *function) { type->tp_traverse = function; }")
        for number in range(HELPERS):
            self.header.append(f"void help_{number}(PyObject *);")
            head = self.random.choice([f"DEFINE({number})", f"void help_{number}(PyObject *op)"])
            self.put(f"{head} {{\n{self.body(number)}\nPy_INCREF(op); /* fault {number} */\n}}")
        for number in range(ROOTS):
            self.header.append(f"int root_{number}();")
            self.put(f"int root_{number}(PyObject *op, void *v, void *a) {{ {self.body(f'root {number}')} return 0; }}")
            self.put(self.random.choice(REGISTRATIONS).format(n=number))

    def put(self, text):
        self.random.choice(self.files[: FILES // 2]).append(text)

    def call(self, callee):
        self.links += 1
        link, way = self.links, self.random.randrange(5)
        if way == 0:
            return f"CALL({callee}, op);"
        if way == 1:
            self.header.append(f"#define THROUGH_{link} help_{callee}")
            return f"THROUGH_{link}(op);"
        if way == 2:
            self.types.append(
                f"struct table_{link} {{ Action run_{link}; }}; extern struct table_{link} *table_{link};"
            )
            self.put(f"void fill_{link}(void) {{ *table_{link} = (struct table_{link}){{help_{callee}}}; }}")
            return f"table_{link}->run_{link}(op);"
        if way == 3:
            self.header.append(f"extern Action hook_{link}; void install_{link}(Action);")
            self.put(f"Action hook_{link}; void install_{link}(Action action) {{ hook_{link} = action; }}")
            self.put(f"void start_{link}(void) {{ install_{link}(help_{callee}); }}")
            return f"hook_{link}(op);"
        return f"help_{callee}(op);"

    def body(self, caller):
        self.calls[caller] = self.random.sample(range(HELPERS), self.random.choice([0, 1, 1, 2]))
        return " ".join(map(self.call, self.calls[caller]))

    def write(self):
        Path("pyproject.toml").write_text("")
        Path("common.h").write_text(HEADER + "\n".join(self.header) + "\n#endif\n")
        Path("own_types.h").write_text("\n".join(self.types) + "\n")
        for number, parts in enumerate(self.files):
            text = "\n".join(parts)
            includes = '#include "common.h"\n' + '#include "own_types.h"\n' * ("Module " in text or "table_" in text)
            padding = PADDING if self.random.random() < 0.7 else ""
            unrelated = f"void unrelated_{number}(PyObject *op) {{ help_{number % HELPERS}(op); }}"
            Path(f"unit_{number}.c").write_text(f"{includes}{padding}{text}\n{unrelated}\n")

    def reachable(self):
        found = [f"root {number}" for number in range(ROOTS)]
        for caller in found:
            found += [callee for callee in self.calls[caller] if callee not in found]
        return sorted(found[ROOTS:])


def check(*words):
    done = subprocess.run([tool, "--format=json", *words, "--", *flags], capture_output=True, text=True)
    assert done.returncode < 2, done.stderr
    report = json.loads(done.stdout)
    return report["roots"], report["findings"], done.stderr


def fault_at(finding):
    line = Path(finding["file"]).read_text().splitlines()[finding["line"] - 1]
    return int(line.split("fault ")[1].split()[0])


skipped = 0
for seed in range(int(os.environ.get("TT_SEEDS", "4"))):
    Path(str(seed)).mkdir()
    os.chdir(str(seed))
    project = Project(seed)
    project.write()
    *oracle, _ = check("--exhaustive")
    assert len(oracle[0]) == ROOTS, (seed, oracle[0])
    faults = sorted(fault_at(finding) for finding in oracle[1] if finding["rule"] == "traverse-refcount")
    assert faults == project.reachable(), (seed, faults, project.reachable())
    *fast, summary = check("-j1")
    assert fast == oracle, (seed, fast, oracle)
    skipped += f"({FILES} parsed" not in summary
    names = [*map(str, Path().glob("*.[ch]"))]
    project.random.shuffle(names)
    assert [*check("-j3", *names)[:2]] == oracle, seed
    os.chdir("..")
assert skipped, "no project let the default run leave a file out"
