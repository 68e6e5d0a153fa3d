# Seeded modules that each break one duty are fixed, built, and run on three Pythons. The fixed module behaves as the
# correct one does, a safe fix makes no Python worse, and a second --fix changes nothing.
# For more seeds, add --seeds FIRST:END to this line.
# RUN: %python %s %tt %clang %sys_python %py314t %py315
import argparse
import ast
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "Inputs"))
import modules

INPUTS = Path(modules.__file__).parent
# No fix is right for all of these on every Python, so an unsafe one may do harm.
TRAPS = [duty for duty in modules.DUTIES if "-old-" in duty or "-with-" in duty]


def output(*command, statuses=(0,), cwd=None):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, cwd=cwd)
    assert done.returncode in statuses, f"{command}: {done.returncode}\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}"
    return done.stdout


class Python:
    def __init__(self, number, program):
        self.program, self.walker = program, Path(f"walker{number}.so").resolve()
        self.include = "-I" + output(program, "-c", "import sysconfig; print(sysconfig.get_path('include'), end='')")
        self.build(INPUTS / "walker.c", self.walker)

    def build(self, source, library, *flags):
        output(options.cc, "-shared", "-fPIC", "-Wall", "-Werror", *flags, self.include, source, "-o", library)

    def faults(self, source, seeds):
        """What each of these modules of the file does wrong."""
        if not seeds:
            return {}
        text, part, library = source.read_text(), source.parent.with_suffix(".c"), source.with_suffix(".so").resolve()
        part.write_text(
            text.split("/* Seed")[0] + "".join(f"/*{own}" for seed, own in by_seed(text).items() if seed in seeds)
        )
        # Only the modules that are left out may use a fallback.
        self.build(part, library, *["-Wno-unused-function"] * (len(seeds) < len(by_seed(text))))
        found = ast.literal_eval(
            output(self.program, "-S", "-Xdev", "-Wignore", INPUTS / "behaviour.py", self.walker, library, *seeds)
        )
        return {seed: set(faults) for seed, faults in found.items()}


def by_seed(text):
    parts = re.split(r"/\* Seed (\d+)", text)
    return dict(zip(map(int, parts[1::2]), parts[2::2], strict=True))


def write(folder, name, text):
    path = folder / name / "m.c"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    (path.parent / "traverse-tidy.toml").touch()
    return path


def check_batch(seeds, checked):
    """Yields a seed and what is wrong with it. The tool sees only the Python `checked`."""

    def run(source, *arguments):
        """Returns the findings that are left for each seed."""
        command = [options.tool, "--no-cache", "--format=json", "--checks=gc-*", *arguments, source.name]
        report = json.loads(output(*command, "--", checked.include, statuses=(0, 1), cwd=source.parent))
        lines = source.read_text().splitlines()
        found = {}
        for finding in report["findings"]:
            if finding["severity"] != "note":
                above = by_seed("\n".join(lines[: finding["line"]]))
                found.setdefault(max(above, default=seeds[0]), []).append(finding["rule"])
        return found

    def generate(broken):
        return modules.PRELUDE + "".join(modules.Module(seed, broken).text() for seed in seeds)

    folder = Path(str(seeds[0]))
    correct = write(folder, "correct", generate(False))
    broken, safe = (write(folder, name, generate(True)) for name in ("broken", "safe"))
    yield from ((seed, f"false alarm: {rules}") for seed, rules in run(correct).items())
    run(safe, "--fix")
    unsafe = write(folder, "unsafe", safe.read_text())
    left = run(unsafe, "--fix", "--unsafe-fixes")
    for source, arguments in (safe, []), (unsafe, ["--unsafe-fixes"]):
        once = source.read_text()
        run(source, "--fix", *arguments)
        assert source.read_text() == once, f"a second --fix changed {source}"

    texts = {source: by_seed(source.read_text()) for source in (broken, safe, unsafe)}
    changed = {source: [seed for seed in seeds if texts[source][seed] != texts[broken][seed]] for source in texts}
    duties = {seed: modules.Module(seed, True).duty for seed in seeds}
    for seed, duty in duties.items():
        tally[duty]["safe" if seed in changed[safe] else "unsafe" if seed in changed[unsafe] else "unchanged"] += 1
        if seed in left and duty not in TRAPS:
            yield seed, f"not fixed: {left[seed]}"
    for python in pythons:
        for seed, faults in python.faults(correct, seeds).items():
            if faults:
                yield seed, f"wrong at first, with {python.program}: {faults}"
        after = python.faults(unsafe, seeds)
        between = {seed: after[seed] for seed in changed[safe]}
        between |= python.faults(safe, [seed for seed in between if texts[safe][seed] != texts[unsafe][seed]])
        before = python.faults(broken, seeds)
        for seed, faults in between.items():
            if faults and faults - before[seed] and "crashes" not in before[seed]:
                yield seed, f"worse after a safe fix, with {python.program}: {faults - before[seed]}"
        for seed, faults in after.items():
            tally[duties[seed]]["cures"] += bool(before.get(seed) and not faults)
            if faults and duties[seed] not in TRAPS and (python is checked or seed in changed[unsafe]):
                yield seed, f"not cured, with {python.program}: {faults}"


parser = argparse.ArgumentParser()
parser.add_argument("tool", type=lambda path: Path(path).resolve())
parser.add_argument("cc")
parser.add_argument("pythons", nargs="+")
parser.add_argument("--seeds", default="0:70", metavar="FIRST:END")
parser.add_argument("--batch", type=int, default=70, help="how many modules share a file")
options = parser.parse_args()
pythons = [Python(*each) for each in enumerate(options.pythons)]
tally = {duty: Counter() for duty in modules.DUTIES}
first, end = map(int, options.seeds.split(":"))
failed = False
for start in range(first, end, options.batch):
    for seed, fault in check_batch(
        range(start, min(start + options.batch, end)), pythons[-1 - start // options.batch % 3]
    ):
        print(f"seed {seed} in {start}/, {modules.Module(seed, True).duty}: {fault}", flush=True)
        failed = True
for duty, counts in tally.items():
    print(f"{duty:30}", *(f"{counts[kind]:4} {kind}" for kind in ("safe", "unsafe", "unchanged", "cures")))
assert any(counts["cures"] for counts in tally.values()), "no fault was observed"
sys.exit(failed)
