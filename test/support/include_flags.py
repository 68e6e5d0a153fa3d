"""Prints the -I flags for this interpreter's headers, and for pybind11 and nanobind where it has them."""

import importlib.util
import shlex
import sysconfig
from pathlib import Path

folders = [Path(sysconfig.get_path("include"))]
for package in ("pybind11", "nanobind"):
    if spec := importlib.util.find_spec(package):
        home = Path(spec.origin).parent
        folders += [folder for folder in (home / "include", home / "ext/robin_map/include") if folder.is_dir()]
print(shlex.join(f"-I{folder}" for folder in folders))
