# Files that share a preamble get the findings of a plain parse, whatever their directives and flags do. In each group
# the fault is there only if the directives are run as the compiler runs them.
# REQUIRES: strace
# RUN: %python %s %tt %sys_flags
import json
import os
import subprocess
import sys
from pathlib import Path

tool, *flags = sys.argv[1:]
USERS = 4
PYTHON = "#include <Python.h>\n"
HEADERS = {
    "limited.h": f"#ifndef LIMITED_H\n#define LIMITED_H\n#define Py_LIMITED_API 0x030A0000\n{PYTHON}#endif\n",
    "preset.h": f"#ifndef PRESET\n#define PRESET\n#define OFF\n{PYTHON}#endif\n",
    "early.h": f"#ifndef PY_MAJOR_VERSION\n#define EARLY\n#endif\n{PYTHON}",
    "twice.h": "#ifdef FIRST\n#define SECOND\n#endif\n#define FIRST\n",
    "code.h": f"#pragma once\n{PYTHON}static inline void hold(PyObject *op) {{ Py_INCREF(op); }}\n",
    "one/local.h": f"#define ONE\n{PYTHON}",
    "two/local.h": PYTHON,
}
# The start of each file, and the condition of its fault.
GROUPS = {
    "limited": (f"#define Py_LIMITED_API 0x030A0000\n{PYTHON}", "!defined PyTuple_GET_ITEM"),
    "nested": ('#include "limited.h"\n', "!defined PyTuple_GET_ITEM"),
    "late": (f"{PYTHON}#define Py_LIMITED_API 0x030A0000\n", "defined PyTuple_GET_ITEM"),
    "preset": (f'#include "preset.h"\n{PYTHON}', "!defined OFF"),
    "early": ('#include "early.h"\n', "defined EARLY"),
    "undone": (f"#undef PRESET\n{PYTHON}", "!defined PRESET"),
    "once": (f'#include "twice.h"\n{PYTHON}', "defined FIRST && !defined SECOND"),
    "branch": (f"\ufeff#ifdef PRESET\r\n{PYTHON}#else\r\n#error\r\n#endif /*\n*/\n", "1"),
    "one/folder": ('#include "local.h"\n', "defined ONE"),
    "two/folder": ('#include "local.h"\n', "!defined ONE"),
    "between": (
        f"{PYTHON}#include <structmember.h>\n#ifndef DATETIME_H\n#define BEFORE\n#endif\n#include <datetime.h>\n",
        "defined BEFORE",
    ),
}
ROOT = """static int walk(PyObject *op, visitproc visit, void *arg)
{{
{}
    return 0;
}}
static PyModuleDef def = {{PyModuleDef_HEAD_INIT, 0, 0, 0, 0, 0, walk}};
"""


def check(*words, errors=0):
    """The report, and how often a worker read Python.h."""
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=openat", "-e", "status=successful", "-o", "../opened"]
    command = [*trace, tool, "--format=json", "--cache-dir=../kept", *words, "--", *flags, "-DPRESET"]
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    report = json.loads(done.stdout)
    assert len(report["errors"]) == errors, done.stderr
    opened = [line.split(maxsplit=1) for line in Path("../opened").read_text().splitlines()]
    return report, sum('/pymacconfig.h"' in call for process, call in opened if process != opened[0][0])


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


Path("c").mkdir()
os.chdir("c")
sources = {name: start + ROOT.format(f"#if {test}\n Py_INCREF(op);\n#endif") for name, (start, test) in GROUPS.items()}
sources["code"] = '#include "code.h"\n#define SPLIT (1 + 1)\n#include "code.h"\n' + ROOT.format("hold(op);")
sources["moved"] = f"#define HOLD Py_IncRef\n{PYTHON}" + ROOT.format("HOLD(op);")
write({"pyproject.toml": "", **HEADERS})
write({f"{name}_{number}.c": text for name, text in sources.items() for number in range(USERS)})
report, parses = check()
expected = [f"{name}_{number}.c" for name in sources if name != "code" for number in range(USERS)]
assert sorted(finding["file"] for finding in report["findings"]) == sorted([*expected, "code.h"]), report["findings"]
assert report == check("--exhaustive")[0]
assert parses <= len(sources) + USERS, parses

