# A missing header hides no finding, and one that is mended goes away although the header is still missing.
# RUN: cp %S/../report/Inputs/box/* . && PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
from pathlib import Path

from client import Client, codes, uri

header = Path("box.h")
header.write_text(header.read_text() + '#include "made.h"\n')
Path("port.c").write_text("#include <windows.h>\n")
client = Client().start()
client.open("box.c")
assert codes(client.settled("box.c")) == [("traverse-native-allocation", 11), (None, 0)]
assert codes(client.diagnostics[uri("touch.c")]) == [("traverse-python-call", 4)]
assert any("left out port.c" in each["message"] for each in client.sent("window/logMessage"))

client.change("box.c", Path("box.c").read_text().replace("box_touch(self);", ""))
client.settled("box.c")
assert client.diagnostics[uri("touch.c")] == []
client.open("touch.c")
[reason] = client.settled("touch.c")
assert "'made.h' file not found" in reason["message"]
client.stop()
