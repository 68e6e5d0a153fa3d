# Findings for unsaved buffers, across files, and while the code is half typed.
# RUN: cp %S/../report/Inputs/box/* . && PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
from pathlib import Path

from client import PUBLISH, Client, codes, span, uri

FREE, REPR = "traverse-native-allocation", "traverse-python-call"
box = Path("box.c").read_text()
client = Client().start()
client.open("box.c")
client.receive(lambda message: message.get("method") == PUBLISH)
assert codes(client.settled("box.c")) == [(FREE, 11)]

# A finding in a file that is not open is published there, with its chain.
[finding] = client.diagnostics[uri("touch.c")]
assert (finding["code"], finding["severity"], span(finding)) == (REPR, 1, (4, 4, 4, 17))
related = [(each["location"]["uri"], span(each["location"])[0]) for each in finding["relatedInformation"]]
assert related == [(uri("box.c"), 10), (uri("box.c"), 17)]

# While a helper's file does not parse, calls into it do not show as unresolved.
client.open("touch.c", Path("touch.c").read_text() + "int half(")
assert codes(client.settled("touch.c")) == [(REPR, 4), (None, 0)]
assert codes(client.settled("box.c")) == [(FREE, 11)]
client.notify("textDocument/didClose", textDocument={"uri": uri("touch.c")})

# Half-typed code keeps the findings, moved with the text, and says why they may be old.
client.change("box.c", box.replace("    Box *self =", "    if (op->\n    Box *self ="))
kept, reason = client.settled("box.c")
assert codes([kept]) == [(FREE, 12)]
assert reason["severity"] == 3
assert reason["message"].startswith("not fully checked: ")
assert codes(client.diagnostics[uri("touch.c")]) == [(REPR, 4)]
assert not client.sent("window/showMessage")

# An unsaved edit clears the finding in the other file. Of quick edits, only the last one counts.
for blank_lines in range(20):
    client.change("box.c", "\n" * blank_lines + box.replace("box_touch(self);", ""))
last_version = client.count
assert codes(client.settled("box.c")) == [(FREE, 30)]
assert [each for each in client.sent(PUBLISH) if each["uri"] == uri("box.c")][-1]["version"] == last_version
assert client.diagnostics[uri("touch.c")] == []
assert Path("box.c").read_text() == box

# A header's buffer counts too, and closing a buffer brings back the file.
client.open("box.h", Path("box.h").read_text() + "#define free(x) PyMem_Free(x)\n")
assert codes(client.settled("box.c")) == [("traverse-allocation", 30)]
client.notify("textDocument/didClose", textDocument={"uri": uri("box.c")})
client.settled("box.h")
assert codes(client.diagnostics[uri("touch.c")]) == [(REPR, 4)]

# So does a change on disk that the editor reports.
Path("touch.c").write_text(Path("touch.c").read_text().replace("PyObject_Repr", "(void)"))
client.notify("workspace/didChangeWatchedFiles", changes=[{"uri": uri("touch.c"), "type": 2}])
client.settled("box.h")
assert client.diagnostics[uri("touch.c")] == []

# A file that was never saved is checked.
client.open("new.c", box.replace("BoxType", "NewType"))
assert codes(client.settled("new.c")) == [("traverse-allocation", 11)]
client.stop()
