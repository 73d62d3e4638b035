"""Spans of retrieved passages, and what stands around them."""

import re
from dataclasses import dataclass
from functools import cached_property

from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.index.store import Hit
from readspan.text.blocks import Block, Cell, Context, Kind
from readspan.text.tokens import sentence_edges


@dataclass(frozen=True)
class Mention:
    """A span of a retrieved passage. `start` and `end` count that passage's characters."""

    hit: Hit
    start: int
    end: int
    # Once it is ranked: the probability that it is right, and that the documents have no answer.
    score: float = 0.0
    no_answer: float = 1.0

    @classmethod
    def in_one_run(cls, hit: Hit, start: int, end: int) -> "Mention | None":
        """A network that sees no layout may run on into another block. Keep the longest part."""
        context, runs = hit.passage.context, list[tuple[int, int]]()
        for block in context.blocks or ():
            if block.start < end and start < block.end:
                first = runs.pop()[0] if runs and block.continues else max(block.start, start)
                runs.append((first, min(block.end, end)))
        if len(runs) > 1:
            runs.sort(key=lambda run: -len(context.text[slice(*run)].split()))
        return cls(hit, *runs[0]) if runs else None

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

    def as_answer(self) -> DocumentAnswer:
        passage, (first, last) = self.hit.passage, self.sentence
        edges = (first, self.start), (self.start, self.end), (self.end, last)
        before, own, after = (re.sub(r"\s+", " ", passage.context.text[a:b]) for a, b in edges)
        before = before.lstrip()
        return DocumentAnswer(
            self.text,
            *self.place,
            self.score,
            self.no_answer,
            file=self.hit.path,
            page=passage.pages.at(self.place[0]),
            sentence=before + own + after.rstrip(),
            highlight=(len(before), len(before) + len(own)),
            title=passage.title,
            heading="".join(self.headings[-1:]),
            label=self.label,
            source=self.hit.path,
            passage=passage.context.text,
            passage_highlight=(self.start, self.end),
            is_scanned=passage.pages.recognition(*self.place) is not None,
            date=self.hit.date or None,
        )


def _bare(words: str) -> str:
    return re.sub(r"\s+", " ", words).strip("#*_-•|:. ")
