# shellcheck shell=bash
# Prints an extension whose traverse function has the given body, from line 4 on. The body is a printf format.
extension() {
    printf '#include <Python.h>\nstatic int walk(PyObject *op, visitproc visit, void *arg)\n{\n'
    # shellcheck disable=SC2059
    printf "$1"
    printf '\n    return 0;\n}\nstatic PyTypeObject Type = {PyVarObject_HEAD_INIT(NULL, 0) .tp_traverse = walk};\n'
}
