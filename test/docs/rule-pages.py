"""Every rule has a page. Its example fires that rule, and what it says to use instead is clean under all rules."""

# RUN: env PYTHONPATH=%source/test/support %python %s %tt \
# RUN:     --python 3.15 %py315 --python 3.11 %sys_python --python 3.14t %py314t

import json
import re
import subprocess
from fnmatch import fnmatch

from rule_pages import argument_parser, include_flags, pages

HEADINGS = ["What it reports", "Why it matters", "Example", "Use instead", "Fix"]
parser = argument_parser()
parser.add_argument("tool")
arguments = parser.parse_args()
flags = {version: include_flags(python) for version, python in arguments.python}


def check(page, heading):
    command = [arguments.tool, "--checks=*", "--exit-zero", "--format=json", "--", *flags[page.version]]
    report = json.loads(subprocess.check_output(command, cwd=page.write(heading).parent))
    return {finding["rule"] for finding in report["findings"]}, len(report["roots"])


listed = re.findall(r"(?m)^[a-z-]+", subprocess.check_output([arguments.tool, "--list-checks"], text=True))
rules = {rule for rule in listed if fnmatch(rule, arguments.only)}
unpaired = rules ^ {page.rule for page in pages(arguments.only)}
assert not unpaired, f"a rule with no page, or a page with no rule: {sorted(unpaired)}"
for page in pages(arguments.only):
    assert list(page.sections) == HEADINGS, f"{page.rule} has the headings {list(page.sections)}"
    fired, roots = check(page, "Example")
    assert page.rule in fired, f"the example of {page.rule} does not fire it"
    left, roots_left = check(page, "Use instead")
    assert roots_left >= roots, f"what {page.rule} says to use instead is clean only for want of a root"
    assert not left, f"what {page.rule} says to use instead fires {sorted(left)}"
