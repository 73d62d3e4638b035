"""What is known of each token before the question meets the context."""

import math
import re
import struct
from functools import lru_cache
from operator import methodcaller
from string import ascii_lowercase, ascii_uppercase, digits
from typing import TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from readspan.text import marks
from readspan.text.comparing import stem_of
from readspan.text.tokens import Tokens, is_abbreviation, plain_spelling
from readspan.text.vectors import NO_VECTOR, VectorTable

AFFIXES = 3
AFFIX_BUCKETS = 4096
# A word's first characters. Code 0 pads, ASCII has its own codes, and the rest share the others.
CHARACTERS, CHARACTER_CODES = 16, 256
FLAGS = 10
CAPITALISED, NUMBER, WITHOUT_VECTOR, NEGATION = 0, 2, 4, 6
# The last two flags depend on a token's neighbours.
JOINED, STARTS_SENTENCE = FLAGS - 2, FLAGS - 1
# The forms in which two tokens can be the same.
EXACT, LOWER_CASE, STEM, BEGINNING = range(4)

WORD = np.dtype(
    [
        ("row", "<i4"),  # in the vector table
        ("forms", "<u4", 4),  # hashes
        ("affixes", "<i4", AFFIXES),  # buckets of the shape, the first letters and the last
        ("rarity", "<f4"),
        ("flags", "<f4", FLAGS),
        ("characters", "u1", CHARACTERS),
        ("is_stop", "?"),
        ("is_abbreviation", "?"),
        ("is_closer", "?"),
        ("is_colon", "?"),
        ("marks", "<u2"),
    ],
    align=True,
)
_PACKED_WORD = struct.Struct(f"<i4I{AFFIXES}if{FLAGS}f{CHARACTERS}s4?4x")

# One `WORD` record a token.
Words: TypeAlias = NDArray[np.void]

NEGATIONS = frozenset(
    re.findall(r"\S+", "not n't no never none nor neither without cannot nothing nobody")
)
_CACHED_WORDS = 65_536
_PAIR_WEIGHT = 0.4
_as_bytes = methodcaller("encode", "utf-8", "surrogatepass")
# Words of one shape become one, and so share its cached bucket.
_ASCII_SHAPES = str.maketrans(
    ascii_uppercase + ascii_lowercase + digits, "X" * 26 + "x" * 26 + "0" * 10
)


class Lexicon:
    """Encodes tokens against one vector table, working out each distinct word once."""

    def __init__(self, table: VectorTable) -> None:
        self.table = table
        self.record = lru_cache(_CACHED_WORDS)(self._describe)

    def encode(self, tokens: Tokens) -> Words:
        """Describe one or more tokens. Of white space, only its presence counts."""
        words = np.frombuffer(bytearray().join(map(self.record, tokens.words)), WORD)
        joined = tokens.offsets[1:, 0] == tokens.offsets[:-1, 1]
        flags = words["flags"]
        flags[1:, JOINED] = joined
        flags[0, STARTS_SENTENCE] = 1
        if np.count_nonzero(ends := words["is_stop"].copy()):
            ends[1:] &= ~words["is_abbreviation"][:-1]
            ends[1:] |= ends[:-1] & words["is_closer"][1:] & joined
            flags[1:, STARTS_SENTENCE] = ends[:-1] & ~joined
        if np.count_nonzero(tokens.marks):
            _follow_layout(words, tokens.marks)
        return words

    def _describe(self, token: str) -> bytes:
        word = plain_spelling(token)
        lower = word.lower()
        if lower.endswith("n't"):
            lower = "n't"
        row = self.table.row_of(word, lower)
        stem = stem_of(lower) if lower.isalpha() else lower.replace(",", "")
        beginning = lower[:4] if lower.isalpha() else stem
        hashed = word, lower, stem, beginning, f"first {lower[:2]}", f"last {lower[-3:]}"
        *forms, first, last = map(crc32, map(_as_bytes, hashed))
        return _PACKED_WORD.pack(
            row,
            *forms,
            _shape_bucket(word[:5].translate(_ASCII_SHAPES)),
            first % AFFIX_BUCKETS,
            last % AFFIX_BUCKETS,
            _rarity(lower, row),
            word[0].isupper(),
            len(word) > 1 and word.isupper(),
            word[0].isdigit(),
            len(word) == 4 and word.isdigit(),
            row == NO_VECTOR,
            not word[-1].isalnum(),
            lower in NEGATIONS,
            min(len(word), 16) / 16,
            0,
            0,
            _character_codes(word[:CHARACTERS]),
            word in (".", "!", "?", "..."),
            is_abbreviation(word),
            word in ('"', "'", ")", "]"),
            token == ":",
        )


