import asyncio
import json
import select
import signal
import threading
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest
from huggingface_hub import InferenceClient

from readspan import Documents, pipeline
from readspan.parallel.turns import checkpoint
from readspan.server.scheduling import Scheduler

QUESTION = "When did the bridge open?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."
ASKED = {"question": QUESTION, "context": BRIDGE}
FILE = {"name": "a.pdf", "content": ""}
SLOW = {"question": QUESTION, "context": "Bees make honey. " * 15_000 + BRIDGE}


def send(url, route, body=None, headers=()):
    connection = HTTPConnection(url.removeprefix("http://"))
    data = json.dumps(body) if isinstance(body, dict | list) else body
    connection.request("GET" if body is None else "POST", route, data, dict(headers))
    return connection


def receive(connection):
    with connection.getresponse() as response:
        reply = response.status, json.load(response)
    connection.close()
    return reply


def call(*arguments, **options):
    return receive(send(*arguments, **options))


def test_hugging_face_s_client_gets_the_pipeline_s_answers(url):
    client, ask = InferenceClient(model=url), pipeline()
    assert dict(client.question_answering(**ASKED)) == ask(ASKED)
    options = {"top_k": 3, "handle_impossible_answer": True, "max_answer_len": 2}
    assert list(map(dict, client.question_answering(**ASKED, **options))) == ask(ASKED, **options)


def test_native_routes_give_the_reader_s_answers_to_many_clients_at_once(url, reader):
    asked = [{**ASKED, "context": BRIDGE.replace("90", str(year))} for year in range(10, 50)]
    with ThreadPoolExecutor(16) as pool:
        replies = [reply for _, reply in pool.map(lambda body: call(url, "/answer", body), asked)]
    answers = [reader.answer(**body) for body in asked]
    assert [(r["answer"], r["score"]) for r in replies] == [(a.text, a.score) for a in answers]
    assert call(url, "/answer/many", asked) == (200, replies)


def test_the_served_folder_answers_with_its_file_and_sentence(url):
    _, reply = call(url, "/documents/answer", {"question": QUESTION, "top_k": 2})
    assert reply["sentence"][slice(*reply["highlight"])] == reply["answer"] == "1890"
    assert reply["file"].endswith("bridge.txt")
    assert len(reply["candidates"]) == 2


def test_a_search_and_each_file_s_answer_count_the_files_not_read(url):
    _, found = call(url, "/documents/search", {"words": "Edinbrugh"})
    ((start, end),) = found["places"][0]["highlights"]
    assert found["places"][0]["sentence"][start:end] == "Edinburgh"
    assert (found["total"], found["unread"], len(found["respelled"])) == (1, 1, 1)
    _, each = call(url, "/documents/each", {"question": QUESTION})
    assert ([answer["answer"] for answer in each["answers"]], each["unread"]) == (["1890"], 1)
    _, dated = call(url, "/documents/answer", {"question": QUESTION, "since": "2020"})
    assert (dated["answer"], dated["undated"]) == ("", 1)


