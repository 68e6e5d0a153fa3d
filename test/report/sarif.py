# What GitHub code scanning needs from SARIF beyond the schema.
# RUN: cp %S/Inputs/box/* . && PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
from pathlib import Path

from reports import extension, has, report


def place(location):
    physical = location["physicalLocation"]
    region = physical["region"]
    return physical["artifactLocation"]["uri"], *(region[key] for key in ("startLine", "startColumn", "endColumn"))


def fingerprints():
    return [result["partialFingerprints"] for result in report("sarif")["runs"][0]["results"]]


extension("é, #1.c", "/*😀é*/ Py_INCREF(op); Py_INCREF(op);")
[run] = report("sarif")["runs"]
has(run, columnKind="utf16CodeUnits")
has(run["invocations"][0], executionSuccessful=True)
rules = run["tool"]["driver"]["rules"]
assert all(rule[key]["text"] for rule in rules for key in ("shortDescription", "fullDescription", "help"))
assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in run["results"])
assert [place(result["locations"][0]) for result in run["results"]] == [
    ("box.c", 12, 5, 9),
    ("touch.c", 5, 5, 18),
    ("%C3%A9%2C%20%231.c", 4, 9, 18),
    ("%C3%A9%2C%20%231.c", 4, 24, 33),
]
flow = run["results"][1]["codeFlows"][0]["threadFlows"][0]["locations"]
assert [place(step["location"])[:2] for step in flow] == [("box.c", 18), ("box.c", 11), ("touch.c", 5)]

# Fingerprints are unique, and outlive a move.
before = fingerprints()
assert len({each["traverseTidy/v1"] for each in before}) == 4
Path("touch.c").write_text("\n\n" + Path("touch.c").read_text())
assert fingerprints() == before

# GitHub's hash of a line covers the next 100 characters that are not blank. The three values are from the tests of
# its upload-sarif action, for a text that is here the end of a file.
tail = " hello; \t\nworld!!!\n\n\n  \t\tGreetings\n End\n"
source = """#include <Python.h>
void unseen(int);
#define hello unseen(0)
#define world unseen(
#define Greetings 0);
#define End unseen(1); return 0; } PyTypeObject Last = {.tp_traverse = last};
static int last(PyObject *op, visitproc visit, void *arg) {
"""
for line_end in "\n", "\r\n", "\r":
    Path("tail.c").write_bytes((source + tail).replace("\n", line_end).encode())
    hashes = {
        place(result["locations"][0])[1]: result["partialFingerprints"]["primaryLocationLineHash"]
        for result in report("sarif", "--fail-on=note", "tail.c")["runs"][0]["results"]
    }
    assert hashes == {8: "e9496ae3ebfced30:1", 9: "fb7c023a8b9ccb3f:1", 13: "c8e28b0b4002a3a0:1"}, hashes
Path("tail.c").unlink()

# Paths start at the top of the checkout, wherever the command runs.
Path(".git").mkdir()
Path("sub").mkdir()
assert place(report("sarif", "..", folder="sub")["runs"][0]["results"][0]["locations"][0])[0] == "box.c"

extension("broken.c", "not C at all")
[invocation] = report("sarif", status=2)["runs"][0]["invocations"]
has(invocation, executionSuccessful=False)
[notification] = invocation["toolExecutionNotifications"]
assert notification["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "broken.c"
