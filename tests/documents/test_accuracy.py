"""Floors under the bundled models, a few points below what they measure.

`best` is downloaded, so it is tested only with READSPAN_TEST_BEST set.
"""

import os
from dataclasses import replace
from pathlib import Path

import pytest

from readspan import Documents, Reader
from readspan.datasets.document_questions import DocumentQuestion, QuestionSet
from readspan.datasets.labelled_data import read_labelled
from readspan.datasets.loading import LoadOptions, Use, read_examples
from readspan.evaluation.folders import ask_folder, folder_scores

PROJECT = Path(__file__).parents[2]
NEEDS_BEST = pytest.mark.skipif(
    not os.environ.get("READSPAN_TEST_BEST"), reason="READSPAN_TEST_BEST is not set"
)
# The least found and precision, and the most unanswerable questions answered.
ON_EVERYDAY = {"fast": (50, 63, 33), "best": (60, 83, 19)}
ON_REAL = {"fast": (60, 74, 20), "best": (68, 83, 15)}


def check(model, questions, floors):
    scores = folder_scores(list(ask_folder(Reader.load(model), questions, pytest.fail)))
    found, precision, strays = floors[model]
    assert scores["found"] >= found, scores
    assert scores["precision"] >= precision, scores
    assert scores["strays"] <= strays, scores


@pytest.mark.parametrize("model", ["fast", pytest.param("best", marks=NEEDS_BEST)])
def test_each_of_some_everyday_documents(model, tmp_path):
    """The scores were fitted on these questions, so this only guards against a fall."""
    examples, questions = read_examples(PROJECT / "data/everyday-documents-dev.json.gz"), []
    for each in examples[::7]:
        (tmp_path / f"{each.article}.txt").write_text(each.context, "utf-8")
        answers, file = tuple(answer.text for answer in each.references), f"{each.article}.txt"
        questions.append(DocumentQuestion(each.id, each.question, answers, file, alone=True))
    check(model, QuestionSet(tmp_path / "questions.jsonl", tmp_path, questions), ON_EVERYDAY)


@pytest.mark.parametrize("model", ["fast", pytest.param("best", marks=NEEDS_BEST)])
def test_a_folder_of_real_documents(model, shared):
    path = shared / "documents/dev/technical/questions.jsonl"
    (questions,) = read_labelled([path], Use.SCORING, LoadOptions(), None, pytest.fail).sets
    check(model, replace(questions, questions=questions.questions[::2]), ON_REAL)


@pytest.mark.parametrize("model", ["fast", "accurate", pytest.param("best", marks=NEEDS_BEST)])
def test_a_like_value_is_not_given_for_a_missing_one(model):
    reader, lease = Reader.load(model), PROJECT / "examples/leases/quay-cottage.txt"
    for ask in (Documents(lease, reader).answer, lambda q: reader.answer(q, lease.read_text())):
        assert not ask("How much is the deposit?")
        assert ask("How much is the rent?").text.startswith("£900")
