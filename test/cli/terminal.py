# On a terminal: colour, the progress line, and Ctrl-C.
# RUN: cp %S/../report/Inputs/box/* . && %python %s %tt %sys_flags
import contextlib
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

COMMAND, *FLAGS = sys.argv[1:]
RED = b"\033[1;31merror"


def start(*arguments, **variables):
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [COMMAND, *arguments, "--", *FLAGS],
        stdout=terminal,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )
    os.close(terminal)
    return process, screen


def read(screen, until=None):
    """Without `until`, reads until no process has the terminal open."""
    text = b""
    with contextlib.suppress(OSError):
        while not (until and until in text):
            text += os.read(screen, 4096)
    return text


def shown(*arguments, **variables):
    process, screen = start(*arguments, **variables)
    text = read(screen)
    assert process.wait() == 1, text
    return text


def piped(*arguments):
    done = subprocess.run([COMMAND, *arguments, "--", *FLAGS], capture_output=True, check=False)
    return done.stdout + done.stderr


assert RED in shown()
assert RED not in shown(NO_COLOR="1")
assert RED not in shown("--color=never")
assert b"\033" not in shown(TERM="dumb")
assert b"\033" not in piped()
assert RED in piped("--color=always")
assert b"\033" not in piped("--color=always", "--format=json")
shown("--output=report.txt")
assert b"\033" not in Path("report.txt").read_bytes()

# A file that the preprocessor never finishes keeps the run going until it is stopped.
doubling = "".join(f"#define M{level + 1} (M{level} + M{level})\n" for level in range(60))
Path("endless.c").write_text(f"#define M0 1\n{doubling}#if M60\n#endif\n")
Path("report.txt").write_text("earlier")
files = sorted(os.listdir())
for stop in signal.SIGINT, signal.SIGTERM:
    process, screen = start("--exhaustive", "--output=report.txt", "--write-baseline=known.json")
    assert b"/3 " in read(screen, until=b"/3 ")
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    workers = children.read_text().split() if children.exists() else []
    process.send_signal(stop)
    assert process.wait() == -stop
    assert read(screen).endswith(b"\r\033[K")
    assert not [worker for worker in workers if Path("/proc", worker).exists()]
    assert sorted(os.listdir()) == files
    assert Path("report.txt").read_text() == "earlier"

# Nor does a signal wait for other work than parsing, here an interpreter that never answers.
os.mkfifo("gate.fifo")
Path("stuck").write_text("#!/bin/sh\nexec cat gate.fifo\n")
Path("stuck").chmod(0o755)
process = subprocess.Popen([COMMAND, "--python", "./stuck"])
with open("gate.fifo", "wb", buffering=0) as gate:
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    gate.write(b"it still reads")
