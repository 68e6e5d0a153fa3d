# Nothing that a client or a source file does stops the server.
# RUN: cp %S/../report/Inputs/box/* . && PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
import os
import signal
import time
from pathlib import Path

from client import Client, codes, uri

FOUND = [("traverse-native-allocation", 11)]
box = Path("box.c").read_text()
doubling = "".join(f"#define M{level + 1} (M{level} + M{level})\n" for level in range(60))
endless = f"{box}#define M0 1\n{doubling}#if M60\n#endif\n"


def error(message):
    return message["error"]["code"]


def busy_worker(client, other_than=None):
    """Waits for a child that has used half a second of processor time."""
    while True:
        for status in Path("/proc").glob("[0-9]*/stat"):
            try:
                fields = status.read_text().rpartition(")")[2].split()
            except OSError:
                continue
            is_busy = int(fields[1]) == client.server.pid and int(fields[11]) > os.sysconf("SC_CLK_TCK") / 2
            if is_busy and int(status.parent.name) != other_than:
                return int(status.parent.name)
        time.sleep(0.05)


client = Client()
assert error(client.request("shutdown")) == -32002
client.start()
assert error(client.request("textDocument/hover")) == -32601
for body, code in (b"{not json", -32700), (b"\xff", -32700), (b"[" * 100000, -32700), (b"[1]", -32600):
    client.send(body)
    assert error(client.receive()) == code
for frame in b"Other: 1\r\n\r\n", b"Content-Length: -5\r\n\r\n", b'Content-Length: 3\r\n\r\n{"too": "long"}':
    client.write(frame)
    assert error(client.receive()) == -32700
for method in "didOpen", "didChange", "didClose":
    client.notify(f"textDocument/{method}", textDocument=7, contentChanges="none")
client.notify("textDocument/didOpen", textDocument={"uri": "untitled:1", "text": "", "version": 1})

# A message may come a byte at a time, with more headers.
for byte in b'content-length: 21\r\nContent-Type: x\r\n\r\n{"id":0,"method":"x"}':
    client.write(bytes([byte]))
assert error(client.answer(0)) == -32601

client.open("box.c", box + "/* \0 */")
assert codes(client.settled("box.c")) == FOUND
assert error(client.request("textDocument/codeAction", textDocument={"uri": uri("box.c")}, range=1)) == -32602

# During a check that would never end, requests are answered, and the next edit drops it.
client.change("box.c", endless)
worker = busy_worker(client)
waiting = client.ask_actions("box.c")
client.notify("$/cancelRequest", id=waiting)
assert error(client.answer(waiting)) == -32800
client.change("box.c", box)
assert codes(client.settled("box.c")) == FOUND
assert not Path(f"/proc/{worker}").exists()

# A worker's crash costs one check of one file.
client.change("box.c", endless)
worker = busy_worker(client)
os.kill(worker, signal.SIGKILL)
os.kill(busy_worker(client, other_than=worker), signal.SIGKILL)  # The plain parse that is tried next.
assert codes(client.settled("box.c")) == [*FOUND, (None, 0)]
client.change("box.c", box)
assert codes(client.settled("box.c")) == FOUND
client.stop()

# A client that just goes away ends the server and its workers.
client = Client().start()
client.open("box.c", endless)
worker = busy_worker(client)
client.server.stdin.close()
assert client.server.wait() == 1
assert not Path(f"/proc/{worker}").exists()
