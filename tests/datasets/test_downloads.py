import hashlib
import io
import json
import os
import threading
import zipfile
from contextlib import nullcontext
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from readspan import ReadspanError
from readspan.datasets import public as downloads
from readspan.datasets.loading import read_examples
from readspan.datasets.public import DEV_TITLES, GLOVE, Downloads
from readspan.text.glove import read_table


def squad(*titles):
    qas = [[{"id": title, "question": "Who?", "answers": []}] for title in titles]
    data = [
        {"title": title, "paragraphs": [{"context": title, "qas": asked}]}
        for title, asked in zip(titles, qas, strict=True)
    ]
    return json.dumps({"version": "v2.0", "data": data}).encode()


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("glove.840B.300d.txt", text)
    return file.getvalue()


FILES = {
    "train-v2.0.json": squad("Bees"),
    "dev-v2.0.json": squad("Normans", "Oxygen", "Warsaw"),
    "glove.840B.300d.zip": zipped("the 1 2\nParis 3 4\n"),
}
TRAIN, DEV = (
    replace(source, sha256=hashlib.sha256(FILES[source.name]).hexdigest())
    for source in (downloads.TRAIN, downloads.DEV)
)


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body, fault = FILES[self.path[1:]], self.server.fault
        self.send_response(404 if fault == "missing" else 200)
        if fault != "cut without a length":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        body = body.replace(b"Paris", b"Parxs").replace(b"Bees", b"Bxes") if fault else body
        self.wfile.write(body[:-30] if fault.startswith("cut") else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.asked, server.fault = [], ""
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("READSPAN_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "DEV", DEV)
        yield server
        server.shutdown()


@pytest.fixture
def shown():
    return []


@pytest.fixture
def cache(tmp_path, shown):
    return Downloads(lambda _: nullcontext(lambda *progress: shown.append(progress)), tmp_path)


def test_each_file_is_fetched_once_with_progress(mirror, cache, shown):
    for _ in range(2):
        assert cache.fetch(TRAIN).read_bytes() == FILES[TRAIN.name]
        assert read_table(cache.fetch(GLOVE), []).words == ["the", "Paris"]
    assert mirror.asked == ["/train-v2.0.json", "/glove.840B.300d.zip"]
    assert shown[-1] == (len(FILES[GLOVE.name]),) * 2


def test_the_official_dev_set_is_halved_by_title(mirror, cache):
    halves = [[example.id for example in read_examples(path)] for path in cache.fetch_halves()]
    assert halves == [["Normans", "Warsaw"], ["Oxygen"]]


def test_the_dev_titles_are_those_that_the_report_scored_on(shared):
    assert {e.article for e in read_examples(shared / "squad2-dev.json.gz")} == DEV_TITLES


@pytest.mark.parametrize("source", [TRAIN, GLOVE], ids=["json", "zip"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "cut"),
        ("cut without a length", "checksum"),
        ("changed", "checksum"),
        ("missing", "404"),
    ],
)
def test_a_failed_download_leaves_nothing(mirror, cache, tmp_path, source, fault, cause):
    mirror.fault = fault
    with pytest.raises(ReadspanError, match=f"{cause}.* Fetch it another way"):
        cache.fetch(source)
    assert not list(tmp_path.iterdir())


def test_a_file_placed_by_hand_is_used_only_if_it_is_whole(mirror, cache, tmp_path):
    (tmp_path / TRAIN.name).write_bytes(FILES[TRAIN.name])
    (tmp_path / DEV.name).write_bytes(FILES[DEV.name][:-9])
    (tmp_path / GLOVE.name).write_bytes(FILES[GLOVE.name][:-9])
    assert [cache.fetch(s).read_bytes() for s in (TRAIN, DEV)] == [
        FILES[TRAIN.name],
        FILES[DEV.name],
    ]
    assert mirror.asked == ["/dev-v2.0.json"]
    with pytest.raises(ReadspanError, match="not a whole zip file"):
        cache.fetch(GLOVE)


@pytest.mark.parametrize("command", [("data", "download"), ("reproduce", "--quick")])
def test_offline_a_command_says_what_to_fetch_and_where_to_put_it(
    mirror, refusal, tmp_path, command
):
    mirror.shutdown()
    mirror.server_close()
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    message = refusal(*command, "--out", tmp_path / "readspan/data", env=environment)
    assert f"{os.environ['READSPAN_MIRROR']}train-v2.0.json" in message
    assert f"save it as {tmp_path / 'readspan/data/train-v2.0.json'}" in message
