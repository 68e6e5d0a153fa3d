"""The script in a gc rule's page crashes or fails an assertion with the page's example, and passes with its remedy."""

# RUN: env PYTHONPATH=%source/test/support %python %s %cc %cxx \
# RUN:     --python 3.15 %py315 --python 3.11 %sys_python --python 3.14t %py314t

import resource
import subprocess

from rule_pages import argument_parser, include_flags, pages

parser = argument_parser()
parser.add_argument("cc")
parser.add_argument("cxx")
parser.set_defaults(only="gc-*")
arguments = parser.parse_args()
pythons = dict(arguments.python)
flags = {version: include_flags(python) for version, python in pythons.items()}
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def run(page, heading):
    source = page.write(heading)
    compiler = arguments.cc if source.suffix == ".c" else arguments.cxx
    options = ["-shared", "-fPIC", "-DNDEBUG", "-Wall", "-Werror", *flags[page.version]]
    subprocess.run([compiler, *options, source, "-o", source.with_suffix(".so")], check=True)
    # Development mode overwrites freed memory, so that a use after free crashes every time.
    command = [pythons[page.version], "-X", "dev", "-S", "-c", page.script]
    return subprocess.run(command, cwd=source.parent, capture_output=True, text=True, errors="replace", timeout=120)


for page in pages(arguments.only):
    assert page.script, f"{page.rule} has no script"
    bad = run(page, "Example")
    crashed, failed = bad.returncode < 0, bad.returncode == 1 and "\nAssertionError" in bad.stderr
    assert crashed or failed, f"the example of {page.rule} neither crashes nor fails an assertion\n{bad.stderr}"
    good = run(page, "Use instead")
    assert not good.returncode and not good.stderr, f"what {page.rule} says to use instead fails\n{good.stderr}"
    print(f"{page.rule}: the example {'crashes' if crashed else 'fails an assertion'} on {page.version}")
