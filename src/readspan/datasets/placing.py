"""Find where in its context a labelled answer stands."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from readspan.datasets.examples import Reference
from readspan.datasets.labels import Label
from readspan.datasets.respelling import other_spellings
from readspan.text.comparing import content_stems
from readspan.text.tokens import sentence_edges

Stretch = tuple[int, int]

_ALIKE = {c: f"[{group}]" for group in ("'‘’", '"“”„', "-‐–—−") for c in group}
# Matches between two characters of one word or number. Other scripts join words without a space.
_INSIDE = re.compile(r"(?<=[A-Za-zÀ-ɏ])[A-Za-zÀ-ɏ]|(?P<number>(?<=\d)[.,]?\d|(?<=\d[.,])\d)")
_SPOKEN = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "``": '"', "''": '"'}
_STORED = re.compile("|".join([*_SPOKEN, r"\\[nrt]"]))
_PIECE = re.compile(r"\w+|\S")
# After a piece of a tokenised text: its tokenizer may have put the space there.
_MAY_TOUCH = re.compile(r"(?<=\W)|\s*(?:[^\w\s]|n['’]t\b|not\b|na\b)")
# Between sentences that fit alike, the question's words within this many characters decide.
_NEAR = 40


class Repair(StrEnum):
    MOVED = "offsets moved"
    CHOSEN = "answers placed at the best of several occurrences"
    RESPELLED = "answers respelled as in their context"


def place(label: Label, question: str, context: str) -> tuple[Reference | None, Repair | None]:
    """Give the answer in the context's own words, or None where it is not there."""
    if label.text is None:
        return _place_by_offsets(label, context)
    text = label.text.strip()
    stated = None if label.start is None else label.start + label.text.index(text)
    if stated is not None and stated >= 0 and text and context.startswith(text, stated):
        return Reference(text, stated), None
    spans = occurrences(text, context, in_words=stated is not None)
    if not spans:
        return None, None
    if stated is None:
        start, end = best_fit(spans, question, context)
        repair = Repair.CHOSEN if len(spans) > 1 else None
    else:
        # Where another way of counting lands exactly on the answer, that was the labeller's way.
        meant = set(_recounted(stated, context))
        start, end = min(spans, key=lambda span: (span[0] not in meant, abs(span[0] - stated)))
        repair = Repair.MOVED
    is_same = context[start:end] == text
    return Reference(context[start:end], start), repair if is_same else Repair.RESPELLED


def occurrences(text: str, context: str, *, in_words: bool = False) -> list[Stretch]:
    """List the exact matches or, failing those, the matches of ever looser spellings.

    A match within a word counts only if there is no other, or if `in_words` is set.
    """
    partial: list[Stretch] = []
    for spans in _matches(text, context) if text else ():
        edges = [[_INSIDE.match(context, at) for at in span] for span in spans]
        # "12" is never the answer in "2012", but "tenant" may be in "tenants".
        kept = [
            s for s, e in zip(spans, edges, strict=True) if not any(m and m["number"] for m in e)
        ]
        whole = [span for span, inside in zip(spans, edges, strict=True) if not any(inside)]
        if whole or (kept and in_words):
            return kept if in_words else whole
        partial = partial or kept
    return partial


def best_fit(spans: Sequence[Stretch], question: str, context: str) -> Stretch:
    """Choose the occurrence with the most of the question's words around it."""
    if len(spans) == 1:
        return spans[0]
    asked = content_stems(question)

    def merit(span: Stretch) -> tuple[int, int]:
        first, last = sentence_edges(context, *span)
        near = context[max(span[0] - _NEAR, first) : min(span[1] + _NEAR, last)]
        return len(asked & content_stems(context[first:last])), len(asked & content_stems(near))

    return max(spans, key=merit)


def _matches(text: str, context: str) -> Iterator[list[Stretch]]:
    starts, at = [], context.find(text)
    while at >= 0:
        starts.append(at)
        at = context.find(text, at + 1)
    yield [(start, start + len(text)) for start in starts]
    yield other_spellings(text, context)
    # As typed from the page: any letter case, spacing and kind of quote, perhaps with a full stop.
    for typed in filter(None, dict.fromkeys([text, text.strip("\"“”'‘’.,;: ")])):
        forms = dict.fromkeys(unicodedata.normalize(form, typed) for form in ("NFC", "NFD"))
        pattern = "|".join(r"\s+".join(map(_pattern, form.split())) for form in forms)
        yield [match.span() for match in re.finditer(pattern, context, re.IGNORECASE)]
    # As a tool stored it: with a line break spelled out, or cut into tokens.
    spoken = _STORED.sub(lambda sign: _SPOKEN.get(sign[0], " "), text)
    pieces = [_pattern(piece) for piece in _PIECE.findall(spoken)]
    gaps = (
        r"\s*" if _MAY_TOUCH.match(spoken, m.end()) else r"\s+" for m in _PIECE.finditer(spoken)
    )
    if pattern := "".join(chain(*zip(pieces, gaps, strict=True)))[: -len(r"\s*")]:
        yield [match.span() for match in re.finditer(pattern, context, re.IGNORECASE)]


def _pattern(word: str) -> str:
    return "".join(_ALIKE.get(character) or re.escape(character) for character in word)


def _place_by_offsets(label: Label, context: str) -> tuple[Reference | None, Repair | None]:
    """Place a label that has only offsets, counting them in the way that splits no word."""
    assert label.start is not None
    assert label.end is not None
    spans = zip(_recounted(label.start, context), _recounted(label.end, context), strict=True)
    fitting = [(a, b) for a, b in spans if 0 <= a < b <= len(context) and context[a:b].strip()]
    if not fitting:
        return None, None

    def faults(span: Stretch) -> int:
        cuts = sum(bool(_INSIDE.match(context, at)) for at in span)
        return 2 * cuts + context[span[0]].isspace()

    start, end = min(fitting, key=faults)
    text = context[start:end].strip()
    repair = None if (start, end) == (label.start, label.end) else Repair.MOVED
    return Reference(text, context.index(text, start)), repair


def _recounted(offset: int, context: str) -> list[int]:
    """Give the offset, then its place if it counted UTF-16 units, other line ends, or both."""
    offset = min(offset, 4 * len(context))
    return [offset, *(int(counts.searchsorted(offset, "right")) - 1 for counts in _counts(context))]


@lru_cache(2)
def _counts(context: str) -> list[NDArray[np.int32]]:
    """Give each character's offset as counted in UTF-16, with the other line ends, and both."""
    codes = np.frombuffer(context.encode("utf-32-le", "surrogatepass"), np.uint32)
    is_wide, is_return = codes > 0xFFFF, codes == ord("\r")
    extra = -1 * is_return if is_return.any() else 1 * (codes == ord("\n"))
    widths = (1 + is_wide, 1 + extra, 1 + is_wide + extra)
    # An offset past the end stays past it.
    return [np.concatenate([[0], width, [1]]).cumsum(dtype=np.int32) for width in widths]
