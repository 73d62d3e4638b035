"""Retrieve passages, and read each for its best spans."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from readspan.documents.index.store import Hit
from readspan.reading.finder import Finder, Found
from readspan.text.blocks import Block, Cell, Context, Kind
from readspan.text.checkboxes import without_unticked
from readspan.text.sentences import sentence_edges


@dataclass(frozen=True)
class Mention:
    """A span of a retrieved passage. `start` and `end` count that passage's characters."""

    hit: Hit
    start: int
    end: int

    @property
    def place(self) -> tuple[int, int]:
        """Its characters in its document."""
        return self.hit.passage.start + self.start, self.hit.passage.start + self.end

    def overlaps(self, other: "Mention") -> bool:
        return self.place[0] < other.place[1] and other.place[0] < self.place[1]

    def holds(self, other: "Mention") -> bool:
        return self.place[0] <= other.place[0] and other.place[1] <= self.place[1]

    @property
    def context(self) -> Context:
        return self.hit.passage.context

    @property
    def text(self) -> str:
        return self.context.text[self.start : self.end]

    @cached_property
    def blocks(self) -> list[Block]:
        return [b for b in self.context.blocks or () if b.start < self.end and self.start < b.end]

    @cached_property
    def cell(self) -> Cell | None:
        cells = self.blocks[0].cells
        return next((c for c in cells if c.start < self.end and self.start < c.end), None)

    @cached_property
    def sentence(self) -> tuple[int, int]:
        """The characters of its sentence, or of its whole row."""
        first, last = self.blocks[0], self.blocks[-1]
        if first.kind is Kind.ROW:
            return first.start, last.end
        start, end = sentence_edges(self.context.text, self.start, self.end)
        return max(start, first.start), min(end, last.end)

    @property
    def cell_or_sentence(self) -> tuple[int, int]:
        return (self.cell.start, self.cell.end) if self.cell else self.sentence

    @property
    def label(self) -> str:
        """What its value is called: by a label, by its column's heading, or by both."""
        block, cell = self.blocks[0], self.cell
        if cell is None:
            return ""
        before = self.context.text[block.start : block.cells[0].start] * (
            block.kind is not Kind.ROW
        )
        return ", ".join(filter(None, (_bare(before), cell.heading)))

    @cached_property
    def headings(self) -> list[str]:
        """Those above it, the nearest last."""
        before = (b for b in self.context.blocks or () if b.end <= self.start)
        own = [_bare(self.context.text[b.start : b.end]) for b in before if b.kind is Kind.HEADING]
        return [*self.context.headings, *own]

    @property
    def lead(self) -> str:
        """The line before the list, table or code that it is in."""
        block = self.blocks[0]
        if block.kind not in (Kind.ITEM, Kind.ROW, Kind.CODE):
            return ""
        others = (b for b in self.context.blocks or () if b.kind is not block.kind)
        lead = max((b for b in others if b.end <= block.start), key=lambda b: b.end, default=None)
        return self.context.text[max(lead.start, lead.end - 200) : lead.end] if lead else ""


@dataclass(frozen=True)
class Candidate(Mention):
    """One that a finder gave."""

    found: Found
    rank: int  # Among its passage's spans, from 0.


def read_hit(finder: Finder, question: str, hit: Hit, top_k: int) -> Iterator[Candidate]:
    found = finder.find(question, without_unticked(hit.passage.context), top_k)
    for rank, span in enumerate(found.spans):
        candidate = Candidate(hit, span.start, span.end, found, rank)
        if candidate.blocks:
            yield _in_one_run(candidate)


def _in_one_run(candidate: Candidate) -> Candidate:
    """A network that sees no layout may run on into another block. Keep the longest part."""
    runs: list[tuple[int, int]] = []
    for block in candidate.blocks:
        start = runs.pop()[0] if runs and block.continues else max(block.start, candidate.start)
        runs.append((start, min(block.end, candidate.end)))
    if runs == [(candidate.start, candidate.end)]:
        return candidate
    start, end = max(runs, key=lambda run: len(candidate.context.text[run[0] : run[1]].split()))
    return replace(candidate, start=start, end=end)


def _bare(words: str) -> str:
    return re.sub(r"\s+", " ", words).strip("#*_-•|:. ")
