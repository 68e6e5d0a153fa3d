# Seeded projects, in C and C++, that hide roots and helpers behind macros, token pasting, pointers, conditional code
# and other files. The default run, a run from the cache, a run after an edit and --exhaustive must all report exactly
# the faults that the generator made reachable, for any number of jobs and any order of PATHs. The projects are large
# enough that files and bodies are skipped and preambles are shared. TT_SEEDS=FIRST:END runs other seeds.
# REQUIRES: strace
# RUN: %python %s %tt %sys_flags
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

tool, *flags = sys.argv[1:]
FILES, BUSY_FILES, HELPERS, ROOTS = 14, 10, 10, 3
BYSTANDERS = 8  # Up to this many files are parsed even if they cannot matter.
PADDING = "/*" + " " * 20000 + "*/\n"  # Past the size below which bodies are parsed at once.
HEADERS = {
    "preset.h": "#ifndef PRESET\n#define PRESET\n#define SECOND\n#include <Python.h>\n#endif\n",
    "early.h": "#ifndef PY_MAJOR_VERSION\n#define FIRST\n#endif\n#include <Python.h>\n",
    "toggle.h": "#ifdef FIRST\n#undef FIRST\n#else\n#define FIRST\n#endif\n",
}
COMMON = """#pragma once
#include <Python.h>
#define CALL(name, op) help_##name(op)
#define DEFINE(name) void help_##name(PyObject *op)
#define SLOT(kind) tp_##kind
#define SLOT_ID(kind) Py_tp_##kind
#define TYPE(name) PyTypeObject type_##name = {PyVarObject_HEAD_INIT(NULL, 0) .SLOT(traverse) = root_##name}
#define ALIAS(name) TYPE(name)
#define OPEN {
#define CLOSE }
typedef void (*Action)(PyObject *);
void enable(PyTypeObject *, traverseproc);
"""
# How a file may start, and which macros are then defined. PRESET comes from the command line.
STARTS = [
    ("", {"PRESET"}),
    ('#include "preset.h"\n', {"PRESET"}),
    ('#undef PRESET\n#include "preset.h"\n', {"PRESET", "SECOND"}),
    ("#undef PRESET\n#include <Python.h>\n", set()),
    ('#include "early.h"\n', {"PRESET", "FIRST"}),
    ('#include "Python.h"\n#include "structmember.h"\n#include "early.h"\n', {"PRESET"}),
    ('#include "toggle.h"\n', {"PRESET", "FIRST"}),
    ('#include "toggle.h"\n#include "toggle.h"\n', {"PRESET"}),
    ("#ifdef PRESET\n#define SECOND 1\n#else\n#define FIRST 1\n#endif\n", {"PRESET", "SECOND"}),
]
DEFINITIONS = [
    "void help_{n}(PyObject *op) {{\n{body}\n}}",
    "DEFINE({n}) {{\n{body}\n}}",
    "void (help_{n})(PyObject *op) OPEN\n{body}\nCLOSE",
    "#if 0\n{{\n#endif\nvoid help_{n}(PyObject *op) {{\n{body}\n}}\n#if 0\n}}\n#endif",
    "#ifdef FIRST\nvoid help_{n}(PyObject *op) {{\n#else\nvoid help_{n}(PyObject *const op) {{\n#endif\n{body}\n}}",
    "// a comment \\\n/* that goes on\nvoid he\\\nlp_{n}(PyObject *op) {{\n{body}\n}}",
]
C_DEFINITIONS = ["void\nhelp_{n}(op)\n    PyObject *op;\n{{\n{body}\n}}"]
REGISTRATIONS = [
    "Module module_{n} = {{PyModuleDef_HEAD_INIT, 0, 0, 0, 0, 0, root_{n}}};",
    "void set_{n}(PyTypeObject *type) {{ type->SLOT(traverse) = root_{n}; }}",
    "void set_{n}(void) {{ static Module module = {{PyModuleDef_HEAD_INIT, 0, 0, 0, 0, 0, root_{n}}}; }}",
    "void set_{n}(PyType_Slot *slot) {{ *slot = (PyType_Slot){{SLOT_ID(traverse), (void *)root_{n}}}; }}",
    "void set_{n}(PyTypeObject *type) {{ enable(type, root_{n}); }}",
    "ALIAS({n});",
]


class Source:
    def __init__(self, start):
        self.start, self.macros = start
        self.parts = []


