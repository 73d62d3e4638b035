"""Put a scan's lines in reading order. A PDF's own come in the order in which they were written."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import groupby, pairwise
from statistics import fmean

from readspan.formats.ocr.kept import ScannedLine

_FEWEST_LINES = 5  # In a column.


def in_reading_order(lines: Sequence[ScannedLine]) -> list[ScannedLine]:
    """Go down each column or sidebar in turn, and elsewhere from left to right, as in a table."""
    lines = sorted(lines, key=lambda line: line.baseline)
    starts = Counter(round(line.words[0].left / 10) * 10 - 15 for line in lines)
    best: list[list[ScannedLine]] = []
    for x in (x for x, count in starts.most_common(20) if count > 2):
        done = 0
        for is_crossed, group in groupby(lines, partial(_crosses, x)):
            run = list(group)
            left, right = ([y for y in run if (y.words[0].left < x) is s] for s in (True, False))
            is_longest = len(run) > sum(map(len, best[1:3]))
            if not is_crossed and is_longest and _are_columns(left, right):
                best = [lines[:done], left, right, lines[done + len(run) :]]
            done += len(run)
    return [line for part in best for line in in_reading_order(part)] or _by_rows(lines)


def _crosses(x: float, line: ScannedLine) -> bool:
    return line.words[0].left < x < line.words[-1].right


def _are_columns(*sides: list[ScannedLine]) -> bool:
    """Tell columns of prose, or prose and a sidebar, from the two sides of a table."""
    if min(map(len, sides)) < _FEWEST_LINES:
        return False
    is_prose = [fmean(len(line.words) for line in side) > 4.5 for side in sides]
    few, many = sorted(sides, key=len)
    level = fmean(any(abs(a.baseline - b.baseline) < 0.15 * a.size for b in many) for a in few)
    stacked = fmean(0.5 < (b.baseline - a.baseline) / a.size < 2 for a, b in pairwise(few))
    run_on = min(fmean(line.words[0].text[0].islower() for line in side) for side in sides)
    return (all(is_prose) and run_on > 0.5) or (any(is_prose) and level < 0.6 and stacked > 0.3)


def _by_rows(lines: Sequence[ScannedLine]) -> list[ScannedLine]:
    """Lines at about one height are put exactly level."""
    level: list[ScannedLine] = []
    for line in lines:
        is_beside = level and line.baseline - level[-1].baseline < 0.35 * line.size
        level.append(line._replace(baseline=level[-1].baseline) if is_beside else line)
    return sorted(level, key=lambda line: (line.baseline, line.words[0].left))