# Files that start differently share one preamble of Python's headers, unless they could tell that it was read early or
# holds more than they include. Each fault is there only without the preamble.
Path("../speculative").mkdir()
os.chdir("../speculative")
MEMBERS, DATES = "#include <structmember.h>\n", "#include <datetime.h>\n"
FITTING = {
    "members": (f"{PYTHON}{MEMBERS}", "defined READONLY"),
    "dates": (f"#define MODULE_TITLE 1 + 1\n{PYTHON}#include <stdio.h>\n{DATES}", "defined PyDateTime_IMPORT"),
    "code": (f"static const char version[] = {{1}};\n{PYTHON}", "1"),
    "namesake": (f"{PYTHON}static float PyDateTimeAPI;\ntypedef int PyDateTime_Date;\n", "1"),
}
MISFITS = {
    "untested": (PYTHON, "!defined READONLY"),
    "unexpanded": (f"{PYTHON}enum {{ T_INT }};\n", "1"),
    "own": (f"{PYTHON}#define T_INT\n#undef T_INT\n{MEMBERS}", "defined T_INT"),
    "early": ('#include "early.h"\n', "defined EARLY"),
    "limited": ('#include "limited.h"\n', "!defined PyTuple_GET_ITEM"),
    "order": (f"int first;\n#include <features.h>\n{PYTHON}", "!defined __USE_GNU"),
    "blocked": (f"{PYTHON}#define _PY_DATETIME_IMPL\n{DATES}", "!defined PyDateTime_IMPORT"),
    "named": (f"{PYTHON}void take(int PyDateTimeAPI);\n{DATES}void *api(void) {{ return PyDateTimeAPI; }}\n", "1"),
}
write({"pyproject.toml": "", **{name: HEADERS[name] for name in ("early.h", "limited.h")}})
for group in (FITTING, {**FITTING, **MISFITS}):
    write(
        {
            f"{name}.c": start + ROOT.format(f"#if {test}\n Py_INCREF(op);\n#endif")
            for name, (start, test) in group.items()
        }
    )
    report, parses = check("--no-cache")
    assert sorted(finding["file"] for finding in report["findings"]) == sorted(f"{name}.c" for name in group), report
    assert parses == 1 or group is not FITTING, parses
assert report == check("--exhaustive")[0]
packed = ROOT.format("if (_Alignof(PyDateTime_CAPI) == 1) Py_INCREF(op);")
write({"packed.c": f"{PYTHON}#pragma pack(1)\n{DATES}{packed}"})
assert "packed.c" in [finding["file"] for finding in check("--no-cache")[0]["findings"]]
Path("packed.c").unlink()

# So does the parse that goes on after a file's errors.
for name in MISFITS:
    Path(f"{name}.c").unlink()
write({"broken.c": f'{PYTHON}#include "absent.h"\n{MEMBERS}' + ROOT.format("Py_INCREF(op);")})
report, parses = check("--no-cache", errors=1)
assert parses == 1 and len(report["findings"]) == len(FITTING) + 1, (parses, report)
assert report == check("--exhaustive", errors=1)[0]

# A C++ file's preamble is kept for its next edit. It holds the project's headers, and what they leave to instantiate.
Path("../cxx").mkdir()
os.chdir("../cxx")
BINDER = """#pragma once
#include <Python.h>
template <class T> int walk(PyObject *op, visitproc, void *) { return T::act(op); }
template <class T> struct Binder { virtual void bind(PyTypeObject *type) { type->tp_traverse = walk<T>; } };
struct Early { static int act(PyObject *op) { return %s, 0; } };
inline void *binder() { return new Binder<Early>; }
"""
MAIN = '#include "binder.h"\nint unused;\n#include "binder.h"\nstruct Late { static int act(PyObject *op) { %s } };\n'
MAIN += "Binder<Late> late;\n"


def expect(rules, parses):
    report, counted = check()
    assert [finding["rule"].removeprefix("traverse-") for finding in report["findings"]] == rules, report["findings"]
    assert counted == parses, counted
    assert report == check("--exhaustive")[0]


write({"pyproject.toml": "", "binder.h": BINDER % "Py_INCREF(op)", "main.cpp": MAIN % "return 0;"})
expect(["refcount"], 1)
write({"main.cpp": "// An edit.\n" + MAIN % "return PyErr_Clear(), 0;"})
os.utime("binder.h", (1, 1))
expect(["refcount", "exception"], 0)
write({"binder.h": BINDER % "PyList_New(0)"})
expect(["allocation", "exception"], 1)
largest = max(Path("../kept").glob("*-cache"), key=lambda entry: entry.stat().st_size)
largest.write_bytes(largest.read_bytes()[:-9] + b"garbage!!")
write({"main.cpp": MAIN % "return 0;"})
expect(["allocation"], 1)

# A file of which more is needed in a later round is not parsed again.
Path("../rounds").mkdir()
os.chdir("../rounds")
write({"pyproject.toml": "", "a.c": f"{PYTHON}void b(PyObject *);\nvoid c(PyObject *op) {{ Py_INCREF(op); }}\n"})
write({"a.c": Path("a.c").read_text() + ROOT.format("b(op);")})
write({"b.c": f"{PYTHON}void c(PyObject *);\nvoid b(PyObject *op) {{ c(op); }}\n"})
report, parses = check("-j2")
assert len(report["findings"]) == 1 and parses == 2, (report, parses)
