"""Offsets are worked out from the tokens. Before version 1.0, `tokenizers` gives its own."""

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from readspan.files import write_json
from readspan.models.vocabularies import tokenizer_settings
from readspan.text.word_pieces import SubwordTokenizer

WORDS = ["The", "Forth", "Bridge", "opened", "1890", "£2,300.50", "café", "jo@example.org", "###"]
WORDS += ["isn't", "(west)", "naïve", "[SEP]", "</s>", "ÉCOLE"]
TEXTS = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", "\n", "  ", ", "]))).map(
    lambda pairs: "".join(word + gap for word, gap in pairs)
)


@pytest.fixture(scope="module", params=["bert", "roberta"])
def pair(request, tmp_path_factory):
    """The library's tokenizer, and ours made from only the files of its vocabulary."""
    folder = tmp_path_factory.mktemp("vocabulary")
    if request.param == "bert":
        theirs = tokenizers.BertWordPieceTokenizer()
        theirs.train_from_iterator(WORDS * 2, 90, show_progress=False)
    else:
        theirs = tokenizers.ByteLevelBPETokenizer()
        theirs.train_from_iterator(WORDS * 2, 330, special_tokens=["<s>", "</s>"])
    theirs.save_model(str(folder))
    write_json(folder / "tokenizer.json", tokenizer_settings(request.param, folder.joinpath))
    theirs = tokenizers.Tokenizer.from_str(theirs.to_str())
    theirs.encode_special_tokens = True
    return theirs, SubwordTokenizer(tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")))


@given(TEXTS)
def test_tokens_and_their_characters_are_the_library_s_own(pair, text):
    theirs, tokens = pair[0].encode(text, add_special_tokens=False), pair[1].tokens(text)
    assert [token.id for token in tokens] == theirs.ids
    assert [text[a:b] for _, a, b in tokens] == [text[a:b].strip() for a, b in theirs.offsets]


@given(st.text(), TEXTS)
def test_a_word_is_still_found_after_any_characters(pair, strange, text):
    text = f"{text}{strange} {text} opened"
    assert pair[1].tokens(text, whole_words=True)[-1][1:] == (len(text) - 6, len(text))
