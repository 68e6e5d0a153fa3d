# Positions for text that is not ASCII, and URIs with odd characters and symlinks.
# RUN: mkdir 'real é #1' && cp %S/../report/Inputs/box/* real* && ln -s real* 'link ü'
# RUN: PYTHONPATH=%S/Inputs %python %s %tt %sys_flags
import json
from pathlib import Path

from client import Client, span, uri

BOX = "link ü/box.c"
text = Path(BOX).read_text().replace("    free(", "/*😀é*/ free(").replace("\n", "\r\n")

for encodings, chosen, column in ([], "utf-16", 8), (["utf-16", "utf-8"], "utf-8", 11):
    client = Client().start("link ü", capabilities={"general": {"positionEncodings": encodings}})
    assert client.capabilities["positionEncoding"] == chosen
    client.open(BOX, text)
    assert [span(each) for each in client.settled(BOX)] == [(11, column, 11, column + 4)]
    assert set(client.diagnostics) == {uri(BOX), uri("link ü/touch.c")}

    # A change to a range is read in the same units.
    place = {"start": {"line": 11, "character": column}, "end": {"line": 11, "character": column + 4}}
    client.change(BOX, "Py_DECREF", range=place)
    assert [span(each) for each in client.settled(BOX)] == [(11, column, 11, column + 9)]

    # Lone surrogates are one unit or three bytes each, escaped or not. Any other stray byte is one of either.
    odd = text.replace("😀é", "\udc00\ud800😀\\ud800")
    width = column + (7 if chosen == "utf-16" else 10)
    client.change(BOX, odd)
    assert [span(each)[1] for each in client.settled(BOX)] == [width]
    params = {"textDocument": {"uri": uri(BOX), "version": 99}, "contentChanges": [{"text": odd}]}
    raw = json.dumps({"method": "textDocument/didChange", "params": params}, ensure_ascii=False)
    client.send(raw.encode(errors="surrogatepass").replace(b"ud800", b"ud800\xe9"))
    assert [span(each)[1] for each in client.settled(BOX)] == [width + 1]
    client.stop()

# Without a workspace, the project is that of the file that is opened.
client = Client().start(None)
client.open("real é #1/touch.c")
assert len(client.settled("real é #1/touch.c")) == 1
client.stop()
