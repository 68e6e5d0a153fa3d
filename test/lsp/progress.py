# A long check shows its progress in a log and in an editor. A header that is a pipe holds the parse until then.
# RUN: PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
import os
import subprocess
from pathlib import Path

from client import COMMAND, FLAGS, Client


def held_project(name):
    Path(name).mkdir()
    Path(name, "pyproject.toml").touch()
    Path(name, "a.c").write_text('#if 1\n#include "gate.h"\n#endif\n')
    os.mkfifo(Path(name, "gate.h"))
    return name


def release(name):
    with Path(name, "gate.h").open("w"):
        Path(name, "plain.h").touch()
        Path(name, "plain.h").replace(Path(name, "gate.h"))


command = subprocess.Popen([COMMAND, "--", *FLAGS], cwd=held_project("log"), stderr=subprocess.PIPE, text=True)
plain = Client().start(held_project("plain"))
plain.open("plain/a.c")
able = Client().start(held_project("able"), capabilities={"window": {"workDoneProgress": True}})
able.open("able/a.c")

able.receive(lambda message: message.get("params", {}).get("value") == {"kind": "report", "message": "0/1"})
release("able")
able.receive(lambda message: message.get("params", {}).get("value") == {"kind": "end"})
[created] = able.sent("window/workDoneProgress/create")
begin, *reports, end = able.sent("$/progress")
assert begin["value"] == {"kind": "begin", "title": "traverse-tidy"}
assert {each["value"]["kind"] for each in reports} == {"report"}
assert {each["token"] for each in (begin, *reports, end)} == {created["token"]}
able.stop()

assert command.stderr.readline() == "traverse-tidy: checking: 0 of 1 parses done\n"
release("log")
rest = command.stderr.read()
assert command.wait() == 0
assert "\r" not in rest
assert "1 file (1 parsed)" in rest

release("plain")
assert plain.settled("plain/a.c") == []
assert not plain.sent("$/progress")
assert not plain.sent("window/workDoneProgress/create")
plain.stop()