class Project:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.cxx = seed % 3 == 2
        self.common, self.headers = [], {**HEADERS, "module.h": "typedef PyModuleDef Module;\n"}
        starts = self.random.sample(STARTS, 2)
        self.sources = [Source(self.random.choice(starts)) for _ in range(FILES)]
        self.calls, self.faults, self.links = {}, set(), 0
        self.put("void enable(PyTypeObject *type, traverseproc function) { type->tp_traverse = function; }")
        for number in range(HELPERS):
            self.add_helper(number)
        for number in range(ROOTS):
            head = f"int root_{number}(PyObject *op, int (*visit)(PyObject *, void *), void *arg)"
            self.common.append(f"{head};")
            source = self.any_source()
            source.parts.append(f"{head} {{\n{self.body(f'root {number}', source)}\nreturn 0;\n}}")
            self.put(self.random.choice(REGISTRATIONS).format(n=number))

    def any_source(self):
        return self.random.choice(self.sources[:BUSY_FILES])

    def put(self, text):
        self.any_source().parts.append(text)

    def maybe(self, text, source):
        """The text, perhaps under a condition, and whether it is then compiled."""
        if self.random.random() < 0.6:
            return text, True
        macro, wanted = self.random.choice(["PRESET", "FIRST", "SECOND"]), self.random.random() < 0.5
        return f"#if{'' if wanted else 'n'}def {macro}\n{text}\n#endif", (macro in source.macros) == wanted

    def add_helper(self, number):
        self.common.append(f"void help_{number}(PyObject *);")
        source = self.any_source()
        fault, compiled = self.maybe(f"Py_INCREF(op); /* fault {number} */", source)
        self.faults |= {number} if compiled else set()
        form = self.random.choice(DEFINITIONS + ([] if self.cxx else C_DEFINITIONS))
        source.parts.append(form.format(n=number, body=f"{self.body(number, source)}\n{fault}"))

    def body(self, caller, source):
        self.calls[caller], lines = [], []
        for callee in self.random.sample(range(HELPERS), self.random.choice([1, 1, 2, 2])):
            self.links += 1
            ways = [self.direct, self.pasted, self.renamed, self.table, self.hook, self.fragment]
            way = self.random.choice(ways + ([self.virtual, self.template, self.destructor] if self.cxx else []))
            line, compiled = self.maybe(way(self.links, f"help_{callee}"), source)
            self.calls[caller] += [callee] * compiled
            lines.append(line)
        return "\n".join(lines)

    def direct(self, link, callee):
        return f"{callee}(op);"

    def pasted(self, link, callee):
        return f"CALL({callee.removeprefix('help_')}, op);"

    def renamed(self, link, callee):
        self.common.append(f"#define THROUGH_{link} {callee}")
        return f"THROUGH_{link}(op);"

    def table(self, link, callee):
        self.headers[f"own_{link}.h"] = (
            f"struct own_{link} {{ Action run_{link}; }};\nextern struct own_{link} *at_{link};\n"
        )
        self.put(f"void fill_{link}(void) {{ *at_{link} = (struct own_{link}){{{callee}}}; }} /* own_{link} */")
        return f"at_{link}->run_{link}(op); /* own_{link} */"

    def hook(self, link, callee, start="install_{link}({callee});"):
        self.common.append(f"extern Action hook_{link}; void install_{link}(Action);")
        self.put(f"Action hook_{link}; void install_{link}(Action action) {{ hook_{link} = action; }}")
        self.put(f"void start_{link}(void) {{\n{start.format(link=link, callee=callee)}\n}}")
        return f"hook_{link}(op);"

    def fragment(self, link, callee):
        self.headers[f"fragment_{link}.h"] = f"install_{link}({callee});\n"
        return self.hook(link, callee, '#include "fragment_{link}.h"')

    def virtual(self, link, callee):
        self.common.append(
            f"struct Base{link} {{ virtual void run(PyObject *) = 0; }}; extern Base{link} *base_{link};"
        )
        derived = f"struct Derived{link} : Base{link} {{ void run(PyObject *op) override {{ {callee}(op); }} }};"
        making = f"base_{link} = new Derived{link};"
        local = self.random.random() < 0.5
        self.put(
            f"void make_{link}() {{ {derived} {making} }}" if local else f"{derived} void make_{link}() {{ {making} }}"
        )
        return f"base_{link}->run(op);"

    def template(self, link, callee):
        self.common.append(f"template <class T> void pass_{link}(T *);")
        self.put(
            f"template <class T> void pass_{link}(T *op) {{ {callee}(op); }} template void pass_{link}(PyObject *);"
        )
        return f"pass_{link}(op);"

    def destructor(self, link, callee):
        self.common.append(
            f"struct Guard{link} {{ PyObject *held; ~Guard{link}(); }}; void guarded_{link}(PyObject *);"
        )
        self.put(f"Guard{link}::~Guard{link}() {{ {callee}(held); }}")
        self.put(f"void guarded_{link}(PyObject *op) {{ Guard{link} guard{{op}}; }}")
        return f"guarded_{link}(op);"

    def write(self):
        Path("pyproject.toml").write_text("")
        for name, text in {**self.headers, "common.h": COMMON + "\n".join(self.common) + "\n"}.items():
            Path(name).write_text(text)
        for number, source in enumerate(self.sources):
            text = "\n".join(source.parts)
            needed = ["common", *sorted(set(re.findall(r"own_\d+", text))), *["module"] * ("Module " in text)]
            includes = "".join(f'#include "{name}.h"\n' for name in needed)
            large = self.random.random() < 0.7
            spoiled = "\n#ifdef SPOIL\nop->no_such_field++;\n#endif\n" * (large and not self.cxx)
            unrelated = f"void unrelated_{number}(PyObject *op) {{ Py_INCREF(op); {spoiled} }}"
            name = f"unit_{number}.{'cpp' if self.cxx else 'c'}"
            Path(name).write_text(f"{source.start}{includes}{PADDING * large}{unrelated}\n{text}\n")
        for number in range(BYSTANDERS):
            Path(f"plain_{number}.c").write_text(f"int plain_{number}(void) {{ return 0; }}\n")

    def reachable_faults(self):
        found = [f"root {number}" for number in range(ROOTS)]
        for caller in found:
            found += [callee for callee in self.calls[caller] if callee not in found]
        return sorted(self.faults.intersection(found))