def _follow_layout(words: Words, marked: NDArray[np.uint16]) -> None:
    """Start a sentence with each line. Lent tokens have no place of their own to be joined at."""
    flags = words["flags"]
    words["marks"] = marked
    is_line = marked & marks.STARTS_LINE > 0
    flags[marked & (marks.LENT | marks.STARTS_VALUE | marks.STARTS_LINE) > 0, JOINED] = 0
    flags[is_line, STARTS_SENTENCE] = 1
    # Only a paragraph's first line is skimmed sentence by sentence.
    opens = marked & marks.STARTS_BLOCK > 0
    is_listed = marked[1:] & (marks.IN_ITEM | marks.IN_CODE) > 0
    opens[1:] &= ~(is_listed & words["is_colon"][:-1])  # A list is read with its lead.
    is_held = (marked & (marks.IN_ITEM | marks.IN_ROW) > 0) | is_line
    words["marks"] |= (is_held & ~opens) * np.uint16(marks.HELD)


def sentence_numbers(words: Words) -> NDArray[np.intp]:
    """Number each token's sentence, from 0."""
    starts = words["flags"][:, STARTS_SENTENCE].astype(np.intp)
    starts[0] = 0
    return starts.cumsum()


def matched_rarity(question: Words, context: Words) -> float:
    """Add up the rarity of the question's words whose stems the context has."""
    is_found = (question["forms"][:, STEM, None] == context["forms"][:, STEM]).any(axis=1)
    return float(np.dot(is_found, question["rarity"]))


def matched_closely(question: Words, context: Words) -> float:
    """Count a word as `matched_rarity` does, again if it is in the sentence that has most of the
    question, and again for standing beside its neighbour of the question.
    """
    same = question["forms"][:, STEM, None] == context["forms"][:, STEM].copy()
    starts, rarity = context["flags"][:, STARTS_SENTENCE].nonzero()[0], question["rarity"]
    in_sentences = np.logical_or.reduceat(same, starts, axis=1)
    in_pairs = (same[1:, 1:] & same[:-1, :-1]).any(axis=1) @ (rarity[1:] + rarity[:-1])
    total = rarity @ in_sentences.any(axis=1) + (rarity @ in_sentences).max()
    return float(total + _PAIR_WEIGHT * in_pairs)


def part_numbers(words: Words) -> NDArray[np.intp]:
    """Number each token's part, from 0: its sentence, or its whole list, row or run of lines."""
    starts = (words["flags"][:, STARTS_SENTENCE] > 0) & (words["marks"] & marks.HELD == 0)
    starts[0] = False
    return np.cumsum(starts, dtype=np.intp)


def _character_codes(word: str) -> bytes:
    return word.encode() if word.isascii() else bytes(min(ord(c), 128 + ord(c) % 128) for c in word)


@lru_cache(4096)
def _shape_bucket(letters: str) -> int:
    """The shape of "Paris" is "Xxxxx", and that of "1,200" is "d,ddd"."""
    shape = (
        "d" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in letters
    )
    return crc32(_as_bytes(f"shape {''.join(shape)}")) % AFFIX_BUCKETS


def _rarity(word: str, row: int) -> float:
    """Rise from 0, for punctuation and the commonest words, to 1 for a word without a vector."""
    if not word[-1].isalnum():
        return 0.0
    if row == NO_VECTOR:
        return 1.0
    # A number is telling however common it is.
    least = 0.6 if word[0].isdigit() else 0.0
    return min(max((math.log(row) - 3) / 8, least), 1.0)
