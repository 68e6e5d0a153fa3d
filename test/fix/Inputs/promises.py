"""Runs --fix in the working folder and checks what every fix promises.

usage: promises.py COMMAND CC [OPTION...] -- FLAGS [-- FLAGS]...

The first set of compiler flags is the one that is fixed with. Under each set, fixed code must compile without a
warning if the original did, and have nothing left to fix.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

STRICT = ["-fsyntax-only", "-Wall", "-Werror"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def compile_errors(cc, folder, flags):
    sources = sorted(path for path in folder.rglob("*") if path.suffix in (".c", ".cpp"))
    return subprocess.run([cc, *STRICT, *flags, *sources], capture_output=True, text=True).stderr


def copy_of(folder, scratch):
    return Path(shutil.copytree(folder, Path(tempfile.mkdtemp(dir=scratch), "copy")))


def apply_alone(edits, folder):
    for edit in reversed(edits):
        text = (folder / edit["file"]).read_bytes()
        end = edit["offset"] + edit["length"]
        (folder / edit["file"]).write_bytes(text[: edit["offset"]] + edit["text"].encode() + text[end:])


def check(command, cc, options, builds, folder, alone=True):
    def run(*arguments, flags=builds[0]):
        done = subprocess.run([command, *options, *arguments, "--", *flags], cwd=folder, capture_output=True)
        assert done.returncode in (0, 1), done.stderr.decode()
        return done.stdout

    assert not compile_errors(cc, folder, builds[0]), compile_errors(cc, folder, builds[0])
    builds = [builds[0], *(flags for flags in builds[1:] if not compile_errors(cc, folder, flags))]
    original = contents(folder)
    with tempfile.TemporaryDirectory() as scratch:
        findings = json.loads(run("--format", "json"))["findings"] if alone else []
        for edits in {json.dumps(finding["fix"]["edits"]) for finding in findings if finding.get("fix")}:
            copy = copy_of(folder, scratch)
            apply_alone(json.loads(edits), copy)
            errors = compile_errors(cc, copy, builds[-1])
            assert not errors, f"a fix alone does not compile: {edits}\n{errors}"

        patch = run("--diff")
        assert contents(folder) == original, "--diff wrote a file"
        patched = copy_of(folder, scratch)
        if patch:
            subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=patched, check=True)
        run("--fix")
        fixed = contents(folder)
        assert fixed == contents(patched), "--diff and --fix differ"

    for flags in builds:
        errors = compile_errors(cc, folder, flags)
        assert not errors, f"fixed code does not compile with {flags}:\n{errors}"
    for flags in (builds[0], builds[-1]):
        run("--fix", flags=flags)
        assert contents(folder) == fixed, f"a second --fix with {flags} changed the code"


if __name__ == "__main__":
    groups = [[]]
    for argument in sys.argv[3:]:
        if argument == "--":
            groups.append([])
        else:
            groups[-1].append(argument)
    check(sys.argv[1], sys.argv[2], groups[0], groups[1:], Path.cwd())
