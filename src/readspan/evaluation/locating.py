"""Find a labelled answer among a file's passages, though it was typed without the markup."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from readspan.datasets.document_questions import DocumentQuestion
from readspan.documents.passages import Passage
from readspan.text.blocks import Context, Kind
from readspan.text.comparing import content_stems

_WORD = re.compile(r"[^\W_]+")
# A long answer is also known by this many words at each end: a list's numbers may stand between.
_ENDS = 3
_NEAR = 120

_InFile = tuple[str, Passage]  # With its file's path.


@dataclass(frozen=True)
class Occurrence:
    path: str
    passage: Passage
    start: int  # In the passage's text.
    end: int


def locate(question: DocumentQuestion, passages: Sequence[_InFile]) -> Occurrence | None:
    """Find the first answer that any passage has, where it best fits the question."""
    near, asked = content_stems(question.near), content_stems(question.question)

    def merit(found: Occurrence) -> tuple[int, int]:
        context = found.passage.context
        around = content_stems(context.text[max(found.start - _NEAR, 0) : found.end + _NEAR])
        above = content_stems(" ".join(context.headings))
        return len(near & around), len(asked & around) + len(asked & (around | above))

    for answer in question.answers:
        for is_exact in (True, False):
            found = [
                Occurrence(path, passage, *span)
                for path, passage in passages
                for span in occurrences(answer, passage.context, is_exact=is_exact)
            ]
            if found:
                return max(found, key=merit)
    return None


def holds_answer(question: DocumentQuestion, passage: Passage) -> bool:
    spans = (occurrences(answer, passage.context, is_exact=False) for answer in question.answers)
    return any(next(each, None) for each in spans)


def occurrences(answer: str, context: Context, *, is_exact: bool) -> Iterator[tuple[int, int]]:
    typed = list(_WORD.finditer(answer))
    if not typed:
        yield from (match.span() for match in re.finditer(re.escape(answer), context.text))
        return
    wanted = [_plain(match[0]) for match in typed]
    words, places = _words(context)
    before, after = answer[: typed[0].start()], answer[typed[-1].end() :]
    for first in (at for at, word in enumerate(words) if word == wanted[0]):
        last = _last_word(words, first, wanted, is_exact=is_exact)
        if last is not None:
            start, end = places[first][0], places[last][1]
            start -= len(before) * context.text.endswith(before, 0, start)
            yield start, end + len(after) * context.text.startswith(after, end)


def _last_word(words: list[str], first: int, wanted: list[str], *, is_exact: bool) -> int | None:
    if words[first : first + len(wanted)] == wanted:
        return first + len(wanted) - 1
    if is_exact or len(wanted) < 2 * _ENDS or words[first : first + 2] != wanted[:2]:
        return None
    for stop in range(first + len(wanted) * 3 // 4, first + len(wanted) * 3 // 2 + 1):
        if stop <= len(words) and words[stop - _ENDS : stop] == wanted[-_ENDS:]:
            return stop - 1
    return None


@lru_cache(1024)
def _words(context: Context) -> tuple[list[str], list[tuple[int, int]]]:
    stretches = [
        stretch[:2]
        for block in context.blocks or ()
        for stretch in (block.cells if block.kind is Kind.ROW else [(block.start, block.end)])
    ]
    matches = [match for stretch in stretches for match in _WORD.finditer(context.text, *stretch)]
    return [_plain(match[0]) for match in matches], [match.span() for match in matches]


def _plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold()
