import gzip
import json

import pandas as pd
import pytest

from readspan import ReadspanError
from readspan.datasets.examples import Example, hold_out
from readspan.datasets.loading import Use, read_examples

CONTEXT = 'Åsa lives in Oslo,\u2028near "the" fjord.'
OSLO = {"text": "Oslo", "answer_start": 13}
QAS = [{"question": " Where? ", "answers": [OSLO]}, {"question": "When?", "answers": []}]
ROWS = [
    {"question": "Where?", "context": CONTEXT, "answers": {"text": ["Oslo"], "answer_start": [13]}},
    {"question": "When?", "context": CONTEXT, "answers": {"text": [], "answer_start": []}},
]
EXPECTED = [("Where?", [("Oslo", 13)]), ("When?", [])]


def squad(*qas):
    return json.dumps({"data": [{"paragraphs": [{"context": CONTEXT, "qas": qas}]}]})


def lines(*records):
    return "\r\n".join(json.dumps(record, ensure_ascii=False) for record in records) + "\n"


def task(question, *annotations):
    return {"data": {"text": CONTEXT, "question": question}, "annotations": annotations}


def marked(**value):
    return {"result": [{"value": {**value, "labels": ["Answer"]}}]}


MRQA = [
    {"qid": "a", "question": "Where?", "detected_answers": [{"char_spans": [[13, 16]]}]},
    {"qid": "b", "question": "When?", "answers": [], "detected_answers": []},
]
FILES = {
    "squad.json": squad(*QAS),
    "bom.json": squad(*QAS).encode("utf-8-sig"),
    "wide.json": squad(*QAS).encode("utf-16"),
    "squad.json.gz": gzip.compress(squad(*QAS).encode()),
    "squad": squad(*QAS),
    "simple.json": json.dumps([{"context": CONTEXT, "qas": QAS}]),
    "rows.jsonl": lines(*({**row, "text": "ignored", "url": 3} for row in ROWS)),
    "lines.json": lines(*ROWS),
    "rows.json": json.dumps(ROWS),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "columns.json": pd.DataFrame(ROWS).to_json(),
    "pandas.csv": pd.DataFrame(ROWS).to_csv(),
    "mrqa.jsonl": lines({"header": {"dataset": "x"}}, {"context": CONTEXT, "qas": MRQA}),
    "studio.json": json.dumps(
        [task("Where?", marked(start=13, end=17, text="Oslo")), task("When?", {"result": []})]
    ),
    "textless.json": json.dumps(
        [task("Where?", marked(start=13, end=17)), task("When?", {"result": []})]
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_examples(load, name):
    assert load(name, FILES[name]) == (EXPECTED, "")


def test_parquet_and_the_csv_that_pandas_makes_of_it(load, tmp_path):
    pd.DataFrame(ROWS).to_parquet(tmp_path / "a.parquet")
    assert load("a.parquet") == (EXPECTED, "")
    text = pd.read_parquet(tmp_path / "a.parquet").to_csv()
    assert "array([" in text
    assert load("a.csv", text) == (EXPECTED, "")


def test_a_literal_is_never_run(load, tmp_path):
    code = f"{{'text': [open({str(tmp_path / 'ran')!r}, 'w')]}}"
    text = pd.DataFrame([{**ROWS[0], "answers": code}]).to_csv()
    with pytest.raises(ReadspanError, match=r"row 2: .* not a dict or list of plain values"):
        load("a.csv", text)
    assert not (tmp_path / "ran").exists()
    assert load("a.csv", use=Use.ASKING)[0] == [("Where?", [])]


@pytest.mark.parametrize(
    "records",
    [
        [task("Who?"), task("Who?", {"result": [], "was_cancelled": True})],
        [{**ROWS[0], "answers": None}, {"question": "Who?", "context": CONTEXT}],
        [{"context": CONTEXT, "qas": [{**QAS[1], "is_impossible": False}, {"question": "Who?"}]}],
    ],
)
def test_unlabelled_is_never_taken_for_unanswerable(load, records):
    rows, remarks = load("a.json", json.dumps([*ROWS, *records]))
    assert rows == EXPECTED
    assert "unlabelled, and left out: 2" in remarks
    assert len(load("a.json", use=Use.ASKING)[0]) == 4
    with pytest.raises(ReadspanError, match="has no labels"):
        load("a.json", json.dumps(records))


def test_ids_may_be_repeated_integers_or_missing(tmp_path):
    ids = [{"id": "a"}, {"id": 7}, {"id": "a"}, {}]
    (tmp_path / "a.json").write_text(squad(*({**QAS[0], **each} for each in ids)))
    assert [e.id for e in read_examples(tmp_path / "a.json")] == ["a", "7", "a#3", "4"]


def test_a_label_that_cannot_be_placed_stops_only_training(load):
    text = lines(*ROWS, {**ROWS[0], "answers": {"text": ["12 May"], "answer_start": [3]}})
    with pytest.raises(ReadspanError, match=r"a.jsonl, line 3: the answer '12 May' is not in its"):
        load("a.jsonl", text)
    rows, remarks = load("a.jsonl", skip_invalid=True)
    assert rows == EXPECTED
    assert "skipped: 1" in remarks
    assert load("a.jsonl", use=Use.SCORING)[0][2] == ("Where?", [("12 May", None)])


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.json", b"", "is empty"),
        ("a.json", squad(*QAS)[:-3], "not valid JSON"),
        ("a.json", "[]", "no questions"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.json", "[3]", "item 1: expected an object"),
        ("a.json", '{"a": "Oslo"}', "no question column"),
        ("a.json", squad({"id": "a"}), r'qas\[0\]: expected a "question"'),
        ("a.json", squad({**QAS[0], "is_impossible": True}), "yet has an answer"),
        ("a.json", json.dumps([task("Who?", marked(start=90, end=95))]), "90 to 95 are not in"),
        ("a.jsonl", lines(*ROWS) + '{"question', "line 3: it is not valid JSON"),
        ("a.json.gz", gzip.compress(squad().encode())[:-9], "not a whole gzip file"),
        ("a.parquet", b"PAR1", "not a whole Parquet file"),
        ("a.xlsx", b"PK\x03\x04", "cannot be read as a workbook"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(load, name, data, cause):
    with pytest.raises(ReadspanError, match=cause):
        load(name, data)


@pytest.mark.parametrize(
    ("name", "count", "remark"),
    [
        ("covid-qa.json.gz", 1_380, "offsets moved: 234."),
        ("layouts/haystack-export.json", 299, ""),
        ("layouts/mrqa.jsonl", 17, ""),
        ("layouts/squad-repeated-id.json", 6, "repeated ids renamed: 1."),
    ],
)
def test_other_people_s_files_load_whole(shared, name, count, remark):
    remarks = []
    examples = read_examples(shared / name, Use.TRAINING, notify=remarks.append)
    assert len(examples) == count
    assert "".join(remarks).partition(": ")[2] == remark
    assert all(e.context.startswith(r.text, r.start) for e in examples for r in e.references[:1])


def test_held_out_examples_share_no_context_with_the_rest(towns):
    train, dev = hold_out(read_examples(towns / "train.json"), 0.1, seed=0)
    assert (len(train), len(dev)) == (216, 24)
    assert {e.context for e in train}.isdisjoint(e.context for e in dev)


@pytest.mark.parametrize(("sizes", "held"), [([20], 2), ([90, 4, 6], 10), ([50, 40], 40)])
def test_few_or_uneven_contexts_leave_most_for_training(sizes, held):
    examples = [
        Example("", str(q), str(c), ()) for c, size in enumerate(sizes) for q in range(size)
    ]
    assert len(hold_out(examples, 0.1, seed=0)[1]) == held


TWO_LINES = "It isn't sharp. Send it to 12 Mill\nLane, Leeds."


@pytest.mark.parametrize(
    ("record", "answer"),
    [
        ({"completions": [marked(start=27, end=39, text="12 Mill\\nLane")]}, "12 Mill\nLane"),
        ({"label": [[41, 46, "ANSWER"]]}, "Leeds"),
        ({"entities": [{"start_offset": 41, "end_offset": 46, "label": "ANSWER"}]}, "Leeds"),
        ({"answer": "is n't sharp"}, "isn't sharp"),
        ({"answer": "Lane , Leeds"}, "Lane, Leeds"),
    ],
)
def test_each_tool_s_way_of_writing_a_span_gives_its_words(load, record, answer):
    asked = {"question": "What?", "text": TWO_LINES}
    is_task = "completions" in record or "annotations" in record
    rows, _ = load("labels.jsonl", lines(({"data": asked} if is_task else asked) | record))
    assert rows == [("What?", [(answer, TWO_LINES.index(answer))])]


def test_two_bare_numbers_are_refused_by_name(load):
    with pytest.raises(ReadspanError, match="two numbers or two offsets"):
        load("labels.jsonl", lines({"question": "What?", "text": TWO_LINES, "label": [[12, 46]]}))


@pytest.mark.parametrize(
    "address",
    ["https://example.org/leases/a.txt", "/data/upload/1/ab12-a.txt", "s3://leases/2024/a.txt"],
)
def test_a_task_that_holds_only_its_file_s_address_is_refused(load, address):
    labelled = task("Where?", marked(start=13, end=17))
    labelled["data"]["text"] = address
    with pytest.raises(ReadspanError, match="its context is only an address"):
        load("studio.json", json.dumps([labelled]))
