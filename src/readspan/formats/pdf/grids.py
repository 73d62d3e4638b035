"""Find where a page's lines stand side by side, and read them as a table or as columns.

The order in which a page is drawn is taken for its reading order, until the layout says otherwise.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from readspan.formats.pdf.english import name_people
from readspan.formats.pdf.page_lines import Line, joined

Column = tuple[float, float]  # Its left and right edges.

# In sizes of the text: the narrowest gutter, and the widest space between a table's lines.
_GUTTER, _ROW_GAP = 0.6, 3.6
_VALUE = re.compile(r"\W{0,3}\d[\d\W]*\w{0,4}")
_ITEM = re.compile(r"(?:[•◦▪■●‣·\uf000-\uf0ff*–-]|\d{1,2}[.)] ) ?(?=\w)")
# Capitalised words, and then perhaps a role: "Cllr A. van Dyke (Chair)".
_NAME = re.compile(
    r"((?:[A-ZÀ-Þ][^\W\d_]*(?:[-'’.][^\W\d_]*){0,3}(?: (?:van|von|der?|bin|al))? ?){1,5}+)"
    r"(?:[,(–-][^\d:]{1,30})?"
)


@dataclass(frozen=True)
class Table:
    rows: list[list[list[Line]]]  # Each cell's lines.


def arranged(lines: Sequence[Line]) -> list[Line | Table]:
    """Give a page's lines in reading order, with those that make a table gathered into one."""
    order = {line: at for at, line in enumerate(lines)}
    placed: dict[Line, Sequence[Line | Table]] = {}
    groups: list[tuple[list[Line], Sequence[Line | Table]]]
    for region, columns in _regions(_levels(lines)):
        inside = sorted((line for level in region for line in level), key=order.__getitem__)
        column_of = _columns_of(region, columns)
        stacks = _stacks([line for level in region for line in level], column_of)
        if sides := _drawn_apart(inside, stacks, column_of):
            groups = [(side, arranged(side)) for side in sides]
        elif all(map(_is_prose, stacks)) or _are_lists(stacks):
            groups = [(inside, [line for stack in stacks for line in stack])]
        elif len(region) > 1 and len(stacks) > 1:
            groups = [(inside, [_table(region, inside, column_of)])]
        else:
            continue
        for own, read in groups:
            placed |= dict.fromkeys(own, ())
            placed[own[0]] = read
    return list(_rejoined([each for line in lines for each in placed.get(line, [line])]))


def _levels(lines: Sequence[Line]) -> list[list[Line]]:
    """Group the lines that are at one height, from the top down and from left to right."""
    levels: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: -line.baseline):
        if not levels or levels[-1][0].baseline - line.baseline > 0.4 * line.size:
            levels.append([])
        levels[-1].append(line)
    return [sorted(level, key=lambda line: line.left) for level in levels]


def _regions(levels: Sequence[list[Line]]) -> Iterator[tuple[list[list[Line]], list[Column]]]:
    """Yield the runs of levels through which gutters run, each with its columns."""
    at = done = 0
    while at < len(levels):
        columns, start, end = _merged([], levels[at]), at, at + 1
        if len(columns) < 2:
            at += 1
            continue
        while end < len(levels) and (wider := _taking(columns, levels[end], levels[end - 1])):
            columns, end = wider, end + 1
        # A row's other cells may begin above one that is set in its middle.
        while start > done and _is_wrapped(levels[start - 1], levels[start], columns):
            start -= 1
        while end > at + 1 and not _belongs(levels[end - 1], levels[end - 2], columns):
            if _ends_list(levels[start:end]):
                break
            end -= 1
        region = list(levels[start:end])
        columns = _merged([], [line for level in region for line in level])
        if len(columns) > 1:
            yield region, columns
        at = done = end


