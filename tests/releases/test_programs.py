"""A program written against releases ebad7d2 and 845b2f1. Routes are in server/test_api.py."""

import dataclasses
import json

import pytest
import typer.main

import readspan
from readspan.cli.main import build_app

QUESTION = "When did the bridge open?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."
LOADING = "--column --skip-invalid --blank-is-no-answer"
FLAGS = {
    "": "--version",
    "ask": "--text --top-k --json --model --min-score",
    "extract": "--fields --out -o --review-below --model --min-score --scheduler",
    "serve": "--host --port --documents --token --model --min-score",
    "predict": "--out -o --na-probs --model --min-score --scheduler --column --skip-invalid",
    "evaluate": f"--predictions --against --report --json --model --min-score {LOADING}",
    "train": f"--train --out --dev --vectors --from --quick --steps --minutes --set {LOADING}",
    "ensemble": f"--dev --out --method --weights {LOADING}",
    "reproduce": "--out --quick --train --dev --test --vectors --steps --minutes --set --jobs",
    "mcp": "--model --min-score",
    "models": "--out",
    "calibrate": f"--dev --out --documents {LOADING}",
    "data download": "--out --glove",
    "data check": "--column --blank-is-no-answer",
    "data convert": f"--out -o {LOADING}",
    "data vectors": "--out -o --words --exact",
}


@pytest.mark.parametrize("name", FLAGS)
def test_every_flag_is_still_taken(name):
    command = typer.main.get_command(build_app())
    for word in name.split():
        command = command.commands[word]
    assert set(FLAGS[name].split()) <= {flag for each in command.params for flag in each.opts}


def test_the_reader_and_its_answers():
    reader = readspan.Reader.load(model="accurate", min_score=0)
    answer = reader.answer(question=QUESTION, context=BRIDGE)
    assert (answer.text, answer.start, answer.end, answer.best_guess) == ("1890", 47, 51, answer)
    assert list(answer.as_record()) == ["answer", "score", "start", "end"]
    assert reader.decide(spans=reader.answers(question=QUESTION, context=BRIDGE, top_k=2)) == answer
    assert list(reader.answer_many(pairs=[(QUESTION, BRIDGE)])) == [answer]
    assert answer == readspan.Answer("1890", 47, 51, answer.score, answer.no_answer_probability)
    assert dataclasses.replace(answer, score=1.0).text == "1890"
    assert reader.is_calibrated
    assert issubclass(readspan.ReadspanError, ValueError)
    assert all(getattr(readspan, name) for name in readspan.__all__)


def test_documents_and_their_answers(tmp_path, reader):
    (tmp_path / "a.txt").write_text(BRIDGE)
    (tmp_path / "b.epub").write_text(BRIDGE)
    steps = []
    with readspan.Documents(
        paths=[tmp_path], reader=reader, progress=lambda *step: steps.append(step)
    ) as documents:
        answer = documents.answer(question=QUESTION)
        assert documents.decide(documents.answers(question=QUESTION, top_k=2)) == answer
        documents.refresh()
        assert (documents.files, list(documents.problems)) == (
            [str(tmp_path / "a.txt")],
            [str(tmp_path / "b.epub")],
        )
    documents.close()
    assert isinstance(answer, readspan.DocumentAnswer)
    assert (answer.file, answer.page, answer.sentence) == (documents.files[0], None, BRIDGE)
    assert (answer.highlight, steps[-1]) == ((47, 51), (2, 2))


def test_the_pipeline():
    ask = readspan.pipeline(task="question-answering", model="fast", tokenizer=None, device=-1)
    assert ask(QUESTION, context=BRIDGE) == readspan.pipeline(None)(QUESTION, BRIDGE)


def test_what_commands_write_keeps_its_keys(cli, tmp_path):
    (tmp_path / "a.txt").write_text(BRIDGE)
    (tmp_path / "f.toml").write_text(f'year = "{QUESTION}"')
    reply = json.loads(cli("ask", QUESTION, "a.txt", "--json", "--top-k", 2, cwd=tmp_path).stdout)
    keys = "answer score start end file page sentence highlight no_answer_probability best_guess"
    assert {*keys.split(), "candidates"} <= set(reply)
    cli("extract", "a.txt", "--fields", "f.toml", "-o", "t.jsonl", cwd=tmp_path)
    names = "file status reason year year_status year_score year_review year_page year_evidence"
    assert list(json.loads((tmp_path / "t.jsonl").read_text()))[:9] == names.split()
    assert cli("--version").stdout.startswith(f"readspan {readspan.__version__}")
