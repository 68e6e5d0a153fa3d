"""Runs the project in the working folder through every host, and compares the findings with its markers.

usage, in a RUN line:  %expect [OPTION...] -- COMPILER-FLAGS       as in   cp %s . && %expect -- %py315_flags

Markers, in any source below the working folder:

    // expect: RULE...   this line has findings of exactly these rules, without "traverse-"; repeat one that it has twice
    // roots: N          the project has N root functions

Options:

    --strict, --checks GLOBS, --min-python X.Y, --unsafe-fixes     given to every host, each in its own way
    --no-plugin          only the command: for a fixture in which one unit's view rightly differs from the project's

The command runs with and without --exhaustive, and the two must give the same report. A project of one translation
unit also goes through each clang-tidy module, which must agree on every position, rule and message, and on the text
after --fix. The sources are left as they were.
"""

import argparse
import difflib
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

UNITS = (".c", ".cc", ".cpp", ".cxx")
HEADERS = (".h", ".hh", ".hpp", ".inc")
DIAGNOSTIC = re.compile(r"^(.+?):(\d+):(\d+): (?:warning|error): (.*) \[((?:traverse|gc)-[a-z-]+)\]$", re.MULTILINE)


def sources():
    return {path: path.read_bytes() for path in sorted(Path().rglob("*")) if path.suffix in UNITS + HEADERS}


def markers(name):
    for path, text in sources().items():
        for number, line in enumerate(text.splitlines(), 1):
            if match := re.search(rf"// {name}:((?:(?!//).)*)", line.decode(errors="replace")):
                yield str(path), number, match[1].split()


def run(command, statuses):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode not in statuses:
        sys.exit(f"exit status {done.returncode} from {' '.join(command)}\n{done.stdout[:2000]}\n{done.stderr}")
    return done


def fixed_by(command, statuses):
    """The command's output and the sources after it, which are then put back."""
    before = sources()
    try:
        return run(command, statuses), sources()
    finally:
        for path, text in before.items():
            if path.read_bytes() != text:
                path.write_bytes(text)


def full_name(rule):
    return rule if rule.startswith("gc-") else f"traverse-{rule}"


def against_markers(report, status):
    findings = report["findings"]
    wanted = Counter((file, line, full_name(rule)) for file, line, rules in markers("expect") for rule in rules)
    found = Counter((each["file"], each["line"], each["rule"]) for each in findings)
    for file, line, rule in sorted(wanted - found):
        yield f"{file}:{line}: missing {rule}"
    for each in findings:
        if (each["file"], each["line"], each["rule"]) in found - wanted:
            yield "{file}:{line}:{column}: unexpected {rule}: {message}".format(**each)
    if status != any(each["severity"] != "note" for each in findings):
        yield f"exit status {status} does not match the findings"
    roots = [root["function"] for root in report["roots"]]
    counts = [int(words[0]) for _, _, words in markers("roots")]
    if any(count != len(roots) for count in counts) or not (roots or counts or wanted):
        yield f"{len(roots)} roots: {' '.join(roots)}"


def differences(host, expected, actual):
    yield from difflib.unified_diff(expected, actual, "the command", host, lineterm="", n=1)


def as_lines(texts):
    return [f"{path}: {line!r}" for path, text in texts.items() for line in text.splitlines(keepends=True)]


def tidy_command(options, program, module, unit):
    given = {"Strict": options.strict, "MinPython": options.min_python, "UnsafeFixes": options.unsafe_fixes}
    config = {
        "Checks": f"-*,traverse-*,{options.checks or ''}",
        "CheckOptions": {f"traverse-tidy.{key}": str(value) for key, value in given.items() if value},
    }
    return [program, f"--load={module}", f"--config={json.dumps(config)}", "--fix", str(unit), "--", *options.flags]


def against_plugins(options, tool, report, unit):
    findings = sorted("{file}:{line}:{column}: {message} [{rule}]".format(**each) for each in report["findings"])
    fixed = sources()
    if any(each["fix"] for each in report["findings"]):
        unsafe = ["--unsafe-fixes"] if options.unsafe_fixes else []
        _, fixed = fixed_by([*tool, "--fix", *unsafe, "--", *options.flags], (0, 1))
    for program, module in options.tidy:
        done, texts = fixed_by(tidy_command(options, program, module, unit), (0,))
        found = sorted(
            f"{Path(file).resolve().relative_to(Path.cwd())}:{line}:{column}: {message} [{rule}]"
            for file, line, column, message, rule in DIAGNOSTIC.findall(done.stdout)
        )
        yield from differences(module, findings, found)
        yield from differences(f"{module} --fix", as_lines(fixed), as_lines(texts))


def problems(options):
    tool = [options.tool, "--no-cache", "-j1"]
    tool += ["--strict"] if options.strict else []
    tool += [f"--checks={options.checks}"] if options.checks else []
    tool += [f"--min-python={options.min_python}"] if options.min_python else []
    quick, whole = (
        run([*tool, *mode, "--format=json", "--", *options.flags], (0, 1)) for mode in ([], ["--exhaustive"])
    )
    report, oracle = json.loads(quick.stdout), json.loads(whole.stdout)
    yield from against_markers(report, quick.returncode)
    listings = (json.dumps([each["roots"], each["findings"]], indent=1).splitlines() for each in (report, oracle))
    yield from differences("--exhaustive", *listings)
    units = [path for path in sources() if path.suffix in UNITS]
    if len(units) == 1 and options.tidy and not options.no_plugin:
        yield from against_plugins(options, tool, report, units[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True)
    parser.add_argument("--tidy", nargs=2, action="append", default=[], metavar=("CLANG-TIDY", "MODULE"))
    parser.add_argument("--checks")
    parser.add_argument("--min-python")
    for switch in ("--strict", "--unsafe-fixes", "--no-plugin"):
        parser.add_argument(switch, action="store_true")
    parser.add_argument("flags", nargs="*")
    sys.exit("\n".join(problems(parser.parse_args())) or 0)


if __name__ == "__main__":
    main()
