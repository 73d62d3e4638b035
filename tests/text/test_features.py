import numpy as np
import pytest

from readspan.text.features import ContextSide, Side, match_inputs
from readspan.text.lexicon import FLAGS, sentence_numbers
from readspan.text.tokens import Tokens


@pytest.fixture
def encode(lexicon):
    return lambda text: lexicon.encode(Tokens.in_text(text))


@pytest.fixture
def inputs(encode, lexicon):
    return lambda question, context: match_inputs(
        Side.of(encode(question), lexicon.table), ContextSide.of(encode(context), lexicon.table)
    )


def test_a_token_matches_in_four_forms_and_as_a_bigram(inputs):
    arrays = inputs("old Bridges Normandy", "Bridges bridges Norman cat old bridge")
    assert arrays["context_features"][:, FLAGS + 1 : FLAGS + 6].tolist() == [
        [1, 1, 1, 1, 0],
        [0, 1, 1, 1, 0],
        [0, 0, 0, 1, 0],
        [0, 0, 0, 0, 0],
        [1, 1, 1, 1, 1],
        [0, 0, 1, 1, 1],
    ]
    assert arrays["question_features"][:, FLAGS + 5].tolist() == [1, 1, 0]
    assert np.argwhere(arrays["same_stem"]).tolist() == [[0, 4], [1, 0], [1, 1], [1, 5]]


def test_shares_count_the_question_near_a_token_and_in_its_sentence(inputs):
    # Words without a vector have rarity 1, so each is half of the question.
    arrays = inputs("xqzzy wvvkj", "xqzzy" + " cat" * 5 + ". Then wvvkj xqzzy")
    near, wide, sentence, behind = arrays["context_features"][:, FLAGS + 7 :].T.tolist()
    assert near == [0.5, 0.5, 0.5, 0.5, 0, 0.5, 1, 1, 1, 1]
    assert wide == [1] * 10
    assert sentence == [0.5] * 7 + [1] * 3
    assert behind == [-0.5] * 7 + [0] * 3


def test_sentences_end_at_stops_but_not_at_abbreviations(encode):
    numbers = sentence_numbers(encode('Dr. J. Roe said "Go." It was 3.5 km! Yes'))
    assert np.bincount(numbers).tolist() == [10, 5, 1]


def test_the_kind_of_white_space_and_quotes_changes_nothing(encode):
    assert (encode("It's  a\r\n“café”.\tYes") == encode('It’s a "cafe". Yes')).all()


def test_a_word_has_the_codes_of_its_first_16_characters(encode):
    short, long, greek = encode("Né Antidisestablishmentarian λ")["characters"]
    assert (bytes(short), bytes(long)) == (b"Ne" + bytes(14), b"Antidisestablish")
    assert greek[0] >= 128