def test_a_file_that_another_process_indexed_is_named_as_the_user_names_it(
    serving, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/bees.txt").write_text("Bees make honey.")
    with serving("--documents", "docs") as server:
        call(server.url, "/documents/files", {})
        (tmp_path / "docs/bridge.txt").write_text(BRIDGE)
        Documents("docs").close()
        _, reply = call(server.url, "/documents/answer", {"question": QUESTION})
    assert reply["file"] == "docs/bridge.txt"


def test_health_and_the_openapi_description(url):
    assert call(url, "/health")[1]["status"] == "ok"
    routes = {"/", "/answer", "/answer/many", "/documents/answer", "/health"}
    routes |= {"/documents/files", "/files/answer"}
    routes |= {f"/{of}/{route}" for of in ("documents", "files") for route in ("each", "search")}
    assert set(call(url, "/openapi.json")[1]["paths"]) == routes


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("/", "{", "not valid JSON"),
        ("/", b"\xff\xfe\xfd", "body"),
        ("/", "[" * 100_000, "body"),
        ("/", "", "body"),
        ("/", {"inputs": "text"}, "inputs"),
        ("/", {"inputs": ASKED, "parameters": {"top_k": 0}}, "top_k"),
        ("/", {"inputs": ASKED, "parameters": {"top_k": float("nan")}}, "top_k"),
        ("/", {"inputs": ASKED, "parameters": {"doc_stride": 10**30}}, "doc_stride"),
        ("/answer", {**ASKED, "question": " "}, "question is empty"),
        ("/answer", {**ASKED, "context": 7}, "context"),
        ("/answer", {**ASKED, "\ud800": 1}, ""),
        ("/answer/many", [ASKED, {**ASKED, "question": "x" * 1001}], "Item 1: The question"),
        ("/answer/many", [ASKED] * 1001, "1000"),
        ("/documents/answer", {"question": QUESTION, "path": "other"}, "path"),
        ("/documents/view", {"id": __file__}, "no longer there"),
        ("/files/answer", {"question": QUESTION, "files": [FILE] * 205}, "Send at most 200 files"),
        ("/files/view", {"file": FILE}, "empty"),
        ("/documents/search", {"words": "bridge", "since": "soon"}, "soon"),
        ("/elsewhere", ASKED, "Not Found"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_input_is_a_4xx_that_names_the_cause(url, route, body, cause):
    status, reply = call(url, route, body)
    assert 400 <= status < 500
    assert cause in reply["error"]


def test_half_an_emoji_in_a_context_is_answered(url):
    assert call(url, "/answer", {**ASKED, "context": f"\ud83d {BRIDGE}"})[1]["answer"] == "1890"


def test_a_large_body_is_refused_whether_or_not_its_length_is_stated(url):
    assert call(url, "/answer", b"", {"Content-Length": "10000001"})[0] == 413
    assert call(url, "/answer", iter([b" " * 10**6] * 11))[0] == 413


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:80", 200), ("example.org", 403), ("127.0.0.1.example.org", 403)],
)
def test_on_loopback_only_loopback_hosts_are_served(url, host, status):
    assert call(url, "/documents/answer", {"question": QUESTION}, {"Host": host})[0] == status


def test_a_token_guards_every_route_that_reads(serving):
    with serving("--token", "sesame") as server:
        for route in (
            "/",
            "/answer",
            "/answer/many",
            "/documents/answer",
            "/documents/files",
            "/documents/view",
            "/documents/search",
            "/files/answer",
            "/files/view",
        ):
            for header in ("", "Bearer sesamé", "Basic sesame"):
                assert call(server.url, route, ASKED, {"Authorization": header})[0] == 401
        assert InferenceClient(server.url, token="sesame").question_answering(**ASKED).answer
        allowed = {"Authorization": "Bearer sesame"}
        assert call(server.url, "/documents/answer", {"question": "Who?"}, allowed)[0] == 404


def test_listening_beyond_loopback_without_a_token_warns(serving):
    with serving("--host", "0.0.0.0") as server:
        assert "Set --token" in server.notes[0]


def test_a_full_queue_gives_503_while_health_still_answers(serving):
    with serving() as server:
        waiting = [send(server.url, "/answer/many", [SLOW] * 30) for _ in range(3)]
        waiting += [send(server.url, "/answer", SLOW) for _ in range(130)]
        assert call(server.url, "/health")[0] == 200
        # Bodies arrive side by side, and one that is refused frees its room. So fill what is left.
        late = {}
        while not (answered := select.select(list(late), [], [], 0.1)[0]):
            connection = send(server.url, "/answer", SLOW)
            late[connection.sock] = connection
        assert receive(late[answered[0]])[0] == 503
        for connection in (*waiting, *late.values()):
            connection.close()


def test_sigterm_finishes_the_requests_in_hand(serving):
    with serving() as server:
        call(server.url, "/health")
        in_hand = send(server.url, "/answer/many", [SLOW] * 3)
        call(server.url, "/health")
        time.sleep(0.1)
        server.terminate()
        status, replies = receive(in_hand)
        assert (status, len(replies), server.wait()) == (200, 3, 0)


def test_a_port_in_use_gives_one_line(refusal, url):
    assert "Cannot listen" in refusal("serve", "--port", url.rpartition(":")[2])


def stalled_upload(url, sent):
    connection = HTTPConnection(url.removeprefix("http://"))
    connection.request("POST", "/answer", b" " * sent, {"Content-Length": "10000000"})
    return connection


def test_stalled_uploads_block_no_small_request_and_are_dropped(serving):
    with serving() as server:
        stalled = [stalled_upload(server.url, 9_999_999) for _ in range(5)]
        assert call(server.url, "/answer", ASKED)[0] == 200
        # The last upload is turned away as one too many if it ends while the small one is in hand.
        statuses = sorted(receive(connection)[0] for connection in stalled)
        assert statuses in ([408] * 5, [408] * 4 + [503])
        last = stalled_upload(server.url, 10)
        call(server.url, "/health")
        server.terminate()
        assert receive(last) == (503, {"error": "The server is stopping."})
        assert server.wait() == 0


def test_a_short_request_passes_long_ones_and_ctrl_c_does_not_wait_for_them(serving):
    with serving() as server:
        long = [send(server.url, "/answer/many", [SLOW] * 30) for _ in range(5)]
        assert call(server.url, "/answer", ASKED)[1]["answer"] == "1890"
        assert not select.select([connection.sock for connection in long], [], [], 0)[0]
        server.send_signal(signal.SIGINT)
        assert [receive(connection)[0] for connection in long] == [503] * 5
        assert server.wait() == 0


def test_work_stops_when_its_client_has_left():
    stopped = threading.Event()

    def endless():
        try:
            while True:
                checkpoint()
        finally:
            stopped.set()

    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(Scheduler(1).run(endless), 0.2))
    assert stopped.wait(60)


