"""A small LSP client that edits one file in a language server."""

import json
import subprocess
import sys
from pathlib import Path


class Editor:
    def __init__(self, server, path, encoding="utf-16"):
        self.process = subprocess.Popen(
            [server, "--log=error", "--background-index=false"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=sys.stderr,
        )
        self.document = {"uri": Path(path).resolve().as_uri()}
        self.version = 0
        self.requests = 0
        capabilities = {
            "publishDiagnostics": {"relatedInformation": True},
            "codeAction": {"codeActionLiteralSupport": {}},
        }
        self.request(
            "initialize",
            rootUri=Path.cwd().as_uri(),
            capabilities={
                "textDocument": capabilities,
                "general": {"positionEncodings": [encoding]},
            },
        )

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self, is_wanted):
        while True:
            header = self.process.stdout.readline()
            assert header, "the server has ended"
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(int(header.split(b":")[1])))
            if is_wanted(message):
                return message

    def request(self, method, **params):
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        return self.receive(lambda message: message.get("id") == self.requests)["result"]

    def change(self, text):
        self.version += 1
        document = {**self.document, "version": self.version}
        if self.version == 1:
            params = {"textDocument": {**document, "languageId": "cuda", "text": text}}
            self.send(method="textDocument/didOpen", params=params)
        else:
            params = {
                "textDocument": document,
                "contentChanges": [{"text": text}],
                "wantDiagnostics": True,
            }
            self.send(method="textDocument/didChange", params=params)

    def published(self):
        """The next diagnostics for the latest text, and whether ours are yet to join them."""
        reply = self.receive(lambda m: m.get("params", {}).get("version") == self.version)
        return reply["params"]["diagnostics"], "streamtidyPending" in reply["params"]

    def type(self, text):
        """Replaces the text, and returns all of its diagnostics."""
        self.change(text)
        is_pending = True
        while is_pending:
            diagnostics, is_pending = self.published()
        return diagnostics

    def quick_fixes(self, diagnostic):
        """The edits of each fix."""
        actions = self.request(
            "textDocument/codeAction",
            textDocument=self.document,
            range=diagnostic["range"],
            context={"diagnostics": [diagnostic]},
        )
        return [
            a["edit"]["changes"][self.document["uri"]]
            for a in actions
            if a.get("kind") == "quickfix"
        ]

    def close(self):
        self.request("shutdown")
        self.send(method="exit")
        assert self.process.wait() == 0
