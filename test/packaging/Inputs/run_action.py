"""run_action.py FOLDER [INPUT=VALUE...]: runs the shell steps of FOLDER/action.yml as a runner with no cache would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

folder = Path(sys.argv[1]).resolve()
action = yaml.safe_load((folder / "action.yml").read_text())
inputs = {name: spec["default"] for name, spec in action["inputs"].items()}
inputs.update(argument.split("=", 1) for argument in sys.argv[2:])

for step in action["runs"]["steps"]:
    if "run" not in step or ("inputs.wheel == ''" in step.get("if", "") and inputs["wheel"]):
        continue
    assert "${{" not in step["run"], "an expression in a script would be pasted into the shell"
    environment = dict(os.environ, GITHUB_ACTION_PATH=str(folder))
    for name, expression in step.get("env", {}).items():
        environment[name] = inputs[re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", expression)[1]]
    if status := subprocess.call(["bash", "-eo", "pipefail", "-c", step["run"]], env=environment):
        sys.exit(status)
