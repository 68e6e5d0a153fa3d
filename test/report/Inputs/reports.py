"""Runs the command for tests that read its machine formats. Its path and the compiler flags are the arguments."""

import json
import os
import subprocess
import sys
from pathlib import Path

COMMAND, *FLAGS = sys.argv[1:]


def run(*arguments, status=1, folder="."):
    done = subprocess.run([COMMAND, *arguments, "--", *FLAGS], capture_output=True, cwd=folder, check=False)
    assert done.returncode == status, done
    return done.stdout.decode()


def report(form, *arguments, **options):
    return json.loads(run("--format", form, *arguments, **options))


def extension(name, body):
    """Writes a file whose traverse function has this body on line 4. Both may be bytes that are not UTF-8."""
    Path(os.fsdecode(name)).write_bytes(
        b"#include <Python.h>\nstatic int walk(PyObject *op, visitproc visit, void *arg)\n{\n"
        + os.fsencode(body)
        + b"\nreturn 0;\n}\nstatic PyTypeObject Type = {PyVarObject_HEAD_INIT(NULL, 0) .tp_traverse = walk};\n"
    )


def has(value, **expected):
    assert {key: value[key] for key in expected} == expected, value
