"""A passage as lines, each with the texts that say what it is about. No question is needed yet.

A line is a sentence of a paragraph, or any other block whole. Model folders store weights for the
roles and the traits, so their order and length never change.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

import numpy as np

from readspan.documents.ranking.terms import TERM, terms_of
from readspan.text.blocks import Block, Context, Kind
from readspan.text.sentences import sentence_ends
from readspan.text.stems import spaced_words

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
    edges: list[tuple[int, int]]  # characters
    traits: np.ndarray  # (lines, traits)
    roles: np.ndarray  # (lines, roles) the number of the text in each of `ROLES`
    terms: bytes  # Those of all the texts, joined.
    sizes: np.ndarray  # (texts,) each one's number of terms


@lru_cache(2048)
def lines_of(context: Context) -> Lines:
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
    terms = list(map(terms_of, numbers))
    return Lines(
        [line[1:] for line in lines],
        np.array(traits, np.float32).reshape(len(lines), -1),
        np.array(list(map(numbers.get, around))).reshape(len(lines), -1),
        b"".join(terms),
        np.array(list(map(len, terms))) // TERM.itemsize,
    )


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
