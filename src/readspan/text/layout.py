"""Find the blocks of a plain text, as people type them: with Markdown's marks or with none."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from readspan.text.blocks import Block, Cell, Context, Kind
from readspan.text.lines import Line, indent, paragraphs, unwrapped
from readspan.text.typed_tables import cells_of, table_blocks

# What opens an item or a heading, and is no word of it.
BULLET = re.compile(r"[•◦▪■●‣·\uf000-\uf0ff]\s*|(?:[-–*+o]|#{1,6})\s+")
_NUMBER = re.compile(r"\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]\s|[☐☑☒]")
_LABEL = re.compile(
    r"[*_]{0,2}[^\W\d_][\w'’.#/&()-]{0,30}(?: [\w'’.#/&()-]{1,30}){0,4}"
    r"[*_]{0,2} *:[*_]{0,2}\s+(?=\S)"
)
_RULE = re.compile(r"[-=~^*_+|:─═┼├┤ ]{3,}")
_FENCE = re.compile(r"```|~~~(?!~)")
_HASHES = re.compile(r"#{1,6}(?=\s)")
_SECTION = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.?\s")
_TICKED = re.compile(r"(?<=`)[^`\n]{1,200}(?=`)")
_LONGEST_HEADING = 80
_MOST_HEADING_WORDS = 10
_NEAR = 3_000
# A heading whose rank nothing shows ranks below those that are underlined or in capitals.
UNRANKED = 5


def find_blocks(text: str) -> Iterator[Block]:
    """Yield the blocks in order. Every word is in one."""
    before = None
    for block in _blocks(text):
        if before and block.kind is before.kind and block.kind in (Kind.ITEM, Kind.CODE):
            block = block._replace(continues=True)
        if before is None and block.kind is Kind.HEADING:
            block = block._replace(kind=Kind.TITLE)
        yield (before := block)


def blocks_near(context: Context, start: int, end: int) -> Sequence[Block]:
    """Give the context's blocks. Of a long string, find only those around these characters."""
    if context.blocks is not None:
        return context.blocks
    first = max(start - _NEAR, 0)
    return [block.moved(first) for block in find_blocks(context.text[first : end + _NEAR])]


def words_start(text: str, block: Block) -> int:
    """Give a block's first character after its bullet, number or box."""
    opening = BULLET.match(text, block.start, block.end - 1) or _NUMBER.match(text, block.start)
    return min(opening.end(), block.end - 1) if opening else block.start


def typed_block(text: str, start: int, end: int) -> Block:
    """Tell an item and a label line from a line of a paragraph."""
    bullet = BULLET.match(text, start, end)
    opening = bullet or _NUMBER.match(text, start, end)
    label = _LABEL.match(text, opening.end() if opening else start, end)
    cells = (Cell(label.end(), end),) if label else ()
    kind = Kind.ITEM if opening else Kind.LABEL if label else Kind.PARAGRAPH
    return Block(kind, start, end, int(bool(opening)), cells=cells)


def looks_like_heading(line: str) -> bool:
    """Whether a line that stands alone is short, and not a sentence or a value."""
    words = line.split() if len(line) <= _LONGEST_HEADING else []
    name = _SECTION.sub("", line, count=1) if line[0].isdigit() else line
    return (
        0 < len(words) <= _MOST_HEADING_WORDS
        and name[:1].isupper()
        and line[-1] not in ".,;:!"
        and not _LABEL.match(line)
    )


def heading_level(line: str) -> int:
    if section := _SECTION.match(line):
        return 3 + section[1].count(".")
    return 2 if line.isupper() else UNRANKED


def _blocks(text: str) -> Iterator[Block]:
    is_fenced, words_end = False, len(text.rstrip()) if text[-1:].isspace() else len(text)
    for lines in paragraphs(text):
        run: list[Line] = []
        for line in lines:
            if _FENCE.match(line[0]) and line[0].count("```") < 2:
                yield from _paragraph(run, is_last=False)
                is_fenced, run = not is_fenced, []
            elif is_fenced:
                yield Block(Kind.CODE, *line.span())
            else:
                run.append(line)
        yield from _paragraph(run, is_last=lines[-1].end() == words_end)


def _paragraph(lines: Sequence[Line], *, is_last: bool) -> Iterator[Block]:
    """Take out the headings and the tables, and read the lines between them as prose."""
    if not lines:
        return
    text, first = lines[0].string, lines[0]
    ruled = {a for a, b in pairwise(lines) if _RULE.fullmatch(b[0])}
    words = [line for line in lines if not _RULE.fullmatch(line[0])] or lines[:is_last]
    cells = {line: cells_of(line) for line in words}
    for is_table, group in groupby(words, lambda line: bool(cells[line])):
        run = list(group)
        if is_table and (len(run) > 1 or len(run[0][0]) <= 2 * _LONGEST_HEADING):
            yield from table_blocks(text, [cells[line] for line in run], is_ruled=run[0] in ruled)
            continue
        prose: list[Line] = []
        for line in run:
            is_alone = len(words) == 1 and not is_last
            level = _level(line, is_ruled=line in ruled, is_alone=is_alone)
            if not level and line is first and len(lines) > 1 and _heads(line, lines[1]):
                level = heading_level(line[0])
            if level:
                yield from _prose(prose)
                yield Block(Kind.HEADING, *line.span(), level)
                prose = []
            else:
                prose.append(line)
        yield from _prose(prose)


def _level(line: Line, *, is_ruled: bool, is_alone: bool) -> int:
    """Give the level of a line that is marked as a heading, or else 0."""
    if hashes := _HASHES.match(line[0]):
        return len(hashes[0]) if len(line[0]) <= 2 * _LONGEST_HEADING else 0
    if (is_ruled or is_alone) and looks_like_heading(line[0]):
        return 2 if is_ruled else heading_level(line[0])
    return 0


def _heads(line: Line, following: Line) -> bool:
    """Whether a paragraph's first line is a heading with no blank line under it."""
    stands_out = line[0].isupper() and not following[0].isupper()
    is_short = 2 * len(line[0]) < len(following[0]) > 50 and not following[0][0].islower()
    return looks_like_heading(line[0]) and (stands_out or is_short)


def _prose(lines: Sequence[Line]) -> Iterator[Block]:
    if not lines:
        return
    text, before = lines[0].string, None
    margin = indent(text, lines[0].start())
    if margin >= 2 and lines[0][0].startswith("$ "):
        yield from (Block(Kind.CODE, *line.span()) for line in lines)
        return
    for start, end in unwrapped(lines):
        block = typed_block(text, start, end)
        if block.kind is Kind.ITEM and indent(text, start) > margin + 1 and before:
            block = block._replace(level=1 + (before.kind is Kind.ITEM))
        elif block.kind is Kind.PARAGRAPH and before:
            block = block._replace(continues=True)
        if text.find("`", start, end) >= 0:
            ticked = [match.span() for match in _TICKED.finditer(text, start, end)]
            block = block._replace(code=tuple(ticked[::2]))
        yield (before := block)
