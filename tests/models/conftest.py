import hashlib
import os
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from readspan.models.manifest import Model, Pretrained
from readspan.models.storing import store_model

REVISION = "a" * 40
FILES = "config.json", "tokenizer.json", "model.safetensors"


class _Hub(BaseHTTPRequestHandler):
    """Serves /OWNER/NAME/resolve/REVISION/FILE from `server.files`, as Hugging Face does."""

    def do_HEAD(self):
        _, owner, name, *_, file = self.path.split("/")
        data = self.server.files.get((f"{owner}/{name}", file))
        self.server.requests.append((self.command, name, file))
        is_busy = self.server.busy and self.server.busy[0][0] == self.command
        self.send_response(self.server.busy.pop(0)[1] if is_busy else 404 if data is None else 200)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", hashlib.sha256(data or b"").hexdigest())
        self.send_header("Content-Length", len(data or b""))
        self.end_headers()
        return data or b""

    def do_GET(self):
        data = self.do_HEAD()
        self.wfile.write(b"" if self.server.is_cutting and len(data) > 9999 else data)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def tiny_best(tiny_transformer, tmp_path_factory):
    """The folder of a cascade like `best` but on tiny transformers, and those models' files."""
    folder, files, named = tmp_path_factory.mktemp("tiny-best"), {}, {}
    for role, kind, head, settings in (
        ("reader", "Roberta", "ForQuestionAnswering", {}),
        ("reranker", "Bert", "ForSequenceClassification", {"num_labels": 1}),
    ):
        saved = tiny_transformer(kind, folder / role, head, max_position_embeddings=514, **settings)
        own = {file: (saved / file).read_bytes() for file in FILES}
        files |= {(f"tiny/{role}", file): data for file, data in own.items()}
        sums = {file: hashlib.sha256(data).hexdigest() for file, data in own.items()}
        named[role] = Pretrained(f"tiny/{role}", REVISION, files=sums)
    best = Model.open("best")
    cascade = replace(best.cascade, **named, adapter=None, training=[])
    return store_model(replace(best, cascade=cascade), folder / "model").folder, files


@pytest.fixture
def hub(tiny_best, tmp_path):
    """A server with those files. Its `environment` is that of a new user who can reach only it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hub) as server:
        server.files, server.requests, server.is_cutting = dict(tiny_best[1]), [], False
        server.busy = []  # The methods that are next refused, each with its status.
        server.environment = {k: os.environ[k] for k in ("PATH", "PYTHONPATH") if k in os.environ}
        server.environment |= {
            "HOME": str(tmp_path / "home"),
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
