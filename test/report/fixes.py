# The edits in JSON and in SARIF give the text that --fix gives.
# RUN: PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
from pathlib import Path

from reports import extension, has, report, run

extension("a.c", "/*😀*/ PyModule_GetState(op);")
original = Path("a.c").read_bytes()
[finding] = report("json")["findings"]
[result] = report("sarif")["runs"][0]["results"]
run("--fix", status=0)
fixed = Path("a.c").read_bytes()
assert b"*/ PyModule_GetState_DuringGC(op);" in fixed

has(finding["fix"], applicability="safe")
data = original
for edit in sorted(finding["fix"]["edits"], key=lambda edit: -edit["offset"]):
    has(edit, file="a.c")
    data = data[: edit["offset"]] + edit["text"].encode() + data[edit["offset"] + edit["length"] :]
assert data == fixed

lines = [line.encode("utf-16-le") for line in original.decode().splitlines(keepends=True)]


def offset(region, end):
    return sum(map(len, lines[: region[end + "Line"] - 1])) + 2 * (region[end + "Column"] - 1)


[change] = result["fixes"][0]["artifactChanges"]
data = b"".join(lines)
for edit in sorted(change["replacements"], key=lambda edit: -offset(edit["deletedRegion"], "start")):
    begin, end = (offset(edit["deletedRegion"], side) for side in ("start", "end"))
    data = data[:begin] + edit["insertedContent"]["text"].encode("utf-16-le") + data[end:]
assert data.decode("utf-16-le") == fixed.decode()
