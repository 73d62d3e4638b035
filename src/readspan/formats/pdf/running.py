"""Find running lines: the headers, footers and page numbers at the edges of pages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from readspan.formats.pdf.page_lines import SCANNED, Line
from readspan.text.lines import PAGE_LABEL

BARE_NUMBER = re.compile(r"(?i)\W*(?:\d{1,3}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,3})?\W*")
_PAGE_NUMBER = re.compile(rf"(?i)\W*(?:{PAGE_LABEL}|page [ivx]{{1,6}})\W*")
# In points: the gap that sets a margin apart from the text, and the depth of a letterhead.
_APART, _LETTERHEAD = 20, 100
_MOST_IN_MARGINS, _LONGEST_CLOSE = 6, 80


def running_lines(pages: Sequence[Sequence[Line]]) -> set[Line]:
    """Find lines that recur at one height: on most pages, or on a few if they stand apart."""
    places: dict[tuple[str, int], dict[Line, bool]] = defaultdict(dict)
    running = set()
    for page in filter(None, pages):
        for line, is_apart, is_alone in _outer_lines(page):
            pattern = re.sub(r"\d+", "#", re.sub(r"\W", "", line.text.lower()))
            # Paper slips in a scanner, so there only the half of the page must be the same.
            is_scanned = any(name.startswith(SCANNED) for _, name in line.fonts)
            height = line.baseline > 0 if is_scanned else round(line.baseline / 3)
            places[pattern, height][line] = is_apart
            is_number = is_apart and is_alone and BARE_NUMBER.fullmatch(line.text)
            if is_number or _PAGE_NUMBER.fullmatch(line.text):
                running.add(line)
    top = max((line.baseline for page in pages[:1] for line in page), default=0)
    for lines in places.values():
        is_usual = len({line.page for line in lines}) > max(len(pages) / 2, 2)
        recurs = len({line.page for line in lines if lines[line]}) > max(len(pages) // 20, 1)
        for line, is_apart in lines.items():
            is_letterhead = is_apart and line.page == 1 and top - line.baseline < _LETTERHEAD
            if (is_usual or (recurs and is_apart)) and not is_letterhead:
                running.add(line)
    return running


def _outer_lines(page: Sequence[Line]) -> Iterator[tuple[Line, bool, bool]]:
    """Yield the top and bottom lines, with whether each stands apart and alone at its height."""
    levels = defaultdict(list)
    for line in page:
        levels[round(line.baseline)].append(line)
    heights, apart = sorted(levels), list[int]()
    for edge in (heights[:3], heights[:-4:-1]):
        gaps = (at for at, (a, b) in enumerate(pairwise(edge), 1) if abs(a - b) > _APART)
        apart += edge[: next(gaps, 0)]
    if sum(len(levels[height]) for height in set(apart)) > _MOST_IN_MARGINS:
        apart = []
    for height in {*apart, heights[0], heights[-1]}:
        for line in levels[height]:
            is_alone = sum(abs(line.baseline - x.baseline) <= line.size / 2 for x in page) == 1
            if height in apart or (is_alone and len(page) > 1 and len(line.text) < _LONGEST_CLOSE):
                yield line, height in apart, is_alone
