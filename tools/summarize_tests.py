"""Prints the skips in lit's result files with their reasons, then one line of totals. Fails if a test did."""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="files from lit --output")
    parser.add_argument("--also-failed", action="append", default=[], metavar="STEP", help="count a failed step too")
    arguments = parser.parse_args()

    passed = 0
    failed: list[str] = arguments.also_failed
    skipped: dict[str, list[str]] = defaultdict(list)
    for path in arguments.results:
        if not path.exists():
            failed.append(f"the run that writes {path}")
            continue
        for test in json.loads(path.read_text())["tests"]:
            name = test["name"].partition(" :: ")[2]
            if test["code"] in ("PASS", "XFAIL"):
                passed += 1
            elif test["code"] in ("UNSUPPORTED", "SKIPPED"):
                for reason in test["output"].splitlines() or ["not run"]:
                    skipped[reason].append(name)
            elif test["code"] != "EXCLUDED":
                failed.append(name)

    for reason, names in sorted(skipped.items()):
        print(f"skipped {len(names)}, {reason}\n    {' '.join(sorted(names))}")
    for name in failed:
        print(f"failed: {name}")
    print(f"{passed} passed, {len(failed)} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
