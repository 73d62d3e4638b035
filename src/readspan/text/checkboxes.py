"""Options with check boxes. One that is not ticked is no answer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from readspan.text.blocks import Context

_BOX = re.compile(r"([☐□❏]|\[ \]|\( \))|[☑☒⊠]|\[[xX✓✔]\]|\([xX]\)(?= [A-Z])")
_LINE = re.compile(r"[^\r\n]+")
_LABEL_END = re.compile(r".*[:?]")


def without_unticked(context: Context) -> Context:
    """Put spaces in place of the options that were passed over. Every offset stays as it is."""
    text, pieces, done = context.text, [], 0
    if not any(sign in text for sign in ("☐", "□", "❏", "[ ]", "( )")):
        return context
    for start, end in _passed_over(text):
        pieces += [text[done:start], " " * (end - start)]
        done = end
    return replace(context, text="".join([*pieces, text[done:]]))


def _passed_over(text: str) -> Iterator[tuple[int, int]]:
    """Options are several boxes on a line, or a list of them under a label, with some ticked."""
    lines = [(line, list(_BOX.finditer(text, *line.span()))) for line in _LINE.finditer(text)]
    lead = ""
    for count, group in groupby(lines, lambda each: min(len(each[1]), 2)):
        run = list(group)
        is_mixed = len({bool(box[1]) for _, boxes in run for box in boxes}) == 2
        # A list of tasks is typed with brackets, and its open ones matter most.
        is_choice = is_mixed and (lead.rstrip().endswith((":", "?")) or len(run[0][1][0][0]) == 1)
        for line, boxes in run if count == 2 or is_choice else ():
            yield from _in_line(line, boxes)
        lead = run[-1][0][0]


def _in_line(line: re.Match[str], boxes: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    text = line.string
    starts, ends = [box.start() for box in boxes], [box.end() for box in boxes]
    if text[ends[-1] : line.end()].strip(" \t.|"):
        options = zip(starts, [*starts[1:], line.end()], strict=True)
    else:  # Each box follows its option.
        label = _LABEL_END.match(text, line.start(), starts[0])
        options = zip([label.end() if label else line.start(), *ends[:-1]], ends, strict=True)
    for box, (start, end) in zip(boxes, options, strict=True):
        # An option ends with its cell or its sentence.
        stop = re.search(r";|\||\. (?=[A-Z])", text[box.end() : end])
        yield (start, box.end() + stop.start() if stop else end) if box[1] else box.span()
