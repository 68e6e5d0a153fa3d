"""Reads the examples in the pages of docs/rules.

A code block that includes Python.h or a binding library is a whole file. Any other holds only the definitions that
matter, with a blank line between them, and the rest of the module "example" comes from docs/Inputs/box.c:

- A definition under "Example" replaces the one of the same name in box.c, and one under "Use instead" replaces both.
- A new name goes in front of the next known name in its block, or else in front of the method table.
- A line of box.c marked "optional" is kept if the page defines its box_ name. What nothing mentions is dropped.

The page of a gc rule also has a Python block under "Example". It runs on Python 3.15, unless a comment in it names
"Python 3.11" (the system's interpreter) or "Python 3.14t".
"""

import argparse
import re
import shlex
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PAGES = SOURCE / "docs" / "rules"
SKELETON = SOURCE / "test" / "docs" / "Inputs" / "box.c"


def argument_parser():
    parser = argparse.ArgumentParser()
    parser.add_argument("--python", nargs=2, action="append", required=True, metavar=("VERSION", "PATH"))
    parser.add_argument("--only", default="*-*", metavar="GLOB", help="the rules whose pages to test")
    return parser


def include_flags(python):
    script = SOURCE / "test" / "support" / "include_flags.py"
    return shlex.split(subprocess.check_output([python, "-I", script], text=True))


def blocks(section, languages):
    return re.findall(rf"^```({languages})\n(.*?)^```$", section, re.MULTILINE | re.DOTALL)


def definitions(code):
    """The top-level paragraphs of the code, each with the name that it defines."""
    for text in re.split(r"\n\n(?=\S)(?!\w+:\n)", code.strip()):
        bare = re.sub(r"//.*|(?s:/\*.*?\*/)|(?m:^#.*)", "", text).strip()
        name = re.search(r"(\w+);$" if bare.startswith("typedef") else r"(\w+)\s*[(\[={;]", bare)
        yield name[1] if name else text, text


def overlay(module, code):
    new = []
    for name, text in definitions(code):
        new.append((name, text))
        if name in dict(module):
            at = list(dict(module)).index(name)
            module[at : at + 1], new = new, []
    at = list(dict(module)).index("box_methods")
    module[at:at] = new


def is_mentioned(name, module):
    if not name.isidentifier() or name.startswith("PyInit_"):
        return True
    return any(re.search(rf"\b{name}\b", text) for other, text in module if other != name)


def complete(codes):
    module = list(definitions(SKELETON.read_text()))
    for code in codes:
        overlay(module, code)
    optional = re.compile(r"^(.*\b(box_\w+).*) // optional\n", re.MULTILINE)
    defined = dict(module)
    module = [(name, optional.sub(lambda line: f"{line[1]}\n" * (line[2] in defined), text)) for name, text in module]
    while (used := [entry for entry in module if is_mentioned(entry[0], module)]) != module:
        module = used
    return "\n\n".join(text for _, text in module) + "\n"


class Page:
    def __init__(self, path):
        _, *parts = re.split(r"^## (.*)\n", path.read_text(), flags=re.MULTILINE)
        self.rule = path.stem
        self.sections = dict(zip(parts[::2], parts[1::2], strict=True))
        self.script = "".join(code for _, code in blocks(self.sections.get("Example", ""), "python"))
        named = re.search(r"#.*Python (3\.11|3\.14t)\b", self.script)
        self.version = named[1] if named else "3.15"

    def write(self, heading):
        """Writes the section's example to a new folder, as a whole file, and returns its path."""
        [(_, example)] = blocks(self.sections["Example"], "c|cpp")
        [(language, code)] = blocks(self.sections[heading], "c|cpp")
        if not re.search(r"#include <(Python|pybind11|nanobind)", code):
            code = complete([example, code])
        path = Path(self.rule, heading.split()[-1].lower(), f"example.{language}")
        path.parent.mkdir(parents=True)
        path.write_text(code)
        return path


def pages(glob):
    found = [Page(path) for path in sorted(PAGES.glob(f"{glob}.md"))]
    assert found, f"no page matches {glob}"
    return found
