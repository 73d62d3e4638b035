import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readspan.documents.index.updating import passages_of
from readspan.text.tokens import sentence_edges

PIECES = ["word " * 70, "It ended. " * 30, "Heading\n", "\n\n", "x" * 3000, "é👍", ". ", "  "]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map(lambda parts: "A" + "".join(parts))


@given(texts)
def test_passages_cover_every_character_and_stay_short(text):
    unread = {match.start() for match in re.finditer(r"\S", text)}
    for passage in passages_of(text.encode(), "plain", "")[1]:
        assert text.startswith(passage.text, passage.start)
        assert len(passage.text.split()) <= 230
        unread -= set(range(passage.start, passage.start + len(passage.text)))
    assert not unread


@given(texts)
def test_passages_do_not_depend_on_line_ends(text):
    def words(line_end):
        return [
            p.text.split()
            for p in passages_of(text.replace("\n", line_end).encode(), "plain", "")[1]
        ]

    assert words("\n") == words("\r\n") == words("\r")


def test_a_heading_stays_with_what_follows():
    paragraph = "It rained all day. " * 20
    _, passages = passages_of(f"{paragraph}\n\nWinter\n\n{paragraph}".encode(), "plain", "")
    assert [passage.text.split()[0] for passage in passages] == ["It", "Winter"]


@pytest.mark.parametrize(
    ("answer", "sentence"),
    [
        ("1890", "Dr. Roe opened it in 1890."),
        ("red", 'It is "red."'),
        ("end", "The end"),
        ("1890. It", 'Dr. Roe opened it in 1890. It is "red."'),
    ],
)
def test_the_sentence_of_an_answer(answer, sentence):
    text = 'Dr. Roe opened it in 1890. It is "red." The end'
    first, last = sentence_edges(text, text.index(answer), text.index(answer) + len(answer))
    assert text[first:last].strip() == sentence
