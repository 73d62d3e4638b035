"""Cut a document into passages: pieces that are retrieved alone, and mostly fit one window."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from readspan.documents.document import Document, Pages
from readspan.text.sentences import BLOCK_END, sentence_ends

# In words, so that the cuts do not depend on line ends. Short blocks are gathered up to the first.
_ENOUGH = 60
_MOST = 230
# Text without sentence ends is cut into stretches this long.
_STRETCH = 40
_BLOCK = re.compile(rf"\S[^{BLOCK_END}]*")
_SOME_WORDS = re.compile(rf"(?:\S{{1,200}}\s*){{1,{_STRETCH}}}")
_FINISHED = re.compile(r"""[.!?]["'”’)\]]*\s*$""")


@dataclass(frozen=True)
class Passage:
    text: str
    start: int  # In the document's text.
    pages: Pages


@dataclass(frozen=True)
class _Piece:
    start: int
    end: int
    words: int
    may_close: bool  # It ends a paragraph. A heading or a label belongs with what follows.


def split_passages(document: Document) -> list[Passage]:
    """Cover every word. Where a cut falls inside a paragraph, a sentence stands on both sides."""
    text = document.text
    groups: list[list[_Piece]] = [[]]
    words = 0
    for piece in _pieces(text):
        group = groups[-1]
        if group and words >= _ENOUGH and group[-1].may_close:
            groups.append([])
        elif group and words + piece.words > _MOST:
            last = group[-1]
            is_repeated = not last.may_close and last.words + piece.words <= _MOST
            groups.append([last] if is_repeated else [])
        if groups[-1] is not group:
            words = sum(kept.words for kept in groups[-1])
        groups[-1].append(piece)
        words += piece.words
    edges = [(group[0].start, group[-1].end) for group in groups if group]
    return [Passage(text[a:b], a, document.pages.between(a, b)) for a, b in edges]


def _pieces(text: str) -> Iterator[_Piece]:
    """Yield each block whole if it is short enough, and otherwise its sentences."""
    for block in _BLOCK.finditer(text):
        start, end = block.span()
        if (words := _count(block[0])) <= _MOST:
            is_finished = bool(_FINISHED.search(text, max(start, end - 12), end))
            yield _Piece(start, end, words, is_finished or words >= _ENOUGH)
            continue
        for stop in (*sentence_ends(text, start, end), end):
            if (words := _count(text[start:stop])) > _MOST // 2:
                for some in _SOME_WORDS.finditer(text, start, stop):
                    yield _Piece(*some.span(), _STRETCH, some.end() == end)
            elif words:
                yield _Piece(start, stop, words, stop == end)
            start = stop


def _count(text: str) -> int:
    # Characters count too, or a megabyte without a space would be one word.
    words = text.split()
    return max(len(words), sum(map(len, words)) // 20)
