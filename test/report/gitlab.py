# GitLab Code Quality: one array, with fingerprints that are unique and hold no line number.
# RUN: PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
from reports import extension, has, report

extension("a.c", "Py_INCREF(op);\nPy_INCREF(op);\nfree(op);")
issues = report("gitlab")
has(
    issues[0],
    check_name="traverse-refcount",
    severity="major",
    location={"path": "a.c", "lines": {"begin": 4, "end": 4}},
)
has(issues[2], check_name="traverse-native-allocation", severity="minor")
assert "'Py_INCREF'" in issues[0]["description"]
fingerprints = [issue["fingerprint"] for issue in issues]
assert len(set(fingerprints)) == 3

extension("a.c", "\nPy_INCREF(op);\n\n  Py_INCREF(op);\nfree(op);")
assert [issue["fingerprint"] for issue in report("gitlab")] == fingerprints

extension("a.c", "")
assert report("gitlab", status=0) == []
