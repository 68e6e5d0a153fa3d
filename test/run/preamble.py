# Files that share the parse of Python.h still each see it under their own macros.
# RUN: %python %s %tt %sys_flags
import json
import subprocess
import sys
from pathlib import Path

tool, *flags = sys.argv[1:]
STARTS = {
    "full": "#include <Python.h>\n",
    "limited": "#define Py_LIMITED_API 0x030A0000\n#include <Python.h>\n",
    "nested": '#include "limited.h"\n',
    "late": "#include <Python.h>\n#define Py_LIMITED_API 0x030A0000\n",
}
BODY = """static int walk(PyObject *op, visitproc visit, void *arg)
{
#ifndef PyTuple_GET_ITEM
    Py_INCREF(op);
#endif
    return 0;
}
static PyModuleDef def = {PyModuleDef_HEAD_INIT, .m_traverse = walk};
"""
Path("limited.h").write_text(f"#ifndef LIMITED_H\n#define LIMITED_H\n{STARTS['limited']}#endif\n")
for kind, start in STARTS.items():
    for number in range(5):
        Path(f"{kind}_{number}.c").write_text(start + BODY)

done = subprocess.run([tool, "--format=json", "--no-cache", "--", *flags], capture_output=True, text=True)
report = json.loads(done.stdout)
assert len(report["roots"]) == 20, done.stderr
expected = [f"{kind}_{number}.c" for kind in ("limited", "nested") for number in range(5)]
assert [finding["file"] for finding in report["findings"]] == expected, report["findings"]
