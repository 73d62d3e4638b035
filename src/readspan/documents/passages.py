"""Cut a document into passages: runs of blocks that are retrieved alone, and fit one window."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from readspan.documents.signposts import signposts
from readspan.formats.document import Document, tidy
from readspan.text.blocks import Block, Context, Kind, Pages
from readspan.text.tokens import sentence_ends

# In words, so that the cuts do not depend on line ends. A passage ends before a heading once it
# has the first number, between paragraphs once it has the second, and anywhere at the third.
_SOME, _ENOUGH, _MOST = 25, 70, 200
# Text without sentence ends is cut into stretches this long.
_STRETCH = 40
_SOME_WORDS = re.compile(rf"(?:\S{{1,200}}\s*){{1,{_STRETCH}}}")
_MOST_HEADINGS = 3
_TITLE_WORDS = 15


@dataclass(frozen=True)
class Passage:
    context: Context
    start: int  # In the document's text.
    pages: Pages
    title: str  # Its document's, if a person would see one.

    @property
    def text(self) -> str:
        return self.context.text


def split_passages(document: Document, name: str = "") -> list[Passage]:
    """Cover every word but those of a table of contents and of pages' labels.

    Where a cut falls inside a paragraph, a sentence stands on both sides.
    `name` is the file's path from the folder that was asked.
    """
    text, passages = document.text, []
    above: list[Block] = []  # The title, and the headings that the next block is under.
    stretches = _between_signposts(document)
    title, is_shown = _title(replace(document, blocks=[b for s in stretches[:9] for b in s[:10]]))
    for group in (g for blocks in stretches for g in _groups(replace(document, blocks=blocks))):
        if group[0].kind is Kind.TITLE:
            title, is_shown, above = _named(text, group[0]), True, []
        elif group[0].is_heading:
            above = [heading for heading in above if heading.level < group[0].level]
        start, end = group[0].start, group[-1].end
        headings = [_named(text, heading) for heading in above[-_MOST_HEADINGS:]]
        context = Context(
            text[start:end],
            tuple(block.moved(-start) for block in _rejoined(group)),
            _titles(name, title) if name or is_shown else (),
            tuple(heading for heading in headings if heading != title),
        )
        passages.append(
            Passage(context, start, document.pages.between(start, end), title * is_shown)
        )
        for block in (block for block in group if block.kind is Kind.HEADING):
            above = [*(heading for heading in above if heading.level < block.level), block]
    return passages


def _between_signposts(document: Document) -> list[list[Block]]:
    stretches: list[list[Block]] = [[]]
    ahead = signposts(document)[::-1]
    for block in document.blocks:
        while ahead and ahead[-1][0] < block.end:
            start, end = ahead[-1]
            if before := document.text[block.start : start].rstrip():
                stretches[-1].append(block.between(block.start, block.start + len(before)))
            stretches += [[]] * bool(stretches[-1])
            after = document.text[max(end, block.start) : block.end].lstrip()
            block = block.between(block.end - len(after), block.end)
            if end > block.end:
                break
            ahead.pop()
        if block.start < block.end:
            stretches[-1].append(block)
    return stretches


def _title(document: Document) -> tuple[str, bool]:
    """Take the first heading, if it is near the top, and otherwise the first words. Say which."""
    top = document.blocks[:10]
    first = next((block for block in top if block.is_heading and block.level < 3), None)
    return _named(document.text, first or top[0]) if top else "", first is not None


def _named(text: str, block: Block) -> str:
    words = tidy(text[block.start : min(block.end, block.start + 200)]).lstrip("# ").split()
    return " ".join(words[:_TITLE_WORDS])


def _titles(name: str, title: str) -> tuple[str, ...]:
    """Give a file's name as words, and the title too unless the name says it all."""
    path = PurePath(name)
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", " ".join([*path.parts[-3:-1], path.stem]))
    words = tidy(re.sub(r"_|(?<!\d)-|-(?!\d)", " ", spaced))
    is_said = set(re.findall(r"\w+", title.lower())) <= set(re.findall(r"\w+", words.lower()))
    return tuple(filter(None, (words, "" if is_said and words else title)))


def _groups(document: Document) -> Iterator[list[Block]]:
    text, group, words = document.text, list[Block](), 0
    for block, size, run in _runs(document):
        if group and _ends_before(text, group, words, block, run):
            yield group
            group, words = [], 0
        elif group and words + size > _MOST and not group[-1].is_heading:
            yield group
            last = _count(text[group[-1].start : group[-1].end])
            is_repeated = group[-1].end == block.start and last + size <= _MOST
            group, words = ([group[-1]], last) if is_repeated else ([], 0)
        group.append(block)
        words += size
    if group:
        yield group


def _ends_before(text: str, group: Sequence[Block], words: int, block: Block, run: int) -> bool:
    """A heading or a line that leads into a list stays with what follows, and a list together."""
    last = group[-1]
    if block.kind is Kind.TITLE or (words > _MOST and last.is_heading):
        return True
    if last.is_heading or block.continues or last.end == block.start:
        return False
    if block.is_heading:
        return words >= _SOME
    if block.kind is last.kind and block.kind in (Kind.ROW, Kind.LABEL):
        return words >= _ENOUGH * 3 // 2
    is_lead = text[last.end - 1] == ":" or block.kind in (Kind.ITEM, Kind.CODE, Kind.ROW)
    return not is_lead and (words >= _ENOUGH or (words >= _SOME and words + run > _MOST))


def _runs(document: Document) -> Iterator[tuple[Block, int, int]]:
    """Yield each piece, its words, and those from it to the end of any list that it leads into."""
    pieces = [piece for block in document.blocks for piece in _pieces(document.text, block)]
    runs = [size for _, size in pieces]
    for at in reversed(range(1, len(pieces))):
        if pieces[at][0].continues or pieces[at][0].kind is Kind.ITEM:
            runs[at - 1] += runs[at]
    return ((*piece, run) for piece, run in zip(pieces, runs, strict=True))


def _pieces(text: str, block: Block) -> Iterator[tuple[Block, int]]:
    """Yield a block whole if it is short enough, and otherwise its sentences. Count their words."""
    start, end = block.start, block.end
    if (size := _count(text[start:end])) <= _MOST:
        yield block, size
        return
    for stop in (*sentence_ends(text, start, end), end):
        if (size := _count(text[start:stop])) > _MOST // 2:
            for some in _SOME_WORDS.finditer(text, start, stop):
                yield block.between(*some.span()), _count(some[0])
        elif start < stop:
            yield block.between(start, stop), size
        start = stop


def _rejoined(group: Sequence[Block]) -> list[Block]:
    """Make one block again of the pieces of one. Only those touch each other."""
    blocks = [group[0]._replace(continues=False)]
    for piece in group[1:]:
        last = blocks[-1]
        if last.end < piece.start:
            blocks.append(piece)
            continue
        cells = last.cells + piece.cells
        if last.cells and piece.cells and last.cells[-1].end == piece.cells[0].start:
            joined = last.cells[-1]._replace(end=piece.cells[0].end)
            cells = (*last.cells[:-1], joined, *piece.cells[1:])
        blocks[-1] = last._replace(end=piece.end, cells=cells, code=last.code + piece.code)
    return blocks


def _count(text: str) -> int:
    # Characters count too, or a megabyte without a space would be one word.
    words = text.split()
    return max(len(words), len("".join(words)) // 8)
