"""How windows are put in order."""

import pytest

from readspan.models.opening import bundled_lexicon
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
