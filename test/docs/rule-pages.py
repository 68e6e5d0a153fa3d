"""Every rule has a page. Its example fires that rule, and what it says to use instead is clean under all rules."""

# RUN: %python %s %tt %source/docs/rules %py315_flags

import json
import re
import subprocess
import sys
from pathlib import Path

HEADINGS = ["What it reports", "Why it matters", "Example", "Use instead", "Fix"]
tool, pages, flags = sys.argv[1], Path(sys.argv[2]), sys.argv[3:]


def check(folder, section):
    [(language, code)] = re.findall(r"^```(c|cpp)\n(.*?)^```$", section, re.MULTILINE | re.DOTALL)
    folder.mkdir(parents=True)
    (folder / f"example.{language}").write_text(code)
    command = [tool, "--checks=*", "--exit-zero", "--format=json", "--", *flags]
    report = json.loads(subprocess.check_output(command, cwd=folder))
    return {finding["rule"] for finding in report["findings"]}, len(report["roots"])


rules = set(re.findall(r"(?m)^[a-z-]+", subprocess.check_output([tool, "--list-checks"], text=True)))
assert rules
unpaired = rules ^ {page.stem for page in pages.glob("*-*.md")}
assert not unpaired, f"a rule with no page, or a page with no rule: {sorted(unpaired)}"
for rule in sorted(rules):
    _, *parts = re.split(r"^## (.*)\n", (pages / f"{rule}.md").read_text(), flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    assert list(sections) == HEADINGS, f"{rule} has the headings {list(sections)}"
    fired, roots = check(Path(rule, "example"), sections["Example"])
    assert rule in fired, f"the example of {rule} does not fire it"
    left, roots_left = check(Path(rule, "instead"), sections["Use instead"])
    assert roots_left >= roots, f"what {rule} says to use instead is clean only for want of a root"
    assert not left, f"what {rule} says to use instead fires {sorted(left)}"
