"""How windows are put in order, and what a cascade's transformer is shown."""

import pytest
from readspan.text.excerpts import completed

from readspan.models.opening import bundled_lexicon
from readspan.text.blocks import Context
from readspan.text.lexicon import matched_closely
from readspan.text.tokens import Tokens


def words(text):
    return bundled_lexicon().encode(Tokens.in_text(text))


@pytest.mark.parametrize(
    ("context", "times"),
    [
        ("Nothing here.", (0, 0)),
        ("The bridge is red. So is the viaduct.", (1, 2)),
        ("A bridge, or a viaduct.", (2, 2)),
        ("A viaduct bridge.", (2.4, 2.4)),
    ],
)
def test_words_count_more_in_one_sentence_and_most_side_by_side(context, times):
    question = words("viaduct bridge")
    viaduct, bridge = question["rarity"]
    expected = times[0] * bridge + times[1] * viaduct
    assert matched_closely(question, words(context)) == pytest.approx(expected)


def test_an_excerpt_gains_the_sentence_with_the_question_s_other_words():
    text = "Telford was a mason. Bees make honey. He died in 1834. It rained."
    span = text.index("1834"), text.index("1834") + 4
    for question, kept in (
        ("When did Telford die?", ["Telford was a mason.", "He died in 1834."]),
        ("When did he die?", ["He died in 1834."]),
    ):
        blocks = completed(question, Context(text), [span]).blocks
        assert [text[block.start : block.end].strip() for block in blocks] == kept
