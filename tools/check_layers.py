"""Fails when a folder of src/ uses one that comes after it, which every cycle does.

usage: python3 tools/check_layers.py BUILD

A use is a symbol that an object file needs, or an #include. A public header belongs to the last folder that defines
one of its functions.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "base",
    "text",
    "rules",
    "ir",
    "project",
    "clang",
    "link",
    "model",
    "flow",
    "checks",
    "fix",
    "report",
    "run",
    "lsp",
    "cli",
    "tidy",
]
ROOT = Path(__file__).resolve().parent.parent
SOURCES, HEADERS = ROOT / "src", ROOT / "include"
INCLUDE = re.compile(r'^#include "(.*)"', re.MULTILINE)
DECLARATION = re.compile(r"^\w[^(\n]*\b(tt_\w+)\(", re.MULTILINE)


def folder_of(source: Path) -> str:
    return source.relative_to(SOURCES).parts[0]


def symbols(build: Path, option: str) -> Iterator[tuple[Path, str]]:
    """Each source with each of our symbols in its object file, as nm selects them."""
    sources = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), entry["command"].split()
        if source.is_relative_to(SOURCES):
            sources[str(Path(entry["directory"], words[words.index("-o") + 1]))] = source
    listing = subprocess.check_output(["nm", "--extern-only", "--print-file-name", option, *sources], text=True)
    for built, name in re.findall(r"^(.*):[0-9a-f ]* \w (tt_\w+)$", listing, re.MULTILINE):
        yield sources[built], name


def uses(build: Path) -> Iterator[tuple[Path, str, str, str]]:
    """Each user with its folder, and what it uses with that one's folder."""
    homes = {name: folder_of(source) for source, name in symbols(build, "--defined-only")}
    for source, name in symbols(build, "--undefined-only"):
        yield source, folder_of(source), name, homes.get(name, LAYERS[0])
    folders = {file: folder_of(file) for file in SOURCES.rglob("*") if file.suffix in (".c", ".cpp", ".h")}
    for header in HEADERS.rglob("*.h"):
        definers = [homes[name] for name in DECLARATION.findall(header.read_text()) if name in homes]
        if definers:
            folders[header] = max(definers, key=LAYERS.index)
    for file, folder in folders.items():
        for name in INCLUDE.findall(file.read_text()):
            for included in {(file.parent / name).resolve(), HEADERS / name} & folders.keys():
                yield file, folder, name, folders[included]


def main(build: Path) -> int:
    unknown = {folder_of(file) for file in SOURCES.glob("*/*.c*")} - set(LAYERS)
    if unknown:
        sys.exit(f"{__file__}: LAYERS lacks {', '.join(sorted(unknown))}")
    faults = {
        f"{file.relative_to(ROOT)}: {folder} uses {name} of {later}, a later layer"
        for file, folder, name, later in uses(build)
        if LAYERS.index(later) > LAYERS.index(folder)
    }
    print(*sorted(faults), sep="\n", end="\n" * bool(faults))
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
