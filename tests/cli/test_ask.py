import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from readspan import Answer
from readspan.cli.ask import ask
from readspan.cli.places import show_answer
from readspan.cli.search import search
from readspan.reading.windowed import WindowedFinder

LEASES = Path(__file__).parents[2] / "examples/leases"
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
    (tmp_path / "a.epub").write_text(BRIDGE)
    assert "a.epub: unsupported" in refusal("ask", QUESTION, tmp_path / "a.epub")
    (tmp_path / "b.txt").touch()
    assert cli("ask", QUESTION, tmp_path / "b.txt").stdout.startswith("No answer  (score 1.00)\n")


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
    calls, show = [], WindowedFinder._shown
    monkeypatch.setattr(WindowedFinder, "_shown", lambda *a: calls.append(1) or show(*a))
    (tmp_path / "a.txt").write_text(BRIDGE)
    ask(QUESTION, **({"paths": [tmp_path]} if is_file else {"text": BRIDGE}), top_k=3)
    assert len(calls) == 1


def test_each_file_gives_its_own_answer(capsys):
    ask("What is the rent?", [LEASES], each=True, as_json=True, model="fast")
    replies = json.loads(capsys.readouterr().out)
    rents = [(Path(reply["file"]).stem, reply["answer"].split()[0]) for reply in replies]
    assert rents == [("alder-street", "£1,150"), ("mill-lane", "£2,300"), ("quay-cottage", "£900")]


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("What is the rent?", ["£1,150", "£2,300", "£900"]),
        ("Who is the landlord?", ["Maren Okafor", "Brightwater Estates", "Idris Vaughan"]),
        ("What is the rent for Mill Lane?", ["£2,300"]),
    ],
)
def test_files_that_answer_about_equally_are_all_shown(capsys, question, answers):
    ask(question, [LEASES], model="fast")
    shown = capsys.readouterr().out
    assert shown.startswith("Several files answer") == (len(answers) > 1)
    assert shown.count("(score") == len(answers)
    assert all(f"[{answer}" in shown for answer in answers)


def test_a_middling_score_looks_unsure(capsys):
    for score in (0.55, 0.9):
        show_answer(Answer("1890", 0, 4, score, 0.1))
    assert capsys.readouterr().out == "1890  (score 0.55, unsure: check it)\n1890  (score 0.90)\n"


def test_every_search_and_no_answer_says_how_many_files_were_not_read(capsys, tmp_path):
    (tmp_path / "2024-05 notes.txt").write_text(BRIDGE)
    for number in range(12):
        (tmp_path / f"{number}.mp4").write_text("?")
    gap = "12 files were not read, or not wholly. --show-unread lists which, and why.\n"
    ask("Who won the World Cup?", [tmp_path], model="fast")
    assert capsys.readouterr().out.endswith(gap)
    search("bridge", [tmp_path], show_unread=True)
    shown, aside = capsys.readouterr()
    place = f"{tmp_path / '2024-05 notes.txt'} (2024-05)\n  {BRIDGE.replace('Bridge', '[Bridge]')}"
    assert shown == f"{place}\n1 place in 1 file.\n{gap}"
    assert aside.count(".mp4: ") == 12


def test_search_prints_a_json_list_and_its_notes_aside(cli):
    done = cli(
        "search", "lighthuose", Path(__file__).parents[1] / "formats/files/handbook.pdf", "--json"
    )
    assert any(
        place["page"] == 2 and "1874" in place["sentence"] for place in json.loads(done.stdout)
    )
    assert done.stderr == 'No file has "lighthuose", so it was read as "lighthouse".\n'