def test_sent_files_are_answered_and_leave_nothing_behind(serving, tmp_path, monkeypatch):
    for variable in ("XDG_CACHE_HOME", "TMPDIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    texts = [("../a.html", f"<p>{BRIDGE}"), ("../a.html", "Bees fly."), ("b.zip", "x")]
    files = [{"name": name, "content": b64encode(text.encode()).decode()} for name, text in texts]
    with serving() as server:
        _, reply = call(server.url, "/files/answer", {"question": QUESTION, "files": files})
    assert reply["passage"][slice(*reply["passage_highlight"])] == reply["answer"] == "1890"
    assert (reply["files"], list(reply["problems"])) == (["../a.html", "../a.html (2)"], ["b.zip"])
    assert list(tmp_path.iterdir()) == []


def test_requests_that_wait_for_indexing_hold_up_no_other_even_when_their_clients_leave():
    indexed = threading.Event()

    async def meanwhile():
        scheduler = Scheduler(128)
        waiting = []
        for number in range(40):
            waiting.append(asyncio.ensure_future(scheduler.run_on(indexed.wait, str)))
            await asyncio.sleep(0.002)
            if number % 2:
                waiting.pop(0).cancel()
        try:
            assert await asyncio.wait_for(scheduler.run(lambda: "tiny"), 60) == "tiny"
        finally:
            indexed.set()
        assert await asyncio.gather(*waiting) == ["True"] * 20

    asyncio.run(meanwhile())


def test_a_tiny_question_is_answered_while_a_large_new_file_is_indexed(serving, tmp_path):
    (tmp_path / "bees.txt").write_text("Bees make honey.")
    with serving("--documents", tmp_path) as server:
        call(server.url, "/documents/files", {})
        (tmp_path / "large.html").write_text("<p>Bees make honey." * 30_000 + f"<p>{BRIDGE}")
        time.sleep(5)  # Until the server looks for changes again.
        waiting = [send(server.url, "/documents/answer", {"question": QUESTION}) for _ in range(8)]
        assert call(server.url, "/answer", ASKED)[1]["answer"] == "1890"
        assert not select.select([connection.sock for connection in waiting], [], [], 0)[0]
        assert {receive(connection)[1]["answer"] for connection in waiting} == {"1890"}
