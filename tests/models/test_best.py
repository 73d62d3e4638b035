"""The real `best`. It is downloaded, so these run only with READSPAN_TEST_BEST set."""

import os
import pickle
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readspan import Documents, Reader

pytestmark = pytest.mark.skipif(
    not os.environ.get("READSPAN_TEST_BEST"), reason="READSPAN_TEST_BEST is not set"
)
PIECES = [
    "Anna has a brother, Tom. ",
    "He moved in 2019. ",
    "👨‍👩‍👧",
    "\r\n",
    "</s>",
    "\udc80",
    " ",
]
PIECES += ["\n- Town: Leeds\n", "\n\nA | B\n1 | 2\n\n", "Bees make honey. " * 60, "cafe\u0301"]


@pytest.fixture(scope="module")
def best():
    return Reader.load("best")


@settings(max_examples=20)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_it_keeps_the_reader_s_guarantees(best, context):
    spans = best.answers("Who moved?", context, top_k=4)
    assert all(context[s.start : s.end] == s.text == s.text.strip() != "" for s in spans)
    assert all(a.end <= b.start or b.end <= a.start for a, b in combinations(spans, 2))
    assert [s.score for s in spans] == sorted((s.score for s in spans), reverse=True)
    assert list(best.answer_many([("Who moved?", context)] * 2)) == [best.decide(spans)] * 2


def test_it_answers_a_folder_and_abstains(best):
    leases = Documents(
        Path(__file__).parents[2] / "examples/leases", pickle.loads(pickle.dumps(best))
    )
    assert leases.answer("What is the rent for Mill Lane?").text == "£2,300"
    assert not leases.answer("Who won the cup?")
