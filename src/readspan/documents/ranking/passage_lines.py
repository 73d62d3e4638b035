"""A passage as lines, each with the texts that say what it is about. No question is needed yet.

A line is a sentence of a paragraph, or any other block whole.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from readspan.documents.ranking.expectations import kinds_in
from readspan.documents.ranking.terms import terms_of
from readspan.text.blocks import Block, Context, Kind
from readspan.text.sentences import sentence_ends

ROLES = ("own", "label", "columns", "heading", "lead", "before", "after", "headings", "titles")
_IN_LISTS = (Kind.ITEM, Kind.ROW, Kind.CODE, Kind.LABEL)
_SPEAKS_TO_READER = re.compile(r"\b(?:you|your|we|our|must|should|may)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Lines:
    edges: np.ndarray  # (lines, 2) characters
    traits: np.ndarray  # (lines, traits)
    roles: np.ndarray  # (lines, roles) the number of the text in each of `ROLES`
    terms: np.ndarray  # Those of all the texts, joined.
    starts: np.ndarray  # (texts,) each one's first term


@lru_cache(2048)
def lines_of(context: Context) -> Lines:
    texts: dict[str, int] = {}
    lines = list(_split(context))
    own = [context.text[line.start : line.end] for line in lines]
    headings, lead, roles, traits = [*context.headings], "", [], []
    for at, (line, text) in enumerate(zip(lines, own, strict=True)):
        previous = lines[at - 1] if at else None
        before, after = own[at - 1] if at else "", "".join(own[at + 1 : at + 2])
        if line.kind not in _IN_LISTS:
            lead = ""
        elif previous and previous.kind not in _IN_LISTS:
            lead = before
        columns = " ".join(cell.heading for cell in line.cells)
        label, above = _label(context.text, line), (" ".join(headings), " ".join(context.titles))
        around = text, label, columns, "".join(headings[-1:]), lead, before, after, *above
        roles.append([texts.setdefault(each, len(texts)) for each in around])
        traits.append([*_traits(line, text), *_ties(line, previous, before), at / len(lines)])
        if line.kind is Kind.HEADING:
            headings.append(text)
    terms = list(map(terms_of, texts))
    return Lines(
        np.array([(line.start, line.end) for line in lines]),
        np.array(traits, np.float32),
        np.array(roles),
        np.concatenate(terms),
        np.array([0, *accumulate(map(len, terms[:-1]))]),
    )


def _split(context: Context) -> Iterator[Block]:
    for block in context.blocks or ():
        is_prose = block.kind is Kind.PARAGRAPH
        ends = sentence_ends(context.text, block.start, block.end) if is_prose else ()
        for start, end in pairwise((block.start, *ends, block.end)):
            yield block._replace(start=start, end=end)


def _label(text: str, line: Block) -> str:
    """Give a row's first cell, or what stands before a value."""
    if not line.cells:
        return ""
    first = line.cells[0]
    return text[line.start : first.end if line.kind is Kind.ROW else first.start]


def _traits(line: Block, text: str) -> list[float]:
    words = text.split()
    return [
        *(line.kind is kind for kind in Kind),
        *kinds_in(text),
        math.log1p(len(words)) / 3,
        sum(word[0].isupper() for word in words[1:]) / max(len(words), 1),
        math.log1p(len(line.cells)),
        bool(line.code),
        bool(_SPEAKS_TO_READER.search(text)),
        *(text.rstrip("*_ ").endswith(mark) for mark in ".:?"),
    ]


def _ties(line: Block, previous: Block | None, before: str) -> list[float]:
    return [
        previous is None,
        previous is not None and previous.is_heading,
        previous is not None and previous.end == line.start,
        line.continues,
        *(before.rstrip("*_ ").endswith(mark) for mark in ":?"),
    ]
