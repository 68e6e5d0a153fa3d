# The JSON report's keys and values, for any bytes in a path, and also when the run fails.
# RUN: cp %S/Inputs/box/* . && PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
from pathlib import Path

from reports import extension, has, report

found = report("json")
has(found, version=1, errors=[], left_out=[])
[root] = found["roots"]
has(root, function="box_traverse", slot="tp_traverse", file="box.c", line=8)
direct, indirect = found["findings"]
has(direct, rule="traverse-native-allocation", severity="warning", callee="free", line=12, chain=[], fix=None)
has(indirect, rule="traverse-python-call", severity="error", callee="PyObject_Repr", file="touch.c", line=5, column=5)
has(indirect, function="box_touch", root="box_traverse", end_line=5, end_column=18)
[call] = indirect["chain"]
has(call, function="box_traverse", file="box.c", line=11, column=5)
has(indirect["registration"], file="box.c", line=18)
assert report("json", "-j1", "touch.c", "box.c") == report("json", "-j4", "box.c", "touch.c") == found

extension('a "é", b\\.c', "Py_INCREF(op);")
extension(b"caf\xe9.c", b"/* \xe9 */ Py_INCREF(op);")
places = {(each["file"], each["column"]) for each in report("json")["findings"] if each["callee"] == "Py_INCREF"}
assert places == {('a "é", b\\.c', 1), ("caf\ufffd.c", 9)}, places

extension("broken.c", "not C at all")
found = report("json", status=2)
assert [error["file"] for error in found["errors"]] == ["broken.c"]
assert len([each for each in found["findings"] if each["severity"] != "note"]) == 4

Path("traverse-tidy.toml").write_text("strict = \n")
found = report("json", status=2)
has(found, roots=[], findings=[])
assert [error["file"] for error in found["errors"]] == ["traverse-tidy.toml"]
