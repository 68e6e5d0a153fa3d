"""`python -m traverse_tidy`: the command, with this interpreter's virtual environment as the active one."""

import os
import sys

from traverse_tidy import main

if sys.prefix != sys.base_prefix:
    os.environ["VIRTUAL_ENV"] = sys.prefix
main()
