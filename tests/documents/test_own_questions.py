"""People's own questions, of their own files, with the default model."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

from readspan import Documents, Reader
from readspan.documents.passages import split_passages
from readspan.formats.parsing import parse
from readspan.models.manifest import Model
from readspan.models.storing import store_model

LEASES = Path(__file__).parents[2] / "examples/leases"
LABELS = [
    ("What is the rent for Mill Lane?", ["£2,300"], "mill-lane.html", "table"),
    ("Who services the boiler?", ["Hartley Heating"], "alder-street.md", "prose"),
    ("Where is the spare key?", ["under the mat"], "quay-cottage.txt", "prose"),
    ("Who won the cup?", [], None, "none"),
]


def test_a_cell_is_found_by_its_document_s_title_and_an_absent_place_is_not(reader):
    with Documents(LEASES, reader) as leases:
        rent = leases.answer("What is the rent for Mill Lane?")
        assert not leases.answer("What is the rent for Baker Road?")
    assert (rent.text, rent.label, rent.heading) == (
        "£2,300",
        "Monthly rent",
        "Workshop 3, Mill Lane",
    )
    assert rent.title == "Lease of the workshop at Mill Lane"


@pytest.mark.parametrize(
    ("question", "text", "whole"),
    [
        ("Who do I email?", "For help, email jo@maple.example.org today.", "jo@maple.example.org"),
        (
            "How do I install it?",
            "To install it, run `pip install frobber`.",
            "run `pip install frobber`",
        ),
        (
            "Where are the docs?",
            "The docs are at https://a.example/b-c?d=1.",
            "https://a.example/b-c?d=1",
        ),
        ("What is the invoice number?", "Invoice number: INV-2024/0031", "INV-2024/0031"),
        ("How do they pay?", "Payment: ☐ Cheque ☒ Bank transfer ☐ Cash", "Bank transfer"),
    ],
)
def test_an_answer_is_whole(reader, question, text, whole):
    assert reader.answer(question, text).text == whole


def test_a_passage_that_begins_mid_table_keeps_all_its_headings():
    rows = "".join(f"|Room {number}|£{number}00|May|\n" for number in range(90))
    source = f"# Mill Lane\n\n## Rents\n\n|Unit|Rent|Due|\n|-|-|-|\n{rows}"
    last = split_passages(parse(source.encode(), "markdown"), "leases/north_site.md")[-1]
    assert (last.context.titles, last.context.headings) == (
        ("leases north site", "Mill Lane"),
        ("Rents",),
    )
    assert last.text.endswith("Unit: Room 89; Rent: £8900; Due: May")


def test_texts_in_memory_give_their_place_or_name(reader):
    texts = ["Bees make honey.", "", "The Forth Bridge opened in 1890."]
    for given, source in ((texts, 2), (dict(zip("abc", texts, strict=True)), "c")):
        answer = Documents.from_texts(given, reader).answer("When did the bridge open?")
        assert (answer.source, given[source][answer.start : answer.end]) == (source, "1890")
    with pytest.raises(TypeError, match="not one string"):
        Documents.from_texts(texts[0])


def test_where_it_abstains_ask_shows_the_likeliest_places(cli):
    lines = cli("ask", "How much is the deposit?", LEASES, "--min-score", 1).stdout.splitlines()
    assert [line.split()[0] for line in (*lines[:2], lines[3])] == ["No", "Best", "See"]


@pytest.fixture(params=["questions.jsonl", "questions.csv"])
def labels(request, tmp_path):
    names, path = ("question", "answers", "file", "kind"), tmp_path / request.param
    with path.open("w", newline="", encoding="utf-8") as file:
        if path.suffix == ".csv":
            rows = ((q, "".join(answers) or "no answer", *rest) for q, answers, *rest in LABELS)
            csv.writer(file).writerows([names, *rows])
        else:
            file.writelines(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in LABELS)
    return path


def test_a_folder_s_questions_are_checked_and_scored_by_kind(cli, labels, tmp_path):
    checked = cli("data", "check", labels, "--documents", LEASES)
    assert (checked.returncode, "under the mat" in checked.stdout + checked.stderr) == (2, True)
    report = "--report", tmp_path / "report.html"
    scores = json.loads(cli("evaluate", labels, "--documents", LEASES, "--json", *report).stdout)
    assert [scores[key] for key in ("best_guess", "strays", "lost_by_retrieval")] == pytest.approx(
        [200 / 3, 0, 100 / 3]
    )
    assert (scores["kinds"]["table"]["found"], scores["kinds"]["prose"]["best_guess"]) == (100, 50)
    assert "under the mat" in report[1].read_text("utf-8")


def test_they_are_trained_on(cli, tmp_path):
    rows = [{"question": q, "answers": answers, "file": file} for q, answers, file, _ in LABELS]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    data = "--train", "q.jsonl", "--documents", LEASES, "--skip-invalid"
    done = cli("train", "fine-tune", *data, "--steps", 2, "--out", "mine", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    tuned, fast = Model.open(tmp_path / "mine"), Model.open("fast")
    assert (tuned.text_version, tuned.ranker != fast.ranker) == (2, True)
    assert tuned.networks[0].weights != fast.networks[0].weights


def test_a_model_without_a_threshold_keeps_its_rule_over_documents(tmp_path):
    fast, text = Model.open("fast"), "The bridge opened in 1890."
    # Its scores always favour the span, so only the network's own verdict can abstain.
    rule = replace(
        fast.calibration, answerable=(9, 0, 0, 0), best_span=(9, 0, 0, 0), threshold=None
    )
    reader = Reader.load(store_model(replace(fast, calibration=rule, ranker=None), tmp_path).folder)
    questions = "When did the bridge open?", "Who painted the bridge red?"
    documents = Documents.from_texts([text], reader)
    assert [bool(documents.answer(question)) for question in questions] == [True, False]
    assert [bool(reader.answer(question, text)) for question in questions] == [True, False]
