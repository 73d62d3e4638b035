"""Find a document's tables and lists, and cut their lines into cells."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from readspan.documents.index.store import Hit
from readspan.documents.ranking.candidates import Mention
from readspan.text.blocks import Block, Kind
from readspan.text.layout import words_start
from readspan.values.meanings import ValueType, find_values

# A cell's key is its column's heading. Without one, it is its kind and its place among that kind.
Key = str | tuple[str, int]
Line = dict[Key, Mention]

# How something was paid, as in "Cheque 104" or "BACS".
REFERENCE = re.compile(
    r"(?:(?i:ch(?:eque|eck|q)|inv(?:oice)?|ref)\.?(?: [Nn]o\.?)? ?#?\d+|BACS|D/?D|S/?O|EFT|ACH"
    r"|(?i:direct debit|standing order|bank transfer))(?![\w&])"
)
_KINDS: tuple[ValueType, ...] = "date", "money", "number"
_WORDS = re.compile(r"(?s)[\w(].*?(?=[\s,;:@=–—|-]*(?:\Z|\s\s|\t|\s[-–—|]\s|\.{3}|:\s| \())")
_BETWEEN_GAPS = re.compile(r"\S+(?: \S+|\n\S+)*")
_REMARK = re.compile(r"\([^()]*[a-zA-Z]{2}[^()]*\)")
_COUNT = re.compile(r"(\d+) ?[x×] ")
_SERIES = re.compile(r"(?:.*?:\s)?([^:;]+;.+?)(?=\.\s+[A-Z]|\Z)", re.DOTALL)
# What may follow a line's price, and the words before a price that make the line a sentence.
_AFTER_PRICE = re.compile(r"[\s.]*(?:[A-Z*]{1,4}|(?:\+|plus|inc\w*\.?|ex\w*\.?) ?VAT)?[\s.]*")
_PROSE = re.compile(r"\b(?:is|are|was|were|be|of|at|to|by|for)\s\Z")
# A table continues on the next page after at most this many other blocks: a footer and a header.
_LONGEST_BREAK = 4
_LONGEST_LINE = 120


def find_listings(hits: Sequence[Hit]) -> Iterator[list[Line]]:
    lines, between, page, end, header = list[Line](), 0, None, 0, list[str]()
    for hit in hits:
        passage = hit.passage
        # Two passages may share a block.
        for block in (b for b in passage.context.blocks or () if passage.start + b.start >= end):
            end = passage.start + block.end
            if block.kind is not Kind.ROW:
                found = [_keyed(cells) for cells in _cut_block(hit, block)]
            elif any(
                c.heading or re.search(r"\d", passage.text[slice(*c[:2])]) for c in block.cells
            ):
                found = [_cut_row(hit, block, header)]
            else:
                found, header = [], [passage.text[cell.start : cell.end] for cell in block.cells]
            for line in filter(None, found):
                is_new_page = page != (page := passage.pages.at(end - 1))
                widest = max(lines[:5], key=len, default={})
                is_other = is_headed(line) and not line.keys() & widest.keys()
                if lines and (is_other or between > _LONGEST_BREAK * is_new_page):
                    yield lines
                    lines = []
                is_continued = lines and is_headed(widest) and not is_headed(line)
                has_same_columns = is_continued and len(line) == len(widest)
                lines.append(
                    dict(zip(widest, line.values(), strict=True)) if has_same_columns else line
                )
                between = 0
            between += not found
    yield from filter(None, [lines])


def kind_of(cell: str) -> str:
    other = "reference" if REFERENCE.fullmatch(cell) else "text"
    return next((kind for kind in _KINDS if (0, len(cell)) in find_values(kind, cell)), other)


def is_headed(line: Line) -> bool:
    return any(isinstance(key, str) for key in line)


def _cut_row(hit: Hit, block: Block, header: Sequence[str]) -> Line:
    """Cut a row into cells, and again at wide gaps: a typed table's columns may be merged."""
    cells, headings, text = list[Mention](), list[str](), hit.passage.text
    for cell in block.cells:
        parts = [part.span() for part in _BETWEEN_GAPS.finditer(text, cell.start, cell.end)]
        if parts and not cell.heading and (paid := REFERENCE.match(text, *parts[0])):
            parts[:1] = paid.span(), (paid.end() + 1, parts[0][1])
        own = [Mention(hit, start, end) for start, end in parts if start < end]
        if own and not cell.heading and "=" in own[-1].text:  # As in "£10 + VAT £2 = £12".
            own[-1:] = _cut_line(hit, *parts[-1], needs_price=False)
        cells += own
        headings += [cell.heading, *[""] * len(own)][: len(own)]
    is_mended = any(headings) and len(block.cells) < len(cells) == len(header)
    return _keyed(cells, header if is_mended else headings)


def _cut_block(hit: Hit, block: Block) -> list[list[Mention]]:
    """Give the lines of a list's item, a priced line, or a sentence such as "Paid: A £1; B £2"."""
    text, start = hit.passage.text, words_start(hit.passage.text, block)
    if series := block.end - start < 10 * _LONGEST_LINE and _SERIES.match(text, start, block.end):
        parts = re.compile(r"(?:\s|and\s)*([^;]+)").finditer(text, *series.span(1))
        if all(lines := [_cut_line(hit, *part.span(1), needs_price=True) for part in parts]):
            return lines
    cells = _cut_line(hit, start, block.end, needs_price=block.kind is not Kind.ITEM)
    return [cells] if cells else []


def _cut_line(hit: Hit, start: int, end: int, *, needs_price: bool) -> list[Mention]:
    """Cut a line at its gaps and around its values. A value within a bracketed remark is none."""
    line = hit.passage.text[start:end]
    if needs_price and len(line) > _LONGEST_LINE:
        return []
    masked = _REMARK.sub(lambda remark: " " * len(remark[0]), line)
    amounts = list(find_values("money", masked))
    is_priced = amounts and (
        not amounts[0][0]
        or (
            _AFTER_PRICE.fullmatch(masked, amounts[-1][1])
            and not _PROSE.search(masked[: amounts[-1][0]])
        )
    )
    if needs_price and not is_priced:
        return []
    values = [
        *find_values("date", masked),
        *amounts,
        *(m.span() for m in REFERENCE.finditer(masked)),
    ]
    if count := _COUNT.match(line):
        values.append(count.span(1))
        line = line[count.end() :].rjust(len(line))
    edges = pairwise([(0, 0), *sorted(values), (len(line), 0)])
    words = [m.span() for (_, a), (b, _) in edges for m in _WORDS.finditer(line, a, b)]
    return [Mention(hit, start + a, start + b) for a, b in sorted(values + words)]


def _keyed(cells: Sequence[Mention], headings: Sequence[str] = ()) -> Line:
    kinds, line = [kind_of(cell.text) for cell in cells], Line()
    for at, (cell, heading) in enumerate(zip(cells, headings or [""] * len(cells), strict=True)):
        # Amounts are counted from the right, since a line's total comes after its rate.
        others = kinds[at + 1 :] if kinds[at] == "money" else kinds[:at]
        line[heading or (kinds[at], others.count(kinds[at]))] = cell
    return line
