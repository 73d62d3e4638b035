import asyncio
import json
import os
import subprocess
import sys

from mcp import Client, StdioServerParameters

from readspan import Documents
from readspan.integrations.assistants import build_server


def test_the_sdk_s_client_asks_the_documents_and_lists_them(tmp_path):
    (tmp_path / "bridge.md").write_text("# Forth\n\nThe bridge, west of Edinburgh, opened in 1890.")
    (tmp_path / "scan.png").write_bytes(b"\x89PNG")
    arguments = ["-m", "readspan", "mcp", str(tmp_path)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    questions = "When did the bridge open?", "Who won the World Cup?", " "

    async def talk():
        async with Client(server) as client:
            replies = [await client.call_tool("ask", {"question": each}) for each in questions]
            return await client.list_tools(), await client.call_tool("list_files"), *replies

    listed, files, found, none, empty = asyncio.run(talk())
    taken = {tool.name: set(tool.input_schema["properties"]) for tool in listed.tools}
    filters = {"since", "until", "only"}
    assert taken == {
        "ask": {"question", "candidates", *filters},
        "ask_each": {"question", *filters},
        "search": {"words", "skip", *filters},
        "read": {"id", "passages"},
        "list_files": {"skip"},
    }
    assert files.structured_content["files"] == [str(tmp_path / "bridge.md")]
    assert "a picture" in files.structured_content["problems"][str(tmp_path / "scan.png")]
    reply = found.structured_content
    assert (reply["answer"], reply["title"], len(reply["candidates"])) == ("1890", "Forth", 3)
    assert reply["evidence"].endswith("opened in 1890.")
    assert (none.structured_content["answer"], none.structured_content["file"]) == ("", None)
    assert none.structured_content["candidates"][0]["file"] == reply["file"]
    assert "1 file was not read" in none.structured_content["notes"][0]
    assert empty.is_error
    assert "The question is empty." in empty.content[0].text


def test_a_mistyped_path_is_refused_at_once(refusal):
    assert "No such file" in refusal("mcp", "no-such-folder")


def test_a_search_is_filtered_and_only_its_ids_lead_to_text(tmp_path, reader):
    paragraphs = [f"# Item {n}\n\n" + f"Item {n} was agreed by all of us. " * 9 for n in range(5)]
    paragraphs[2] += "The fee is £40."
    (tmp_path / "minutes 2024-03-05.md").write_text("\n\n".join(paragraphs), "utf-8")
    (tmp_path / "minutes 2021-01-12.md").write_text("The fee is £25.", "utf-8")
    (tmp_path / "note.md").write_text("A fee is due.")

    async def talk():
        async with Client(build_server(lambda _: Documents(tmp_path, reader))) as client:
            found = await client.call_tool("search", {"words": "fee", "since": "2024"})
            (place,) = found.structured_content["places"]
            assert (place["sentence"], place["date"]) == ("The fee is £40.", "2024-03-05")
            assert found.structured_content["notes"] == ["1 undated file was left out."]
            text = (await client.call_tool("read", {"id": place["id"]})).structured_content["text"]
            assert text.split() == " ".join(paragraphs[1:4]).replace("#", "").split()
            assert (await client.call_tool("read", {"id": place["file"]})).is_error
            each = await client.call_tool("ask_each", {"question": "How much is the fee?"})
            assert [a["answer"] for a in each.structured_content["answers"]][:2] == ["£25", "£40"]

    asyncio.run(talk())


ENDLESS = """
import itertools, time
from concurrent.futures import ThreadPoolExecutor
from readspan.integrations.assistants import serve_on_stdio

def index(progress):
    ThreadPoolExecutor().submit(time.sleep, 600)  # A file in hand.
    for done in itertools.count(1):
        progress(done, 10**6)
        time.sleep(0.05)

serve_on_stdio(index)
"""


def test_while_it_indexes_it_answers_pings_reports_progress_obeys_a_cancel_and_ends():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", ENDLESS], text=True, **pipes) as server:

        def send(method, params=None, **more):
            message = {"jsonrpc": "2.0", "method": method, "params": params or {}, **more}
            print(json.dumps(message), file=server.stdin, flush=True)

        heard = map(json.loads, server.stdout)
        try:
            client = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
            send("initialize", {"protocolVersion": "2025-06-18", **client}, id=1)
            assert next(heard)["id"] == 1
            send("notifications/initialized")
            call = {"name": "ask", "arguments": {"question": "Why?"}}
            send("tools/call", {**call, "_meta": {"progressToken": "p"}}, id=2)
            first, second = (next(heard)["params"]["progress"] for _ in range(2))
            assert first < second
            send("notifications/cancelled", {"requestId": 2})
            send("ping", id=3)
            assert next(each for each in heard if each.get("id") == 3)["result"] == {}
            server.stdin.close()
            assert (server.wait(60), server.stderr.read()) == (0, "")
        finally:
            server.kill()
