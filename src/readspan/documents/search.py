"""Read the passages that an index finds, and weigh its evidence with the reader's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from readspan.documents.index import Hit, Index
from readspan.documents.relevance import describe, relevance
from readspan.reading.answer import Answer
from readspan.reading.reader import Reader
from readspan.text.limits import check_pair, check_top_k
from readspan.text.sentences import BLOCK_END, sentence_around

# A collection of no more passages than this is read whole.
PASSAGES_READ = 12
# Where a block ends without a stop, the network is shown one: it sees no white space.
_OPEN_END = re.compile(rf"(?<![.!?:;,\s])(?<![.!?][\"'”’)\]]){BLOCK_END}")


@dataclass(frozen=True)
class DocumentAnswer(Answer):
    """An answer from a file. `start` and `end` count characters of that file's text."""

    file: str | None = None  # None for "no answer".
    page: int | None = None  # Of a PDF, from 1: the one on which the answer starts.
    sentence: str = ""
    highlight: tuple[int, int] = (0, 0)  # The answer's characters in `sentence`.

    @property
    def best_guess(self) -> "DocumentAnswer | None":
        guess = super().best_guess
        return guess if isinstance(guess, DocumentAnswer) else None

    def as_record(self) -> dict[str, Any]:
        place = {"file": self.file, "page": self.page, "sentence": self.sentence}
        return {**super().as_record(), **place, "highlight": list(self.highlight)}


@dataclass(frozen=True)
class Reading:
    """The passages read for a question, each with its spans as the reader alone scores them."""

    spans: list[list[DocumentAnswer]]
    evidence: NDArray[np.float64]  # (passages, features), for `relevance`


def read_passages(
    reader: Reader, index: Index, size: int, question: str, top_k: int = 1
) -> Reading:
    """Read the likeliest of the index's `size` passages."""
    check_pair(question, "")
    check_top_k(top_k)
    hits = index.search(question, max(PASSAGES_READ, top_k))
    hits.sort(key=lambda hit: (-hit.strength, hit.path, hit.passage.start))
    read = [(hit, spans) for hit in hits if (spans := _spans(reader, question, hit, top_k))]
    found = [(hit, spans[0], spans[0].sentence) for hit, spans in read]
    return Reading([spans for _, spans in read], describe(question, found, size))


def find_answers(
    reader: Reader, index: Index, size: int, question: str, top_k: int = 1
) -> list[DocumentAnswer]:
    """Give the best spans of all the passages, none overlapping. This never abstains."""
    reading = read_passages(reader, index, size, question, top_k)
    # One passage is a context like any other, and retrieval has nothing to add.
    chances = relevance(reading.evidence) if size > 1 else [1.0] * len(reading.spans)
    weighed = [
        replace(
            span,
            score=chance * span.score,
            no_answer_probability=1 - chance * (1 - span.no_answer_probability),
        )
        for spans, chance in zip(reading.spans, chances, strict=True)
        for span in spans
    ]
    kept: list[DocumentAnswer] = []
    for span in sorted(weighed, key=lambda span: -span.score):
        if len(kept) < top_k and not any(_overlap(span, other) for other in kept):
            kept.append(span)
    return [replace(span, no_answer_probability=kept[0].no_answer_probability) for span in kept]


def decide(reader: Reader, spans: Sequence[DocumentAnswer]) -> DocumentAnswer:
    """Give the best of the spans, or "no answer" with it as a guess."""
    best = max(spans, key=lambda span: span.score, default=None)
    reply = reader.decide([best] if best else [])
    return (
        best
        if best and reply
        else DocumentAnswer("", 0, 0, reply.score, reply.score, _withheld=best)
    )


def _spans(reader: Reader, question: str, hit: Hit, top_k: int) -> list[DocumentAnswer]:
    passage, spans = hit.passage, []
    text = passage.text
    # The stop takes the place of the block's end, and the space after it moves offsets by one.
    stops = [match.start() + n for n, match in enumerate(_OPEN_END.finditer(text))]
    for span in reader.answers(question, _OPEN_END.sub(". ", text), top_k):
        start, end = (at - sum(stop < at - 1 for stop in stops) for at in (span.start, span.end))
        start, end = _in_one_block(text, start, end)
        if start < end:
            sentence, first, last = sentence_around(text, start, end)
            spans.append(
                DocumentAnswer(
                    text[start:end],
                    passage.start + start,
                    passage.start + end,
                    span.score,
                    span.no_answer_probability,
                    file=hit.path,
                    page=passage.pages.at(passage.start + start),
                    sentence=sentence,
                    highlight=(first, last),
                )
            )
    return spans


def _in_one_block(text: str, start: int, end: int) -> tuple[int, int]:
    """Of a span that crosses the end of a block, keep the longest part."""
    parts = re.compile(rf"\S(?:[^{BLOCK_END}]*\S)?").finditer(text, start, end)
    longest = max(parts, key=lambda part: len(part[0].split()), default=None)
    return longest.span() if longest else (0, 0)


def _overlap(one: DocumentAnswer, other: DocumentAnswer) -> bool:
    return one.file == other.file and one.start < other.end and other.start < one.end
