import gzip
import json

import pytest

from readspan import ReadspanError
from readspan.datasets.examples import Example, Reference, hold_out
from readspan.datasets.squad import read_squad

OSLO = [{"text": "Oslo", "answer_start": 13}]


def squad(*qas):
    return json.dumps({"data": [{"paragraphs": [{"context": "Åsa lives in Oslo.", "qas": qas}]}]})


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.json", str.encode),
        ("a.json", lambda text: text.encode("utf-8-sig")),
        ("a.json", lambda text: text.encode("utf-16")),
        ("a.json.gz", lambda text: gzip.compress(text.encode())),
    ],
)
def test_answerable_unanswerable_and_unlabelled_are_told_apart(tmp_path, name, save):
    text = squad(
        {"id": "a", "question": " Where? ", "answers": OSLO},
        {"id": 7, "question": "When?", "answers": [], "is_impossible": True},
        {"id": "a", "question": "Who?"},
    )
    (tmp_path / name).write_bytes(save(text))
    assert [(e.id, e.question, e.answers) for e in read_squad(tmp_path / name)] == [
        ("a", "Where?", (Reference("Oslo", 13),)),
        ("7", "When?", ()),
        ("a#3", "Who?", None),
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.json", b"", "not valid JSON"),
        ("a.json", b"[]", 'expected a "data" list'),
        ("a.json", squad().encode(), "no questions"),
        ("a.json", squad({"id": "a"}).encode(), r'qas\[0\]: expected a "question"'),
        ("a.json", gzip.compress(b"{}"), "gzipped"),
        ("a.json.gz", gzip.compress(squad().encode())[:-9], "not a whole gzip file"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ReadspanError, match=cause):
        read_squad(tmp_path / name)


def test_an_offset_that_is_off_moves_to_the_nearest_occurrence():
    example = Example("a", "?", "red car, red\r\ncar, red car", ())
    assert example.locate(Reference("red car", 7)) == (9, 17)
    with pytest.raises(ReadspanError, match="'blue' is not in its context"):
        example.locate(Reference("blue", 0))


def test_held_out_examples_share_no_context_with_the_rest(towns):
    examples = read_squad(towns / "train.json")
    train, dev = hold_out(examples, seed=0)
    assert (len(train), len(dev)) == (216, 24)
    assert {e.context for e in train}.isdisjoint(e.context for e in dev)
