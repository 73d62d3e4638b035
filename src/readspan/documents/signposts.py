"""Find what only points the way through a document, and so answers nothing: contents and pages."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from readspan.formats.document import Document
from readspan.text.blocks import Kind
from readspan.text.lines import LEADER, PAGE_LABEL

_LINE = re.compile(r"\S(?:[^\r\n\f]*\S)?")
_HEADING = re.compile(
    r"(?i)\W*(?:(?:table of )?contents?|(?:\w+ ){0,3}index|list of (?:figures|tables))\W*"
)
_DIGIT = re.compile(r"\d")
_LAST_NUMBER = re.compile(r"(?<=[\s.…·_|])(?<!\d\.)(\d{1,3}|[ivx]{1,5})$")
_SECTION = re.compile(r"(?i)\W*(?:(?:chapter|section|part|appendix|article) \w{1,4}\b|\d[\d.]*)")
# A page's label may share its line with a footer, as in "Standing orders | Page 2".
_PAGE = re.compile(rf"^\W*(?:{PAGE_LABEL})(?:\W*$| [|–-] )|(?: [|–-] |\t|  )(?:{PAGE_LABEL})\W*$")
_LONGEST_TITLE = 120
# This many lines may stand between entries: a part's name, a page's footer, a title that wraps.
_MOST_BETWEEN = 4
_SHORTEST_INDEX = 20


class _Line(NamedTuple):
    start: int
    end: int
    text: str  # For a table's row, its values.


class _Entry(NamedTuple):
    line: int
    pages: list[int]  # Several where its lines were run together, and none in a list of links.
    title: str
    names_section: bool  # It is numbered, or its title stands alone further on.


def signposts(document: Document) -> list[tuple[int, int]]:
    """Give their characters, in order."""
    lines = list(_lines(document))
    labels = (
        (start, end) if label[0] == text else (start + label.start(), start + label.end())
        for start, end, text in lines
        if len(text) <= _LONGEST_TITLE and _DIGIT.search(text) and (label := _PAGE.search(text))
        if label[0] == text or len(text) == end - start
    )
    return sorted([*labels, *_contents(lines)])


def _lines(document: Document) -> Iterator[_Line]:
    text = document.text
    for block in document.blocks:
        if block.kind is Kind.ROW:
            yield _Line(block.start, block.end, " ".join(text[a:b] for a, b, _ in block.cells))
        else:
            yield from (
                _Line(*x.span(), x[0]) for x in _LINE.finditer(text, block.start, block.end)
            )


def _contents(lines: Sequence[_Line]) -> Iterator[tuple[int, int]]:
    """Yield each table of contents, with its heading."""
    headings = {at for at, line in enumerate(lines) if _HEADING.fullmatch(line.text[:40])}
    numbered = {at for at, line in enumerate(lines) if _last_number(line.text)}
    if not (headings or numbered):
        return
    last_seen = {
        _title(part): at
        for at, line in enumerate(lines)
        if len(line.text) <= _LONGEST_TITLE and not line.text[-1:].isdigit()
        for part in {line.text, line.text.partition(". ")[0]}
    }
    done = 0
    for at in sorted(headings | numbered):
        is_headed = at in headings
        run = _entries(lines, at + is_headed, last_seen, is_headed=is_headed) if at >= done else []
        if run and _is_contents(run, is_headed=is_headed):
            yield lines[at].start, lines[run[-1].line].end
        done = run[-1].line + 1 if run else done


def _entries(
    lines: Sequence[_Line], first: int, last_seen: dict[str, int], *, is_headed: bool
) -> list[_Entry]:
    """Gather entries until the text begins: a sentence, or the heading that the first names."""
    run: list[_Entry] = []
    for at in range(first, len(lines)):
        text = lines[at].text
        entry = _entry(at, text, last_seen, is_headed=is_headed)
        if run and not (entry and entry.pages) and _title(text) == run[0].title:
            break
        between = at - (run[-1].line if run else first - 1)
        is_prose = text.endswith(".") or len(text) > _LONGEST_TITLE
        if entry and (entry.pages or not (run and run[-1].pages)):
            run.append(entry)
        elif is_prose or between > _MOST_BETWEEN or not (run or is_headed):
            break
    return run


def _entry(at: int, text: str, last_seen: dict[str, int], *, is_headed: bool) -> _Entry | None:
    number = _last_number(text)
    if not (number or is_headed):
        return None
    pages = LEADER.findall(text) if number else []
    title = _title(LEADER.split(text)[0] if pages else text[: number.start() if number else None])
    is_numbered, recurs = bool(_SECTION.match(text)), bool(title) and last_seen.get(title, 0) > at
    if number and not pages and title and (recurs or (is_headed and is_numbered)):
        pages = [number[0]]
    numbers = [int(page) if page.isdigit() else 0 for page in pages]
    return _Entry(at, numbers, title, is_numbered or recurs) if pages or recurs else None


def _is_contents(run: Sequence[_Entry], *, is_headed: bool) -> bool:
    """A list of prices or of telephone extensions has leaders too, but names no sections."""
    pages = [page for entry in run for page in entry.pages]
    rises = sum(b < a for a, b in pairwise(pages)) <= len(pages) / 5
    names_sections = fmean(entry.names_section for entry in run) >= 0.5
    if is_headed:  # An index is long, and in the order of the alphabet.
        return (rises and (len(run) > 1 or bool(pages))) or len(pages) >= _SHORTEST_INDEX
    return rises and names_sections and len(pages) > 2


def _last_number(text: str) -> re.Match[str] | None:
    return _LAST_NUMBER.search(text, max(len(text) - 5, 0))


def _title(text: str) -> str:
    """Keep the letters, so that a heading matches its entry however either is numbered."""
    section = _SECTION.match(text := text[:_LONGEST_TITLE])
    return "".join(filter(str.isalpha, text[section.end() if section else 0 :].lower()))
