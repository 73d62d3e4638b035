"""The stretches of a window that bear on each token, and how far a span from it may run."""

import numpy as np
from numpy.typing import NDArray

from readspan.text import marks

Marks = NDArray[np.uint16]
Places = NDArray[np.intp]

# Only a span that starts a line or a value may be longer than this, in tokens.
LONGEST_PHRASE = 48


def layout_stretches(marked: Marks, sentences: tuple[Places, Places]) -> tuple[Places, Places]:
    """Give the starts and the ends, each (6, length), of six token ranges for each token.

    They are its line, its value's label, the sentence that introduces its list or table, its
    heading, the window's titles, and its sentence. A range that does not apply is empty.
    """
    places = np.arange(len(marked))
    starts, ends = np.zeros((2, 6, len(marked)), np.intp)
    starts[5], ends[5] = sentences
    line = _latest(marked & marks.STARTS_LINE > 0)
    starts[0], ends[0] = line, line.searchsorted(line, "right")
    if (marked & marks.IN_LABEL).any():
        is_label = marked & marks.IN_LABEL > 0
        label = _latest(is_label & ~np.append(False, is_label[:-1]))
        value = _latest(marked & marks.STARTS_VALUE > 0)
        has_label = (marked & marks.IN_VALUE > 0) & is_label[value - 1] & (label < value)
        starts[1], ends[1] = label * has_label, value * has_label
    if (is_led := marked & (marks.IN_ITEM | marks.IN_CODE | marks.IN_ROW) > 0).any():
        # The last sentence before the list, code or table.
        is_led = is_led[line]
        lead = _latest(~is_led)
        starts[2], ends[2] = starts[5, lead] * is_led, (lead + 1) * is_led
    if (is_heading := marked & (marks.IN_HEADING | marks.IN_TITLE) > 0).any():
        heading = _latest(is_heading)
        starts[3], ends[3] = line[heading], (heading + 1) * is_heading[heading]
        ends[4] = places[is_heading & (marked & marks.LENT > 0)].max(initial=-1) + 1
    return starts, ends


def span_limits(marked: Marks) -> Places:
    """Give the token after the last at which a span from each token may end.

    A span stays in its line, or from a line's or a value's start in its block.
    """
    places = np.arange(len(marked))
    line, block = (_latest(marked & mark > 0) for mark in (marks.STARTS_LINE, marks.STARTS_BLOCK))
    in_line = np.minimum(line.searchsorted(line, "right"), places + LONGEST_PHRASE)
    is_opening = marked & (marks.STARTS_LINE | marks.STARTS_VALUE) > 0
    return np.where(is_opening, block.searchsorted(block, "right"), in_line)


def _latest(is_marked: NDArray[np.bool_]) -> Places:
    """Give each token the last marked one up to it, or else the first."""
    return np.maximum.accumulate(np.arange(len(is_marked)) * is_marked)
