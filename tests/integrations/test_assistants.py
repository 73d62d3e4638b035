import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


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
    assert taken == {"ask": {"question", "candidates"}, "list_files": {"skip"}}
    assert files.structured_content["files"] == [str(tmp_path / "bridge.md")]
    assert "a picture" in files.structured_content["problems"][str(tmp_path / "scan.png")]
    reply = found.structured_content
    assert (reply["answer"], reply["title"], len(reply["candidates"])) == ("1890", "Forth", 3)
    assert reply["evidence"].endswith("opened in 1890.")
    assert (none.structured_content["answer"], none.structured_content["file"]) == ("", None)
    assert none.structured_content["candidates"][0]["file"] == reply["file"]
    assert empty.is_error
    assert "The question is empty." in empty.content[0].text


def test_a_mistyped_path_is_refused_at_once(refusal):
    assert "No such file" in refusal("mcp", "no-such-folder")
