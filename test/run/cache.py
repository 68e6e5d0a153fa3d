# The cache notices every change that could alter the answer, and no state of it gives a wrong one.
# RUN: %python %s %tt %sys_flags
import fcntl
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

tool, *flags = sys.argv[1:]
cache = Path("kept")
UNITS = 5  # Enough to share a preamble.


def start(*extra, program=tool, folder=cache, environment=None):
    command = [program, "--format=json", "--cache-dir", folder, "src", "--", "-Ifirst", "-Isecond", *flags, *extra]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment)


def expect(process, rules, parsed=None):
    output, summary = process.communicate()
    report = json.loads(output)
    assert not report["errors"] and {finding["rule"] for finding in report["findings"]} == set(rules), output
    assert parsed is None or f"({parsed} parsed" in summary, summary


def write_action(folder, call):
    Path(folder, "action.h").write_text(f"#ifndef ACT\n#define ACT(op) {call}\n#endif\n")


for name in ("src", "first", "second"):
    Path(name).mkdir()
Path("pyproject.toml").write_text("")
for number in range(UNITS):
    Path(f"src/unit_{number}.c").write_text(
        '#include <Python.h>\n#include "action.h"\n'
        "static int walk(PyObject *op, visitproc visit, void *arg) { ACT(op); return 0; }\n"
        "static PyModuleDef def = {PyModuleDef_HEAD_INIT, .m_traverse = walk};\n"
    )
write_action("second", "Py_INCREF(op)")
expect(start(), ["traverse-refcount"], UNITS)
expect(start(), ["traverse-refcount"], 0)

# A header changes, keeping its size and its time.
before = Path("second/action.h").stat()
write_action("second", "PyErr_Print()")
os.utime("second/action.h", ns=(before.st_atime_ns, before.st_mtime_ns))
assert Path("second/action.h").stat().st_size == before.st_size
expect(start(), ["traverse-exception"], UNITS)

# One source changes.
with open("src/unit_0.c", "a") as source:
    source.write("\n")
expect(start(), ["traverse-exception"], 1)

# A new header hides the old one; another hides one that only the preamble read.
write_action("first", "PyList_New(0)")
expect(start(), ["traverse-allocation"], UNITS)
Path("first/stdlib.h").write_text("#include_next <stdlib.h>\n#define ACT(op) PyObject_Hash(op)\n")
expect(start(), ["traverse-python-call"], UNITS)
Path("first/stdlib.h").unlink()
expect(start(), ["traverse-allocation"], UNITS)

write_action("src", "PyErr_Print()")
expect(start(), ["traverse-exception"], UNITS)
Path("src/action.h").unlink()
expect(start(), ["traverse-allocation"], UNITS)

# The flags change, or the settings.
expect(start("-DACT(op)=op"), [], UNITS)
Path("pyproject.toml").write_text('[tool.traverse-tidy]\nallow = ["PyList_New"]\n')
expect(start(), [])
Path("pyproject.toml").write_text("")
expect(start(), ["traverse-allocation"], 0)

# With nothing changed the result itself is reused, and no unit is looked at.
Path(".whole").mkdir()
expect(start(folder=".whole"), ["traverse-allocation"], UNITS)
for entry in Path(".whole").glob("*-cache"):
    if not entry.read_bytes()[8:].startswith(b"result"):
        entry.unlink()
expect(start(folder=".whole"), ["traverse-allocation"], 0)

# A file appears, and then one that was not parsed starts to matter.
for number in range(10):
    Path(f"src/plain_{number}.c").write_text("int plain;\n")
expect(start(), ["traverse-allocation"], 0)
Path("src/plain_0.c").write_text(Path("src/unit_1.c").read_text().replace("ACT(op)", "PyErr_Print()"))
expect(start(), ["traverse-allocation", "traverse-exception"], 1)
for plain in Path("src").glob("plain_*"):
    plain.unlink()

# The program, which holds the rules, is replaced by another build.
Path("moved/bin").mkdir(parents=True)
Path("moved/lib").symlink_to(Path(tool).resolve().parent.parent / "lib")
copy = shutil.copy2(tool, "moved/bin")
expect(start(program=copy), ["traverse-allocation"])
expect(start(program=copy), ["traverse-allocation"], 0)
os.utime(copy, (1, 1))
expect(start(program=copy), ["traverse-allocation"], UNITS)
shutil.rmtree("moved")

# Entries are damaged.
for damage in (lambda data: data[: len(data) // 2], lambda data: data[:-9] + b"garbage!!", lambda data: b""):
    for entry in cache.glob("*-cache"):
        entry.write_bytes(damage(entry.read_bytes()))
    expect(start(), ["traverse-allocation"], UNITS)

# An entry lies under another's name.
expect(start("-DACT(op)=op", folder="clean"), [], UNITS)
harmless = max(Path("clean").glob("*-cache"), key=lambda entry: b"unit_0.c" in entry.read_bytes())
for entry in cache.glob("*-cache"):
    shutil.copy(harmless, entry)
expect(start(), ["traverse-allocation"], UNITS)

# Nothing can be written there, whoever the user is.
expect(start(folder="/proc/traverse-tidy"), ["traverse-allocation"], UNITS)
expect(start(folder="pyproject.toml"), ["traverse-allocation"], UNITS)

# Several runs fill one folder at once.
for process in [start(folder="common") for _ in range(3)]:
    expect(process, ["traverse-allocation"])
expect(start(folder="common"), ["traverse-allocation"], 0)

# Past the limit the oldest entries go, as does what a killed run left, but not what is being written or is not ours.
abandoned, written = (Path(f"common/.traverse-tidy-tmp-{number}") for number in (1, 2))
abandoned.touch()
lock = written.open("w")
fcntl.flock(lock, fcntl.LOCK_EX)
for name in ("common/old.traverse-tidy-cache", "common/notes.txt"):
    Path(name).write_bytes(bytes(2 << 20))
    os.utime(name, (1, 1))
bounded = {**os.environ, "TRAVERSE_TIDY_CACHE_LIMIT": "1"}
expect(start("-DNEW", folder="common", environment=bounded), ["traverse-allocation"], UNITS)
assert sum(entry.stat().st_size for entry in Path("common").glob("*-cache")) <= 1 << 20
assert Path("common/notes.txt").exists() and written.exists() and not abandoned.exists()
expect(start("-DNEW", folder="common"), ["traverse-allocation"], 0)