def _merged(columns: Sequence[Column], lines: Sequence[Line]) -> list[Column]:
    merged: list[Column] = []
    for left, right in sorted([*columns, *((line.left, line.right) for line in lines)]):
        if merged and left - merged[-1][1] < _GUTTER * lines[0].size:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _taking(columns: list[Column], level: list[Line], above: list[Line]) -> list[Column] | None:
    """Widen the columns to take the next level, unless it is far off or crosses a gutter."""
    wider = _merged(columns, level)
    is_near = above[0].baseline - level[0].baseline < _ROW_GAP * level[0].size
    is_heading = len(level) == 1 and level[0].size > 1.15 * max(line.size for line in above)
    places = {bisect_right(wider, (left, float("inf"))) for left, _ in columns}
    return wider if is_near and not is_heading and len(places) == len(columns) else None


def _is_wrapped(level: list[Line], below: list[Line], columns: list[Column]) -> bool:
    is_near = level[0].baseline - below[0].baseline < 0.9 * level[0].size
    return is_near and len(_merged(columns, level)) == len(columns)


def _belongs(level: list[Line], above: list[Line], columns: list[Column]) -> bool:
    """Whether the last level is in the table. A lone first cell is only if it wrapped."""
    is_close = above[0].baseline - level[0].baseline < 1.3 * level[0].size
    is_wrap = is_close and (len(above) > 1 or above[0].left > columns[0][1])
    return len(level) > 1 or level[0].left > columns[0][1] or (is_wrap and not _starts(level[0]))


def _ends_list(region: Sequence[list[Line]]) -> bool:
    """Whether the last line is one more of a list that is longer than the lists beside it."""
    last, above = region[-1][0], region[-2][0]
    is_next = above.baseline - last.baseline < 1.1 * (region[0][0].baseline - region[1][0].baseline)
    if not (is_next and last.fonts == above.fonts and (_name(last) or _ITEM.match(last.text))):
        return False
    lines = [line for level in region for line in level]
    return _are_lists(_stacks(lines, _columns_of(list(region), _merged([], lines))))


def _are_lists(stacks: Sequence[Sequence[Line]]) -> bool:
    """Whether columns are lists that only stand side by side, each under any heading of its own."""
    if len(stacks) < 2 or min(map(len, stacks)) < 2:
        return False
    bodies = [stack[1:] for stack in stacks]
    if all(stack[0].text.endswith(":") for stack in stacks):
        return not any(line.text.endswith(":") or _is_value(line) for x in bodies for line in x)
    if all(fmean(bool(_ITEM.match(line.text)) for line in body) >= 0.5 for body in bodies):
        return not any(_is_value(line) for body in bodies for line in body)
    names = [list(filter(None, map(_name, body))) for body in bodies]
    are_names = all(len(own) > 0.7 * len(body) for own, body in zip(names, bodies, strict=True))
    return are_names and all(map(name_people, names))


def _name(line: Line) -> str:
    name = _NAME.fullmatch(line.text)
    return name[1].strip() if name else ""


def _stacks(lines: Sequence[Line], column_of: dict[Line, int]) -> list[list[Line]]:
    stacks: list[list[Line]] = [[] for _ in range(max(column_of.values()) + 1)]
    for line in lines:
        stacks[column_of[line]].append(line)
    return stacks


