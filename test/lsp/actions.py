# Quick fixes and fix-all give the text that --fix gives, and the findings go.
# RUN: cp %source/docs/examples/memo.c . && sed -i 's|    Py_XINCREF|/*😀*/ Py_XINCREF|' memo.c
# RUN: cp -r . %t.fixed && (cd %t.fixed && %tt --fix -- %sys_flags) && ln -s %t.fixed/memo.c fixed.txt
# RUN: PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
from pathlib import Path
from urllib.parse import unquote, urlparse

from client import LITERALS, Client, span, uri

original = Path("memo.c").read_text()
client = Client().start()
client.open("memo.c")
before = client.settled("memo.c")
held = next(each for each in before if "Py_XINCREF" in each["message"])
page = Path(unquote(urlparse(held["codeDescription"]["href"]).path))
assert page.name == "traverse-refcount.md"
assert page.is_file()

assert client.actions("memo.c", 0, only=["quickfix"]) == []
[action] = client.actions("memo.c", span(held)[0], only=["quickfix"])
assert (action["diagnostics"], action["isPreferred"]) == ([held], True)
client.take(action)
assert [each["code"] for each in client.settled("memo.c")] == [
    each["code"] for each in before if each["code"] != "traverse-refcount"
]

client.change("memo.c", original)
[action] = client.actions("memo.c", only=["source"])
assert action["kind"] == "source.fixAll"
client.take(action)
assert client.texts[uri("memo.c")] == Path("fixed.txt").read_text()
assert client.settled("memo.c") == []
assert client.actions("memo.c") == []
assert Path("memo.c").read_text() == original
client.stop()

# A client that can check versions gets them.
client = Client().start(capabilities={**LITERALS, "workspace": {"workspaceEdit": {"documentChanges": True}}})
client.open("memo.c")
[change] = client.actions("memo.c", only=["source.fixAll"])[0]["edit"]["documentChanges"]
assert change["textDocument"] == {"uri": uri("memo.c"), "version": 0}
client.stop()

# Without literals, a fix is a command that makes the server ask for the edit. It is refused after a change.
client = Client().start(capabilities={"workspace": {"applyEdit": True}})
assert client.capabilities["codeActionProvider"] is True
client.open("memo.c")
[command] = client.actions("memo.c", only=["source.fixAll"])
assert set(command) == {"title", "command", "arguments"}
assert client.capabilities["executeCommandProvider"]["commands"] == [command["command"]]
assert client.request("workspace/executeCommand", **command)["result"] is None
[asked] = client.sent("workspace/applyEdit")
client.take(asked)
assert client.texts[uri("memo.c")] == Path("fixed.txt").read_text()
assert client.request("workspace/executeCommand", **command)["error"]["code"] == -32801
assert client.request("workspace/executeCommand", command="other")["error"]["code"] == -32602
client.stop()

# A client that takes neither is offered nothing.
client = Client().start(capabilities={})
assert client.capabilities["codeActionProvider"] is False
client.open("memo.c")
assert client.actions("memo.c") == []
client.stop()
