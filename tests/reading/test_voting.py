import numpy as np
import pytest

from readspan import Reader
from readspan.reading.backends import Probabilities
from readspan.reading.backends.words import WordBackend
from readspan.reading.calibration import Calibration
from readspan.reading.vote import Vote
from readspan.reading.windowed import WindowedFinder
from readspan.text.windows import Windowing

WORDS = ["Lima", "Oslo", "Cairo", "oslo"]


def member(lexicon, word, confidence):
    """One that gives this word, or with "" abstains, with about this score."""
    chances = np.full(len(WORDS), 0.001, np.float32)
    chances[WORDS.index(word or "Cairo")] = 0.997
    log_odds = np.log(confidence / (1 - confidence)) * (-1 if word else 1)
    said = Probabilities(np.log(chances), np.log(chances), log_odds)
    return WindowedFinder(WordBackend(lexicon, Windowing(), lambda *_: said)), Calibration()


@pytest.mark.parametrize(
    ("votes", "winner"),
    [
        ([("Lima", 0.99), ("Oslo", 0.6), ("Oslo", 0.6)], "Oslo"),
        ([("Lima", 0.99), ("Oslo", 0.6), ("oslo", 0.7)], "oslo"),
        ([("Lima", 0.99), ("", 0.6), ("", 0.6)], ""),
        ([("", 0.99), ("Lima", 0.6), ("Lima", 0.6)], "Lima"),
        ([("Lima", 0.7), ("Oslo", 0.9), ("", 0.8)], "Oslo"),
        ([("Lima", 0.7), ("Oslo", 0.8), ("", 0.9)], ""),
        ([("Lima", 0.85), ("Lima", 0.85), ("Oslo", 0.6), ("Oslo", 0.9)], "Oslo"),
    ],
)
def test_the_majority_wins_and_a_tie_goes_to_the_most_confident_member(lexicon, votes, winner):
    vote = Vote([member(lexicon, *each) for each in votes])
    reader = Reader(vote, Calibration(threshold=None))
    answer, spans = (
        reader.answer("Where?", " ".join(WORDS)),
        reader.answers("Where?", " ".join(WORDS), 4),
    )
    assert answer.text == winner
    assert answer.best_guess == spans[0]
    assert sorted(span.start for span in spans) == sorted({span.start for span in spans})
    assert reader.answer("Where?", " ").best_guess is None
