"""Starts the native traverse-tidy command that this package holds.

Under `python -m` the checked project's folder comes first on sys.path, so this package imports only modules that
the interpreter has loaded before it.
"""

import os
import sys


def main() -> None:
    """Replaces this process with the command."""
    command = os.path.join(os.path.dirname(__file__), "bin", "traverse-tidy")
    os.execv(command, [command] + sys.argv[1:])
