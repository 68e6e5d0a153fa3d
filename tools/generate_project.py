"""Writes an extension project of any size, with a compilation database, for tools/bench."""

import json
import sysconfig
from collections.abc import Callable
from functools import partial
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

NODES_HEADER = """
#ifdef __cplusplus
struct Node { virtual int traverse(visitproc visit, void *arg) = 0; };
struct Tree { PyObject_HEAD Node *top; };
#else
typedef struct Node Node;
typedef struct Kind { int (*traverse)(Node *, visitproc, void *); } Kind;
struct Node { const Kind *kind; PyObject *value; Node *left, *right; };
typedef struct { PyObject_HEAD Node *top; } Tree;
#define TRAVERSE(node) (node)->kind->traverse(node, visit, arg)
#endif
"""
INCLUDE_NODES = '#include "nodes.h"\n'
NODE_CLASS = """
struct Node{at} : Node {{
    PyObject *self;
    Node *left, *right;
    int traverse(visitproc visit, void *arg) override
    {{
        {fault}
        Py_VISIT(self);
        if (int status = left->traverse(visit, arg))
            return status;
        return right->traverse(visit, arg);
    }}
}};
Node *make_{at}() {{ return new Node{at}; }}
"""

NODE_TABLE = """
static int traverse_{at}(Node *node, visitproc visit, void *arg)
{{
    PyObject *self = node->value;
    {fault}
    Py_VISIT(self);
    int status = TRAVERSE(node->left);
    return status ? status : TRAVERSE(node->right);
}}
static const Kind kind_{at} = {{traverse_{at}}};
void make_{at}(Node *node) {{ node->kind = &kind_{at}; }}
"""

Callees = Callable[[int, int], list[int]]

# For each shape: the functions that number `at` calls, out of `count`. Function 0 is the root.
GRAPHS: dict[str, Callees] = {
    "deep": lambda at, count: [at + 1] if at + 1 < count else [],
    "wide": lambda at, count: list(range(1, count)) if at == 0 else [],
    "cyclic": lambda at, count: [(at + 1) % count, (at * 7 + 3) % count, at // 2],
}


def registration(name: str) -> str:
    return f"PyTypeObject {name}_type = {{PyVarObject_HEAD_INIT(NULL, 0) .tp_traverse = {name}}};\n"


def typical_file(number: int, _files: int) -> str:
    """Two files in five have a type, whose traverse calls a helper in the next file."""
    text = "".join(METHOD.format(name=f"{number}_{index}") for index in range(FUNCTIONS_PER_FILE))
    if number % 5 in (0, 2):
        text += f"void touch_{number + 1}(PyObject *);\n"
        text += f"static int walk{SIGNATURE} {{ touch_{number + 1}(self); return 0; }}\n"
        text += f"static {registration('walk')}"
    return text + f"void touch_{number}(PyObject *op) {{ Py_INCREF(op); }}\n"


def graph_file(callees: Callees, number: int, files: int) -> str:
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


def node_file(number: int, declarations: str, node: str) -> str:
    """Each kind of node has two children of any kind. The last kind of each file has a finding."""
    text = declarations
    for at in range(number * FUNCTIONS_PER_FILE, (number + 1) * FUNCTIONS_PER_FILE):
        text += node.format(at=at, fault="Py_INCREF(self);" * ((at + 1) % FUNCTIONS_PER_FILE == 0))
    return text


def virtual_file(number: int, _files: int) -> str:
    root = "static int walk" + SIGNATURE + " { return ((Tree *)self)->top->traverse(visit, arg); }\n"
    return node_file(number, INCLUDE_NODES, NODE_CLASS) + (root + registration("walk")) * (number == 0)


def tables_file(number: int, _files: int) -> str:
    root = "static int walk" + SIGNATURE + " { Node *top = ((Tree *)self)->top; return TRAVERSE(top); }\n"
    return node_file(number, INCLUDE_NODES, NODE_TABLE) + (root + registration("walk")) * (number == 0)


def branches_file(number: int, files: int) -> str:
    """The first file has one else-if chain, with a branch for each function of every file."""
    text = node_file(number, "", "int kind_{at}(PyObject *self) {{ {fault} return self != NULL; }}\n")
    if number:
        return text
    kinds = range(files * FUNCTIONS_PER_FILE)
    text += "".join(f"int kind_{at}(PyObject *self);\n" for at in kinds)
    text += "typedef struct { PyObject_HEAD int kind; PyObject *items[1]; } Box;\n"
    text += f"static int walk{SIGNATURE}\n{{\n    Box *box = (Box *)self;\n    "
    text += "else ".join(
        f"if (box->kind == {at}) {{\n        if (kind_{at}(self))\n            Py_VISIT(box->items[{at}]);\n    }} "
        for at in kinds
    )
    return text + "\n    return 0;\n}\n" + registration("walk")


# For each shape: the text of one file, given its number and how many there are.
SHAPES: dict[str, Callable[[int, int], str]] = {
    "typical": typical_file,
    **{name: partial(graph_file, callees) for name, callees in GRAPHS.items()},
    "virtual": virtual_file,
    "tables": tables_file,
    "branches": branches_file,
}


def generate(folder: Path, files: int, shape: str) -> None:
    """Fills `folder`, using the headers of the running interpreter."""
    entries = []
    (folder / "pyproject.toml").write_text("")
    (folder / "nodes.h").write_text(NODES_HEADER)
    for number in range(files):
        name = f"unit_{number}.{'cpp' if shape == 'virtual' else 'c'}"
        (folder / name).write_text(f"#include <Python.h>\n{SHAPES[shape](number, files)}")
        arguments = ["cc", f"-I{sysconfig.get_path('include')}", "-DNDEBUG", "-c", name]
        entries.append({"directory": str(folder), "file": name, "arguments": arguments})
    (folder / "compile_commands.json").write_text(json.dumps(entries))
