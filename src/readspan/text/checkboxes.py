"""Options with check boxes. One that is not ticked is no answer, but an open task is."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from readspan.text.blocks import Context

_BOX = re.compile(r"([☐□❏]|\[ \]|\( \))|[☑☒⊠]|\[[xX✓✔]\]|\([xX]\)(?= [A-Z])")
_LINE = re.compile(r"[^\r\n]+")
_LABEL_END = re.compile(r".*[:?]")
_ASKS_A_CHOICE = re.compile(
    r"(?i)\b(?:tick|select|choose|check (?:one|all)|choices?|options?|decision|method|type)\b"
)
_NAMES_TASKS = re.compile(
    r"(?i)\b(?:actions?|to[- ]?dos?|tasks?|check ?list|steps|follow[- ]?ups?|outstanding|remaining"
    r"|jobs|chores|agenda|shopping|to (?:buy|bring|pack)|backlog|milestones|roadmap)\b"
)
# How a task opens: "Book the hall", "Ann to ring Tom", or a verb of everyday work.
_TASK = re.compile(
    r"(?!(?:by|in|on|at|to|from|for|with|via|through|as|not|once|twice|i|we)\b)"
    r"\w+ (?:the|an?|our|up|out|off|to [a-z]+ \w+)\b"
    r"|(?:add|arrange|ask|book|buy|call|check|clean|collect|confirm|contact|create|draft|email"
    r"|finish|fix|get|hire|invite|make|order|pay|prepare|print|renew|review|ring|schedule|send"
    r"|sign|submit|test|update|write) (?!by\b|in\b|online\b)",
    re.IGNORECASE,
)


def without_unticked(context: Context) -> Context:
    """Put spaces in place of the options that were passed over. Every offset stays as it is."""
    text, pieces, done = context.text, [], 0
    if not any(sign in text for sign in ("☐", "□", "❏", "[ ]", "( )")):
        return context
    for start, end in _passed_over(text, " ".join(context.headings[-1:] or context.titles)):
        pieces += [text[done:start], " " * (end - start)]
        done = end
    return replace(context, text="".join([*pieces, text[done:]]))


def _passed_over(text: str, heading: str) -> Iterator[tuple[int, int]]:
    """Options are several boxes on a line, or a list of them under a label, with some ticked."""
    lines = [(line, list(_BOX.finditer(text, *line.span()))) for line in _LINE.finditer(text)]
    lead = ""
    for count, group in groupby(lines, lambda each: min(len(each[1]), 2)):
        run = list(group)
        is_mixed = len({bool(box[1]) for _, boxes in run for box in boxes}) == 2
        is_labelled = is_mixed and (lead.rstrip().endswith((":", "?")) or len(run[0][1][0][0]) == 1)
        items = [text[boxes[0].end() : line.end()].strip() for line, boxes in run if boxes]
        is_choice = is_labelled and not _are_tasks(items, lead or heading)
        for line, boxes in run if count == 2 or is_choice else ():
            yield from _in_line(line, boxes)
        lead = run[-1][0][0]


def _are_tasks(items: list[str], lead: str) -> bool:
    """Tell tasks, of which the open ones matter most, from options that were passed over."""
    if _ASKS_A_CHOICE.search(lead := lead[-80:].rpartition(". ")[2]):
        return False
    verbs = {item.split()[0] for item in items if _TASK.match(item)}
    is_asked = lead.rstrip().endswith("?")
    return bool(_NAMES_TASKS.search(lead)) or (not is_asked and 2 * len(verbs) >= len(items))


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
