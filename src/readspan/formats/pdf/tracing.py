"""Write the document of some pages, and trace its words back to their places on them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pypdfium2 import PdfMatrix

from readspan.formats.document import Document, tidy
from readspan.formats.parts import document_of
from readspan.formats.pdf.page_lines import Line
from readspan.formats.pdf.page_words import Word
from readspan.formats.pdf.reflow import reflow
from readspan.formats.raised import as_power
from readspan.text.blocks import Pages

# A word that was recognised at least this surely is not noted as doubtful.
_SURE = 0.99


@dataclass(frozen=True)
class Page:
    lines: Sequence[Line]
    to_picture: PdfMatrix  # From the lines' points to fractions of the page, from its top left.
    is_scan: bool = False


class Traced:
    """The document that some pages make, and the place on its page of each of its words."""

    def __init__(self, pages: Sequence[Page], warning: str = "") -> None:
        self.pages, written = pages, list[Line]()
        # Each line is written as if it were a page, which makes the document note where it starts.
        document = document_of(reflow([page.lines for page in pages], written))
        self._text, starts = document.text, document.pages.starts
        self._lines = dict(zip(starts, (written[at] for at in document.pages.numbers), strict=True))
        self._starts = (*starts, len(document.text))
        runs = {next(run): page for page, run in groupby(starts, lambda at: self._lines[at].page)}
        scanned = {number for number, page in enumerate(pages, 1) if page.is_scan}
        doubts = tuple(
            (start, end, word.sureness)
            for start, end, word in self.words(scanned)
            if word.sureness < _SURE
        )
        scans = tuple(number in scanned for number in runs.values()) if scanned else ()
        numbered = Pages(tuple(runs), tuple(runs.values()), scans, doubts)
        self.document: Document = replace(document, pages=numbered, warning=warning)

    def words(self, pages: set[int]) -> Iterator[tuple[int, int, Word]]:
        """Yield the words of these pages, each with its start and end in the document's text."""
        for start, line in self._lines.items():
            if line.page not in pages:
                continue
            end = min(start + len(line.text), self._starts[bisect_right(self._starts, start)])
            for word in line.words:
                # A word may have been raised, or have lost its hyphen or colon. A note's mark goes.
                text = tidy(word.text)
                for form in filter(None, (text, as_power(text), text.rstrip("-‐:"))):
                    if (at := self._text.find(form, start, min(start + len(form) + 1, end))) >= 0:
                        yield at, (start := at + len(form)), word
                        break
