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

# Paths start at the top of the checkout, wherever the command runs.
Path(".git").mkdir()
Path("sub").mkdir()
assert place(report("sarif", "..", folder="sub")["runs"][0]["results"][0]["locations"][0])[0] == "box.c"

extension("broken.c", "not C at all")
[invocation] = report("sarif", status=2)["runs"][0]["invocations"]
has(invocation, executionSuccessful=False)
[notification] = invocation["toolExecutionNotifications"]
assert notification["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "broken.c"
