"""Prints the public functions and macros of Python's headers that the tables leave out, and fails if there is one.

Usage: unclassified.py API_LOOKUP CLANG FLAGS...
"""

import re
import subprocess
import sys

HEADERS = ["Python.h", "datetime.h", "frameobject.h", "marshal.h", "pythread.h", "structmember.h"]
# Macros that declare, initialize, cast or do arithmetic. An entry would hide nothing and explain nothing.
NO_CALL = re.compile(
    r"""PyAPI_\w+ | PyDoc_\w+ | PySlot_[A-Z0-9_]+ | Py(Var)?Object_HEAD_INIT | PyABIInfo_VAR
    | Py_(ABS|MIN|MAX|ALIGNED|ARITHMETIC_RIGHT_SHIFT|ARRAY_LENGTH|BUILD_ASSERT|BUILD_ASSERT_EXPR|CHARMASK|DEPRECATED
         |FORCE_EXPANSION|GCC_ATTRIBUTE|LL|ULL|LOCAL|LOCAL_INLINE|MEMBER_SIZE|SAFE_DOWNCAST|STRINGIFY|UNUSED)""",
    re.VERBOSE,
)


def output(command, text):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def public_names(clang):
    source = "".join(f"#include <{header}>\n" for header in HEADERS)
    tree = output([*clang, "-fsyntax-only", "-Xclang", "-ast-dump", "-xc", "-"], source)
    macros = output([*clang, "-E", "-dM", "-xc", "-"], source)
    return {
        *re.findall(r"^[|`]-FunctionDecl [^']* (Py\w+) '", tree, re.MULTILINE),
        *re.findall(r"^#define (Py\w+)\(", macros, re.MULTILINE),
        *re.findall(r"^#define (Py\w+) .*(?:\breturn\b|\bPy\w+\(.*\);)", macros, re.MULTILINE),
    }


def main(lookup, *clang):
    names = sorted(name for name in public_names(clang) if not NO_CALL.fullmatch(name))
    answers = output([lookup], "".join(f"python|{name}\n" for name in names))
    missing = re.findall(r"\|(\w+) => none", answers)
    for name in missing:
        print(f"{name} is in no table")
    print(f"{len(names)} names, {len(missing)} unclassified")
    return bool(missing)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
