"""A Hugging Face tokenizer's tokens, with their characters in the text.

From version 1.0 on, `tokenizers` gives no offsets. So each token is decoded and found in the text.
"""

import copy
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

_SURROGATE = re.compile("[\ud800-\udfff]")
# Between two digits, or two letters of a script that puts spaces between its words.
_LETTER = r"[^\W\d_\u0e00-\u0eff\u2e80-\uabff]"
_INSIDE_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}|(?<=\d)\d")
# Longer than this, a run without spaces is no word, and an answer is not stretched to its ends.
_LONGEST_WORD = 100


class Subword(NamedTuple):
    id: int
    start: int
    end: int  # Equal to `start` for white space, at which no span starts or ends.


@dataclass(frozen=True)
class Frame:
    """A question with its special tokens. The context's go in at `at`."""

    ids: list[int]
    kinds: list[int]
    at: int
    context_kind: int

    def around(self, context: Sequence[int]) -> tuple[list[int], list[int]]:
        """Give the whole sequence's ids and kinds."""
        at, own = self.at, [self.context_kind] * len(context)
        return [*self.ids[:at], *context, *self.ids[at:]], self.kinds[:at] + own + self.kinds[at:]


class SubwordTokenizer:
    """A `tokenizers.Tokenizer` that neither pads nor cuts, and takes a user's "</s>" for text."""

    def __init__(self, tokenizer: Any) -> None:
        if hasattr(tokenizer, "compile"):
            tokenizer = tokenizer.compile()
            plain = {"padding": None, "truncation": None, "encode_special_tokens": True}
        else:
            tokenizer, plain = copy.deepcopy(tokenizer), {}
            tokenizer.no_padding()
            tokenizer.no_truncation()
            tokenizer.encode_special_tokens = True
        self._encode = partial(tokenizer.encode, **plain)
        self._encode_pairs = partial(tokenizer.encode_batch, **plain)
        self._spelling = cache(lambda id_: _spelling(tokenizer, id_))

    def frame(self, question: str, *, is_question_first: bool = True) -> Frame:
        asked = _SURROGATE.sub("\ufffd", question.strip())
        pairs = ((asked, text) if is_question_first else (text, asked) for text in ("", "a"))
        bare, filled = (self._encode_pairs([pair])[0] for pair in pairs)
        at = next(at for at, id_ in enumerate([*bare.ids, None]) if id_ != filled.ids[at])
        return Frame(bare.ids, bare.type_ids, at, filled.type_ids[at])

    def ids(self, text: str) -> list[int]:
        return list(self._encode(_SURROGATE.sub("\ufffd", text), add_special_tokens=False).ids)

    def tokens(self, text: str, *, whole_words: bool = False) -> list[Subword]:
        """With `whole_words`, each piece of a word has the characters of the whole word."""
        ids, tokens = self.ids(text), []
        places = [at for at, character in enumerate(text) for _ in _folded(character)]
        edges = _aligned([self._spelling(id_) for id_ in ids], "".join(map(_folded, text)))
        for id_, (first, stop) in zip(ids, edges, strict=True):
            before = places[first - 1] + 1 if first else 0
            start, end = (places[first], places[stop - 1] + 1) if first < stop else (before, before)
            while start < end < len(text) and unicodedata.category(text[end])[0] == "M":
                end += 1
            tokens.append(Subword(id_, *(_word(text, start, end) if whole_words else (start, end))))
        return tokens


def _spelling(tokenizer: Any, id_: int) -> str | None:
    """Give None for the unknown token, and for one that is only some bytes of a character."""
    decoded = tokenizer.decode([id_], skip_special_tokens=False)
    if "\ufffd" in decoded or re.fullmatch(r"\[UNK]|<unk>", decoded):
        return None
    return "".join(map(_folded, re.sub(r"^##(?=.)(?!#+$)|▁", "", decoded)))


@cache
def _folded(character: str) -> str:
    """Leave out all that a tokenizer may: case, accents, spaces and unprinted characters."""
    parts = unicodedata.normalize("NFKD", character.casefold())
    return "".join(p for p in parts.casefold() if unicodedata.category(p)[0] not in "MZC")


def _aligned(spellings: Sequence[str | None], text: str) -> list[tuple[int, int]]:
    """Find each spelling in the folded text. Tokens without one share what the others leave."""
    edges: list[tuple[int, int]] = []
    done, unplaced = 0, list[int]()
    for at, spelling in enumerate(spellings):
        reach = len(spelling or "") + _LONGEST_WORD * len(unplaced) + 2
        start = text.find(spelling, done, done + reach) if spelling else -1
        edges.append((done, done))
        if start >= 0:
            for other in unplaced:
                edges[other] = done, start
            done, unplaced = start + len(spelling or ""), []
            edges[at] = start, done
        elif spelling != "":
            unplaced.append(at)
    for other in unplaced:
        edges[other] = done, len(text)
    return edges


def _word(text: str, start: int, end: int) -> tuple[int, int]:
    first, last = start, end
    while start < end and last - first <= _LONGEST_WORD:
        earlier, later = (bool(_INSIDE_WORD.match(text, edge)) for edge in (first, last))
        if not (earlier or later):
            while last < len(text) and unicodedata.category(text[last])[0] == "M":
                last += 1
            return first, last
        first, last = first - earlier, last + later
    return start, end
