"""Passages as lines, each with the texts that say what it is about. No question is needed yet.

A line is a sentence of a paragraph, or any other block whole. Model folders store weights for the
roles and the traits, so their order and length never change.
"""

import math
import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from zlib import crc32

import numpy as np

from readspan.models.opening import bundled_lexicon
from readspan.reading.backends.kernel import ONNX_RUNTIME, KernelTerms, chosen_path
from readspan.text.blocks import Block, Context, Kind
from readspan.text.comparing import content_words, spaced_words, stem_of
from readspan.text.tokens import sentence_ends

# A word as numbers, so that many texts are compared with a question at once.
TERM = np.dtype([("row", np.int32), ("stem", np.uint32), ("onset", np.uint32)])
_PACKED, _NO_TERM = struct.Struct("=iII"), bytes(TERM.itemsize)
# Words that begin with the same few letters are often kin: "payable" and "payment", "Sep" and
# "September".
_ONSET = 3
ROLES = ("own", "label", "columns", "heading", "lead", "before", "after", "headings", "titles")
_IN_LISTS = (Kind.ITEM, Kind.ROW, Kind.CODE, Kind.LABEL)
# These three look at `spaced_words`, where a pattern that begins with a space is quick.
_NUMBER = re.compile(
    r" (?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|thirty|hundred"
    r"|half|once|twice|no|none|free|unlimited|[fs]\w++(?<=\w\wty)|\w{5,}+(?<=teen)) "
)
_TIME = re.compile(
    r" (?:hour|minute|week|month|year|quarter|annual|dail|night|morning|noon|spring|summer"
    r"|fall|autumn|winter|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
_SPEAKS_TO_READER = re.compile(r" (?:you|your|we|our|must|should|may) ")
_DIGIT, _UNIT = re.compile(r"\d"), re.compile(r"[$€£¥%]")
_DATE = re.compile(r"\d[-/:]\d|\b[12]\d{3}\b")
_IS_KIND = {kind: [kind is other for other in Kind] for kind in Kind}


@dataclass(frozen=True)
class Lines:
    """Those of several passages, in order."""

    edges: list[list[tuple[int, int]]]  # For each passage, its lines' characters.
    traits: np.ndarray  # (lines, traits)
    roles: np.ndarray  # (lines, roles) the number of the text in each of `ROLES`
    first_texts: np.ndarray  # (passages,) the number of each one's first text
    texts: tuple[bytes, ...]  # Each one's `TERM` records.


# A document that has few passages gives them all to each of its questions.
@lru_cache(2)
def lines_of(contexts: tuple[Context, ...]) -> Lines:
    edges, traits, roles, texts = zip(*map(_lines_of_one, contexts), strict=True)
    first_texts = np.array([0, *accumulate(map(len, texts[:-1]))])
    numbers = np.concatenate(roles) + first_texts.repeat(list(map(len, edges)))[:, None]
    each = tuple(chain.from_iterable(texts))
    return Lines(list(edges), np.concatenate(traits), numbers, first_texts, each)


def as_terms(words: Sequence[str]) -> np.ndarray:
    return np.frombuffer(b"".join(map(_term, words)), TERM)


@lru_cache(2048)
def _lines_of_one(
    context: Context,
) -> tuple[list[tuple[int, int]], np.ndarray, np.ndarray, list[bytes]]:
    """Give the lines' edges, traits and roles, and each text's terms."""
    lines = [(block, *edges) for block in context.blocks or () for edges in _split(context, block)]
    own = [context.text[start:end] for _, start, end in lines]
    headings, titles, lead = [*context.headings], " ".join(context.titles), ""
    around: list[str] = []
    traits: list[float] = []
    previous, previous_end, before = None, -1, ""
    for at, (block, start, end) in enumerate(lines):
        text, after = own[at], "".join(own[at + 1 : at + 2])
        if block.kind not in _IN_LISTS:
            lead = ""
        elif previous and previous.kind not in _IN_LISTS:
            lead = before
        around += text, *_names(context.text, block, start), "".join(headings[-1:]), lead
        around += before, after, " ".join(headings), titles
        traits += _traits(block, text)
        traits += previous is None, bool(previous and previous.is_heading), previous_end == start
        ending = before.rstrip("*_ ")[-1:]
        traits += block.continues, ending == ":", ending == "?", at / len(lines)
        if block.kind is Kind.HEADING:
            headings.append(text)
        previous, previous_end, before = block, end, text
    numbers = {text: number for number, text in enumerate(dict.fromkeys(around))}
    return (
        [line[1:] for line in lines],
        np.array(traits, np.float32).reshape(len(lines), -1),
        np.array(list(map(numbers.get, around))).reshape(len(lines), -1),
        list(map(_terms_of, numbers)),
    )


@lru_cache(4096)
def _terms_of(text: str) -> bytes:
    """Give a term that matches nothing, so that no text is empty, and then one for each word."""
    kernel, spaced = kernel_terms(), spaced_words(text)
    found = kernel.find(spaced) if kernel and spaced.isascii() else None
    return _NO_TERM + (b"".join(map(_term, content_words(text))) if found is None else found)


@cache
def kernel_terms() -> KernelTerms | None:
    path = chosen_path()
    return None if path == ONNX_RUNTIME else KernelTerms(path, bundled_lexicon())


@lru_cache(2**16)
def _term(word: str) -> bytes:
    stem, onset = stem_of(word).encode(errors="replace"), word[:_ONSET].encode(errors="replace")
    return _PACKED.pack(bundled_lexicon().table.row_of(word, word), crc32(stem), crc32(onset))


def _split(context: Context, block: Block) -> Iterable[tuple[int, int]]:
    is_prose = block.kind is Kind.PARAGRAPH
    ends = sentence_ends(context.text, block.start, block.end) if is_prose else ()
    return pairwise((block.start, *ends, block.end))


def _names(text: str, block: Block, start: int) -> tuple[str, str]:
    """Give a row's first cell or what stands before a value, and the headings of the columns."""
    if not block.cells:
        return "", ""
    first = block.cells[0]
    label = text[start : first.end if block.kind is Kind.ROW else first.start]
    return label, " ".join([cell.heading for cell in block.cells])


def _traits(block: Block, text: str) -> list[float]:
    words, spaced, ending = text.split(), f" {spaced_words(text)} ", text.rstrip("*_ ")[-1:]
    has_digit = bool(_DIGIT.search(text))
    return [
        *_IS_KIND[block.kind],
        has_digit,
        has_digit or bool(_NUMBER.search(spaced)),
        "day" in spaced or bool(_TIME.search(spaced)),
        bool(_UNIT.search(text)),
        "@" in text,
        "://" in text or "www." in text.lower(),
        has_digit and bool(_DATE.search(text)),
        math.log1p(len(words)) / 3,
        sum(map(str.isupper, map(itemgetter(0), words[1:]))) / max(len(words), 1),
        math.log1p(len(block.cells)),
        bool(block.code),
        bool(_SPEAKS_TO_READER.search(spaced)),
        ending == ".",
        ending == ":",
        ending == "?",
    ]
