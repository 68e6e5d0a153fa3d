# The server follows the project's settings, the baseline and the options beside --lsp, and says once what is broken.
# RUN: cp %S/../report/Inputs/box/* . && %tt --write-baseline known.json -- %sys_flags
# RUN: PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
import sys
from pathlib import Path

from client import Client, codes, uri


def save(client, settings):
    Path("traverse-tidy.toml").write_text(settings)
    client.notify("textDocument/didSave", textDocument={"uri": uri("traverse-tidy.toml")})
    return client.settled("box.c")


client = Client("--checks=-traverse-native-allocation").start(initializationOptions={"python": sys.executable})
client.open("box.c")
assert client.settled("box.c") == []
assert len(client.diagnostics[uri("touch.c")]) == 1
client.stop()

client = Client().start(capabilities={"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}})
client.open("box.c")
assert save(client, 'baseline = "known.json"') == []
assert "toml" in str(client.sent("client/registerCapability"))
client.change("box.c", Path("box.c").read_text().replace("free(self);", "free(self); Py_INCREF(op);"))
assert codes(client.settled("box.c")) == [("traverse-refcount", 11)]

save(client, "stricct = true")
save(client, "stricct = true")
[message] = client.sent("window/showMessage")
assert "traverse-tidy.toml" in message["message"]
assert "did you mean 'strict'" in message["message"]
assert len(save(client, "")) == 2
client.stop()

client = Client().start(initializationOptions={"flags": 1, "pyton": "python3"})
client.stop()
assert len(client.sent("window/showMessage")) == 2
