# A suspended run does not time its worker out, and a worker's death is put down to the right cause. The worker is
# held inside Clang by a header that is a pipe, and inside our own code by a reply that nobody reads.
# RUN: %python %s %tt
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

tool = sys.argv[1]
os.mkfifo("gate.fifo")
functions = "".join(f"int function_{number}_{'x' * 2000}(void) {{ return 0; }}\n" for number in range(300))
Path("unit.c").write_text(f'#if 1\n#include "gate.fifo"\n#endif\n{functions}')


def run(interfere, seconds="100"):
    environment = {**os.environ, "TRAVERSE_TIDY_TIME_LIMIT": seconds}
    command = subprocess.Popen([tool, "--exhaustive", "unit.c"], stderr=subprocess.PIPE, text=True, env=environment)
    with open("gate.fifo", "w") as gate:
        worker = int(Path(f"/proc/{command.pid}/task/{command.pid}/children").read_text())
        interfere(command.pid, worker, gate)
    return command.communicate()[1]


def suspend(command, worker, gate):
    os.kill(command, signal.SIGSTOP)
    time.sleep(4.5)
    os.kill(command, signal.SIGCONT)


def crash_after_clang(command, worker, gate):
    os.kill(command, signal.SIGSTOP)
    gate.close()
    while not Path(f"/proc/{worker}/syscall").read_text().startswith(sending):
        time.sleep(0.02)
    os.kill(worker, signal.SIGABRT)
    while "zombie" not in Path(f"/proc/{worker}/status").read_text():  # Else it may yet finish its reply.
        time.sleep(0.02)
    os.kill(command, signal.SIGCONT)


sending = {"x86_64": "44 ", "aarch64": "206 "}[os.uname().machine]
assert "(1 parsed)" in run(suspend, seconds="4")
assert "unit.c: made Clang crash (Aborted)" in run(lambda command, worker, gate: os.kill(worker, signal.SIGABRT))
assert "its process was killed" in run(lambda command, worker, gate: os.kill(worker, signal.SIGKILL))
assert "unit.c: made traverse-tidy crash (Aborted)" in run(crash_after_clang)
