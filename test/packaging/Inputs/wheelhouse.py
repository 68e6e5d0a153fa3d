"""wheelhouse.py FOLDER NAME...: packs pure-Python packages of this environment as wheels, to stand in for an index."""

import importlib.metadata
import sys
import zipfile
from pathlib import Path

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
for name in sys.argv[2:]:
    package = importlib.metadata.distribution(name)
    with zipfile.ZipFile(folder / f"{name.replace('-', '_')}-{package.version}-py3-none-any.whl", "w") as wheel:
        for file in package.files:
            if file.parts[0] != ".." and file.suffix != ".pyc" and file.name != "direct_url.json":
                wheel.write(file.locate(), str(file))