def check(*words, launcher=(), macros=()):
    command = [*launcher, tool, "--format=json", "--cache-dir=.kept", *words, "--", *flags, "-DPRESET", *macros]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    report = json.loads(done.stdout)
    return {key: report[key] for key in ("roots", "findings", "errors")}, done.stderr


def faults_of(report):
    """The numbers in the comments beside the findings, or in the code that a destructor's finding leads to."""
    found = set()
    for finding in report["findings"]:
        for place in [finding, *finding.get("chain", [])] if finding["rule"] == "traverse-refcount" else []:
            line = Path(place["file"]).read_text().splitlines()[place["line"] - 1]
            found.update(map(int, re.findall(r"fault (\d+)", line)))
    return sorted(found)


def try_seed(seed):
    """Returns which kinds of work the default run was seen to leave out."""
    project = Project(seed)
    project.write()
    oracle, _ = check("--exhaustive")
    assert len(oracle["roots"]) == ROOTS and not oracle["errors"], oracle
    found, reachable = faults_of(oracle), project.reachable_faults()
    # Of all that lies behind a destructor, only one effect is reported.
    assert found == reachable or ("~Guard" in "".join(project.common) and set(found) <= set(reachable)), (
        found,
        reachable,
    )
    fast, summary = check("-j1", launcher=["strace", "-f", "--seccomp-bpf", "-e", "trace=openat", "-o", ".opened"])
    assert fast == oracle, (fast, oracle)
    parsed = int(re.search(r"(\d+) parsed", summary)[1])
    saved = {"files"} if parsed < FILES else set()
    saved |= {"headers"} if Path(".opened").read_text().count('/pymacconfig.h"') < parsed / 2 else set()
    with project.random.choice(sorted(Path().glob("unit_*"))).open("a") as edited:
        edited.write("int added;\n")
    assert check("-j2")[0] == oracle
    names = sorted(map(str, Path().glob("unit_*")))
    project.random.shuffle(names)
    assert check("-j3", *names)[0] == oracle
    return saved | ({"bodies"} if not project.cxx and check(macros=["-DSPOIL"])[0] == oracle else set())


saved = set()
for seed in range(*map(int, os.environ.get("TT_SEEDS", "0:3").split(":"))):
    print("seed", seed, flush=True)
    Path(str(seed)).mkdir()
    os.chdir(str(seed))
    saved |= try_seed(seed)
    os.chdir("..")
assert saved == {"files", "headers", "bodies"}, saved
