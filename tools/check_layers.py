"""Fails when a folder of src/ uses one that comes after it, which every cycle does. It also fails when a folder
that decides a result looks at the outside world past the journal.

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
UNJOURNALED = {"access", "fopen", "getenv", "glob", "lstat", "open", "opendir", "posix_spawnp", "realpath", "stat"}
JOURNALED_LAYERS = LAYERS[LAYERS.index("text") : LAYERS.index("report")]
# These write fixes, generate tables, and compare the ages of databases, of which the chosen one is then read.
OUTSIDE_THE_JOURNAL = {"fix/write.c", "rules/generate/main.c", "project/commands.c"}
ROOT = Path(__file__).resolve().parent.parent
SOURCES, HEADERS = ROOT / "src", ROOT / "include"
INCLUDE = re.compile(r'^#include "(.*)"', re.MULTILINE)
DECLARATION = re.compile(r"^\w[^(\n]*\b(tt_\w+)\(", re.MULTILINE)


def folder_of(source: Path) -> str:
    return source.relative_to(SOURCES).parts[0]


def symbols(build: Path, option: str) -> Iterator[tuple[Path, str]]:
    """Each source with each symbol in its object file, as nm selects them."""
    sources = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), entry["command"].split()
        if source.is_relative_to(SOURCES):
            sources[str(Path(entry["directory"], words[words.index("-o") + 1]))] = source
    listing = subprocess.check_output(["nm", "--extern-only", "--print-file-name", option, *sources], text=True)
    for built, name in re.findall(r"^(.*):[0-9a-f ]* \w (\w+)$", listing, re.MULTILINE):
        yield sources[built], name


def uses(build: Path) -> Iterator[tuple[Path, str, str, str]]:
    """Each user with its folder, and what it uses with that one's folder."""
    homes = {name: folder_of(source) for source, name in symbols(build, "--defined-only") if name[:3] == "tt_"}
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
    faults |= {
        f"{file.relative_to(ROOT)}: calls {name}, which the journal does not see; use os.h"
        for file, name in symbols(build, "--undefined-only")
        if name in UNJOURNALED
        and folder_of(file) in JOURNALED_LAYERS
        and str(file.relative_to(SOURCES)) not in OUTSIDE_THE_JOURNAL
    }
    print(*sorted(faults), sep="\n", end="\n" * bool(faults))
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
