import pytest
from hypothesis import given
from hypothesis import strategies as st

from readspan.text.tokens import find_tokens, plain_spelling, question_tokens


def words(text):
    return [match[0] for match in find_tokens(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It cost $1,200.50.", ["It", "cost", "$", "1,200.50", "."]),
        ("Ada's well-known", ["Ada", "'s", "well", "-", "known"]),
        ("I’ve said don’t", ["I", "’ve", "said", "don’t"]),
        ("'sure'", ["'", "sure", "'"]),
        ("cafe\u0301s re\u0301sume\u0301", ["cafe\u0301s", "re\u0301sume\u0301"]),
        ("\ufeffco\u00adoperate\u200b \u00a0now", ["co\u00adoperate", "now"]),
        ("a👩\u200d🔬👍🏽🇳🇴🇸🇪", ["a", "👩\u200d🔬", "👍🏽", "🇳🇴", "🇸🇪"]),
        (" \r\n\t", []),
    ],
)
def test_tokens_are_words_numbers_clitics_and_whole_symbols(text, expected):
    assert words(text) == expected


@given(st.text(st.characters(exclude_categories=["Cf"])))
def test_tokens_cover_everything_but_white_space(text):
    assert "".join(words(text)) == "".join(text.split())


def test_a_long_run_without_spaces_is_many_bounded_tokens():
    assert {len(word) for word in words("x" * 6400)} == {64}


def test_a_question_reads_the_same_without_its_mark():
    assert question_tokens("  Who won ?!").words == ("Who", "won")
    assert question_tokens("?").words == ("?",)


def test_plain_spelling_undoes_typography():
    spelled = map(plain_spelling, ["Zürich", "Zu\u0308rich", "ﬁne", "’s", "–", "co\u00adop"])
    assert list(spelled) == ["Zurich", "Zurich", "fine", "'s", "-", "coop"]
