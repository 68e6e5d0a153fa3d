"""A scripted editor for the language server's tests. The command and the compiler flags are the arguments."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

COMMAND, *FLAGS = sys.argv[1:]
PUBLISH = "textDocument/publishDiagnostics"
LITERALS = {
    "textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}
}
signal.alarm(600)  # A server that never answers fails the test and does not hang it.


def uri(path):
    return Path(path).absolute().as_uri()


def span(item):
    start, end = item["range"]["start"], item["range"]["end"]
    return start["line"], start["character"], end["line"], end["character"]


def codes(diagnostics):
    return [(each.get("code"), span(each)[0]) for each in diagnostics]


def apply(text, edits):
    """Applies edits whose columns count UTF-16 code units."""
    lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]
    data = b"".join(lines)

    def offset(line, column):
        return sum(map(len, lines[:line])) + 2 * column

    limit = len(data)
    for edit in reversed(sorted(edits, key=span)):  # noqa: C413
        begin, end = offset(*span(edit)[:2]), offset(*span(edit)[2:])
        assert end <= limit, f"edits overlap: {edits}"
        data, limit = data[:begin] + edit["newText"].encode("utf-16-le") + data[end:], begin
    return data.decode("utf-16-le")


class Client:
    def __init__(self, *arguments):
        self.server = subprocess.Popen([COMMAND, "--lsp", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.count = 0
        self.seen = []
        self.texts = {}
        self.diagnostics = {}

    def write(self, data):
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def send(self, message):
        body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def receive(self, wanted=lambda message: True):
        while True:
            name, length = self.server.stdout.readline().split()
            assert (name, self.server.stdout.readline()) == (b"Content-Length:", b"\r\n")
            message = json.loads(self.server.stdout.read(int(length)))
            self.seen.append(message)
            if message.get("method") == PUBLISH:
                self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
            if wanted(message):
                return message

    def sent(self, method):
        return [message["params"] for message in self.seen if message.get("method") == method]

    def notify(self, method, **params):
        self.send({"method": method, "params": params})

    def ask(self, method, **params):
        self.count += 1
        self.send({"id": self.count, "method": method, "params": params})
        return self.count

    def answer(self, number):
        return self.receive(lambda message: message.get("id") == number)

    def request(self, method, **params):
        return self.answer(self.ask(method, **params))

    def start(self, root=".", **params):
        params = {
            "rootUri": root and uri(root),
            "capabilities": LITERALS,
            "initializationOptions": {"flags": FLAGS},
            **params,
        }
        self.capabilities = self.request("initialize", **params)["result"]["capabilities"]
        self.notify("initialized")
        return self

    def open(self, path, text=None):
        self.texts[uri(path)] = text = Path(path).read_bytes().decode() if text is None else text
        self.notify(
            "textDocument/didOpen", textDocument={"uri": uri(path), "languageId": "c", "version": 0, "text": text}
        )

    def change(self, path, text, **place):
        self.count += 1
        self.texts[uri(path)] = text
        document = {"uri": uri(path), "version": self.count}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text, **place}])

    def ask_actions(self, path, line=0, **context):
        position = {"line": line, "character": 0}
        return self.ask(
            "textDocument/codeAction",
            textDocument={"uri": uri(path)},
            range={"start": position, "end": position},
            context={"diagnostics": [], **context},
        )

    def actions(self, path, line=0, **context):
        return self.answer(self.ask_actions(path, line, **context))["result"]

    def settled(self, path):
        """The diagnostics of an open file after the pending check, for which a request for actions waits."""
        self.actions(path)
        return self.diagnostics[uri(path)]

    def take(self, action):
        """Applies an action as an editor does, opening the files that it touches."""
        for target, edits in action["edit"]["changes"].items():
            path = unquote(target.removeprefix("file://"))
            if target not in self.texts:
                self.open(path)
            self.change(path, apply(self.texts[target], edits))

    def stop(self):
        assert self.request("shutdown")["result"] is None
        self.notify("exit")
        assert self.server.wait() == 0
