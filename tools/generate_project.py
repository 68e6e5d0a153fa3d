"""Writes an extension project of any size, with a compilation database, for tools/bench."""

import json
import sysconfig
from collections.abc import Callable
from pathlib import Path

FUNCTIONS_PER_FILE = 40
SIGNATURE = "(PyObject *self, visitproc visit, void *arg)"

METHOD = """
PyObject *method_{name}(PyObject *self, PyObject *args)
{{
    PyObject *items = NULL, *total = PyLong_FromLong(0), *item, *next;
    if (!total || !PyArg_ParseTuple(args, "O!", &PyList_Type, &items))
        goto error;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(items); i++) {{
        item = PyList_GET_ITEM(items, i);
        if (!PyLong_Check(item) && !PyFloat_Check(item)) {{
            PyErr_Format(PyExc_TypeError, "item %zd is %R", i, Py_TYPE(item));
            goto error;
        }}
        if (!(next = PyNumber_Add(total, item)))
            goto error;
        Py_SETREF(total, next);
    }}
    return total;
error:
    Py_XDECREF(total);
    return NULL;
}}
"""

Callees = Callable[[int, int], list[int]]

# For each shape: the functions that number `at` calls, out of `count`. Function 0 is the root.
GRAPHS: dict[str, Callees] = {
    "deep": lambda at, count: [at + 1] if at + 1 < count else [],
    "wide": lambda at, count: list(range(1, count)) if at == 0 else [],
    "cyclic": lambda at, count: [(at + 1) % count, (at * 7 + 3) % count, at // 2],
}
SHAPES = ["typical", *GRAPHS]


def registration(name: str) -> str:
    return f"PyTypeObject {name}_type = {{PyVarObject_HEAD_INIT(NULL, 0) .tp_traverse = {name}}};\n"


def typical_file(number: int) -> str:
    """Two files in five have a type, whose traverse calls a helper in the next file."""
    text = "".join(METHOD.format(name=f"{number}_{index}") for index in range(FUNCTIONS_PER_FILE))
    if number % 5 in (0, 2):
        text += f"void touch_{number + 1}(PyObject *);\n"
        text += f"static int walk{SIGNATURE} {{ touch_{number + 1}(self); return 0; }}\n"
        text += f"static {registration('walk')}"
    return text + f"void touch_{number}(PyObject *op) {{ Py_INCREF(op); }}\n"


def graph_file(number: int, files: int, callees: Callees) -> str:
    """Every function is reached, and the last of each file has a finding."""
    text = ""
    for at in range(number * FUNCTIONS_PER_FILE, (number + 1) * FUNCTIONS_PER_FILE):
        called = callees(at, files * FUNCTIONS_PER_FILE)
        text += "".join(f"int step_{each}{SIGNATURE};\n" for each in called)
        text += f"int step_{at}{SIGNATURE}\n{{\n    int status = 0;\n"
        if (at + 1) % FUNCTIONS_PER_FILE == 0:
            text += "    Py_INCREF(self);\n"
        text += "".join(
            f"    if ((status = step_{each}(self, visit, arg)))\n        return status;\n" for each in called
        )
        text += "    return status;\n}\n"
    return text + (registration("step_0") if number == 0 else "")


def generate(folder: Path, files: int, shape: str) -> None:
    """Fills `folder`, using the headers of the running interpreter."""
    entries = []
    (folder / "pyproject.toml").write_text("")
    for number in range(files):
        body = typical_file(number) if shape == "typical" else graph_file(number, files, GRAPHS[shape])
        name = f"unit_{number}.c"
        (folder / name).write_text(f"#include <Python.h>\n{body}")
        arguments = ["cc", f"-I{sysconfig.get_path('include')}", "-DNDEBUG", "-c", name]
        entries.append({"directory": str(folder), "file": name, "arguments": arguments})
    (folder / "compile_commands.json").write_text(json.dumps(entries))