def _drawn_apart(
    drawn: list[Line], stacks: list[list[Line]], column_of: dict[Line, int]
) -> list[list[Line]]:
    """Split a region where one side is drawn after the other, unless they make a table."""
    for gutter in range(1, len(stacks)):
        is_left = [column_of[line] < gutter for line in drawn]
        crossings = sum(one != other for one, other in pairwise(is_left))
        pair = stacks[gutter - 1 : gutter + 1]
        if crossings <= max(2, len(drawn) // 20) and len(drawn) > len(stacks):
            is_table = _has_values(pair) or (crossings > 1 and len(stacks[gutter - 1]) < 3)
            if any(map(_is_prose, pair)) or not is_table:
                return [[x for x in drawn if (column_of[x] < gutter) is s] for s in (True, False)]
    return []


def _table(region: list[list[Line]], drawn: list[Line], column_of: dict[Line, int]) -> Table:
    goes_back = any(column_of[b] < column_of[a] for a, b in pairwise(drawn))
    is_by_cell = goes_back and any(b.baseline > a.baseline + a.size / 3 for a, b in pairwise(drawn))
    rows = _rows_as_drawn(drawn, column_of) if is_by_cell else _rows_by_spacing(region, column_of)
    return Table([_stacks(row, column_of) for row in rows])


def _columns_of(region: list[list[Line]], columns: list[Column]) -> dict[Line, int]:
    """Number each line's column. A heading that is offset from its values joins their column."""
    lefts = [left for left, _ in columns]
    found = {line: bisect_right(lefts, line.left) - 1 for level in region for line in level}
    heights = [{round(x.baseline) for x in found if found[x] == at} for at in range(len(columns))]
    numbers, top = [0], {round(line.baseline) for line in region[0]}
    for one, other in pairwise(heights):
        is_one = (one <= top and not other & top) or (other <= top and not one & top)
        is_free = len(numbers) < 2 or numbers[-1] != numbers[-2]
        numbers.append(numbers[-1] + (not (is_one and is_free and len(columns) > 2)))
    return {line: numbers[at] for line, at in found.items()}


def _is_prose(stack: Sequence[Line]) -> bool:
    """Whether these lines are long, and mostly run on into each other."""
    if len(stack) < 3 or fmean(len(line.text.split()) for line in stack) < 3.5:
        return False
    runs_on = [not _starts(b) or a.text[-1].islower() for a, b in pairwise(stack)]
    return fmean(runs_on) > 0.6 and fmean(not _starts(line) for line in stack[1:]) > 0.35


def _starts(line: Line) -> bool:
    return not line.text[0].islower()


def _has_values(stacks: Sequence[Sequence[Line]]) -> bool:
    """Whether two columns are labels and their values, though each was drawn in one go."""
    is_even = len({len(stack) for stack in stacks}) == 1
    is_labelled = fmean(line.text.endswith(":") for line in stacks[0]) > 0.7
    counted = (fmean(bool(_VALUE.fullmatch(line.text)) for line in stack) for stack in stacks)
    return is_labelled or (is_even and max(counted) >= 0.4)


def _rows_as_drawn(drawn: Sequence[Line], column_of: dict[Line, int]) -> list[list[Line]]:
    rows = [[drawn[0]]]
    for before, line in pairwise(drawn):
        is_below = line.baseline < min(other.baseline for other in rows[-1]) - line.size / 2
        is_apart = before.baseline - line.baseline > 1.5 * line.size and not column_of[line]
        if is_below and (column_of[line] < column_of[before] or is_apart):
            rows.append([])
        rows[-1].append(line)
    return rows


def _rows_by_spacing(region: list[list[Line]], column_of: dict[Line, int]) -> list[list[Line]]:
    gaps = [above[0].baseline - level[0].baseline for above, level in pairwise(region)]
    rows = [list(region[0])]
    for gap, level in zip(gaps, region[1:], strict=True):
        size, is_first = level[0].size, column_of[level[0]] == 0
        is_tight = gap < 1.45 * size
        is_tighter = is_tight and 1.2 * gap < max(gaps) and not any(map(_is_value, level))
        is_partial = len(level) < len({column_of[line] for line in rows[-1]})
        runs_on = not is_first or not any(map(_starts, level)) or len(level) == 1
        if not (is_tight and is_partial and (runs_on or is_tighter) and not _is_value(level[-1])):
            rows.append([])
        rows[-1] += level
    return rows


def _is_value(line: Line) -> bool:
    return bool(_VALUE.fullmatch(line.text))


def _rejoined(flow: Sequence[Line | Table]) -> Iterator[Line | Table]:
    """Outside tables, lines that are drawn side by side are one line, or one row if far apart."""
    run: list[Line] = []
    for each in (*flow, None):
        if run and not (isinstance(each, Line) and _is_beside(run[-1], each)):
            is_row = len(run) > 1 and all(_is_apart(a, b) for a, b in pairwise(run))
            yield Table([[[line] for line in run]]) if is_row else joined(run)
            run = []
        if isinstance(each, Line):
            run.append(each)
        elif each:
            yield each


def _is_apart(line: Line, other: Line) -> bool:
    is_far = other.left - line.right > 2 * line.size or line.fonts.isdisjoint(other.fonts)
    return is_far and len(line.text.split()) <= 6


def _is_beside(line: Line, other: Line) -> bool:
    return abs(line.baseline - other.baseline) < 0.5 * line.size and line.right - 1 < other.left
