import json
import re
import subprocess
import sys

import pytest

from readspan.cli.ask import ask
from readspan.reading.windowed import WindowedFinder

QUESTION = "When did the bridge open?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."


def test_ask_prints_the_answer_and_its_score(cli):
    done = cli("ask", QUESTION, "--text", BRIDGE)
    assert re.fullmatch(r"1890  \(score [01]\.\d\d\)\n", done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert cli("ask", QUESTION, stdin=BRIDGE.encode()).stdout == done.stdout


def test_no_answer_shows_the_best_guess_as_a_guess(cli):
    done = cli("ask", QUESTION, "--text", BRIDGE, "--min-score", 1)
    assert re.fullmatch(r"No answer  \(score .*\)\nBest guess: 1890  \(score .*\)\n", done.stdout)
    assert done.returncode == 0
    assert cli("ask", QUESTION, "--text", "").stdout == "No answer  (score 1.00)\n"


def test_json_for_a_file_has_offsets_into_its_text(cli, tmp_path):
    text, path = f"Zoë’s notes 👍.\r\n{BRIDGE}\r\nIt is red.", tmp_path / "notes.txt"
    path.write_bytes(text.encode("utf-16"))
    reply = json.loads(cli("ask", QUESTION, path, "--json", "--top-k", 2).stdout)
    assert text[reply["start"] : reply["end"]] == reply["answer"] == "1890"
    assert (reply["file"], reply["page"], reply["sentence"]) == (str(path), None, BRIDGE)
    assert len(reply["candidates"]) == 2
    assert reply["candidates"][0] == reply["best_guess"]


def test_escape_codes_in_a_text_do_not_reach_the_terminal(cli):
    shown = cli("ask", "What?", "--text", "\x1b", "--min-score", 0).stdout
    assert shown.startswith("\ufffd  (score")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["", "--text", BRIDGE], "question is empty"),
        (["x" * 1001, "--text", BRIDGE], "limit is 1,000"),
        ([QUESTION, "absent.txt"], "absent.txt: No such file"),
        ([QUESTION, "a.txt", "--text", BRIDGE], "not both"),
        ([QUESTION, "--text", BRIDGE, "--model", "fsat"], "no model folder fsat"),
        ([QUESTION, "--text", BRIDGE, "--top-k", 0], "--top-k"),
        ([QUESTION, "--txet", BRIDGE], "--txet"),
        ([], "QUESTION"),
    ],
)
def test_bad_input_gives_one_line(refusal, arguments, cause):
    assert cause in refusal("ask", *arguments)


def test_a_folder_s_answer_shows_its_file_and_sentence_and_bad_files_are_named(cli, tmp_path):
    (tmp_path / "bridge.md").write_text(f"# Notes\n{BRIDGE}")
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.4")
    done = cli("ask", QUESTION, ".", cwd=tmp_path)
    assert done.stdout.splitlines()[1] == f"bridge.md > Notes: {BRIDGE.replace('1890', '[1890]')}"
    assert (done.returncode, done.stderr) == (0, "cut.pdf: damaged: not a whole PDF.\n")


def test_nothing_to_read_is_an_error_unless_the_file_is_only_empty(cli, refusal, tmp_path):
    assert "no documents" in refusal("ask", QUESTION, tmp_path)
    (tmp_path / "a.odt").write_text(BRIDGE)
    assert "a.odt: unsupported" in refusal("ask", QUESTION, tmp_path / "a.odt")
    (tmp_path / "b.txt").touch()
    assert cli("ask", QUESTION, tmp_path / "b.txt").stdout == "No answer  (score 1.00)\n"


def test_a_context_over_the_limit_is_refused(refusal):
    assert "over the limit" in refusal("ask", QUESTION, stdin=b"x" * 40_000_005)
    assert "limit is 10,000,000" in refusal("ask", QUESTION, stdin=b"x" * 10_000_001)


def without_training_packages(*arguments):
    program = (
        "import sys; sys.modules.update(torch=None, onnx=None, tensorboard=None); "
        "from readspan.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_answering_needs_no_torch_and_training_names_its_extra():
    assert without_training_packages("ask", QUESTION, "--text", BRIDGE).stdout.startswith("1890")
    done = without_training_packages("train", "compact", "--train", "a.json", "--out", "b")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "train extra" in done.stderr


@pytest.mark.parametrize("is_file", [False, True])
def test_top_k_reads_the_text_once(tmp_path, monkeypatch, is_file):
    calls, find = [], WindowedFinder.find
    monkeypatch.setattr(WindowedFinder, "find", lambda *given: calls.append(1) or find(*given))
    (tmp_path / "a.txt").write_text(BRIDGE)
    ask(QUESTION, **({"paths": [tmp_path]} if is_file else {"text": BRIDGE}), top_k=3)
    assert len(calls) == 1
