"""One document, with a cache of what has been read and worked out from it."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from readspan.documents.answering import rank_each
from readspan.documents.index.store import Entry, Hit, Index
from readspan.documents.passages import Passage
from readspan.documents.ranking.candidates import Mention
from readspan.extraction.defined_terms import Introduction, find_introductions
from readspan.extraction.fields import Field
from readspan.reader import Reader
from readspan.text.checkboxes import without_unticked
from readspan.text.tokens import plain_spelling
from readspan.values.meanings import Value, ValueType, find_values, order_of_dates, readings

Result = TypeVar("Result")
# For one answer a transformer reads only two or three passages, and often misses the value's.
# Asking for three spans a passage makes it read this many, of a document that has them.
_PASSAGES_SCREENED = 5


@dataclass(frozen=True)
class Filling:
    """What goes into one cell."""

    given: Sequence[Mention]  # In the document's order.
    ranked: Sequence[Mention]  # The likeliest values first, given or not, with their scores.
    score: float  # That the cell is right, filled or blank.


class OneDocument:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages, self.index = passages, Index()
        self.index.change([Entry("", "", "", passages)])
        self._remembered: dict[Hashable, Any] = {}
        self._spans: dict[str, list[Mention]] = {}

    def close(self) -> None:
        self.index.close()

    @cached_property
    def text(self) -> str:
        return "\n".join(passage.text for passage in self.passages)

    @cached_property
    def introductions(self) -> list[Introduction]:
        return find_introductions(self.passages, self.text)

    @property
    def hits(self) -> list[Hit]:
        """Every passage, in order."""
        return [Hit("", passage, 0.0) for passage in self.passages]

    @property
    def ends(self) -> list[Hit]:
        """The first and last passages, where titles, parties, signatures and totals stand."""
        return [Hit("", passage, 0.0) for passage in (*self.passages[:2], *self.passages[-1:])]

    def once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Do the work the first time that this key is given, and remember its result."""
        if key not in self._remembered:
            self._remembered[key] = work()
        result: Result = self._remembered[key]
        return result

    def ask(self, reader: Reader, fields: Iterable[Field]) -> None:
        """Find these fields' spans together, which is quicker. Always give the same reader."""
        is_screened = reader.screener and len(self.passages) >= _PASSAGES_SCREENED
        top_k = 3 * _PASSAGES_SCREENED if is_screened else 1
        new = sorted({each for field in fields for each in field.ask} - self._spans.keys())
        self._spans.update(zip(new, rank_each(reader, self.index, new, top_k), strict=True))

    def spans(self, reader: Reader, field: Field) -> list[list[Mention]]:
        """Give each phrasing's spans, best first."""
        self.ask(reader, [field])
        return [self._spans[each] for each in field.ask]

    def values(self, hit: Hit, field: Field) -> list[Mention]:
        """Give every value of the field's type in one passage."""
        return self.once((field.type, hit.passage.start), lambda: _values_in(hit, field.type))

    def localised(self, field: Field) -> Field:
        """Unless the field sets the order of day and month, this document's dates decide it."""
        is_open = field.type == "date" and field.day_first is None
        return replace(field, day_first=self._day_first) if is_open else field

    def readings(self, field: Field, text: str) -> tuple[Value, ...]:
        is_typed = field.type != "text"
        return readings(field.type, text, self.localised(field).day_first) if is_typed else ()

    def meaning(self, field: Field, text: str) -> Hashable:
        """Give a key that is equal for every way of writing one value."""
        return tuple(value.meaning for value in self.readings(field, text)) or letters(text)

    @cached_property
    def _day_first(self) -> bool | None:
        return order_of_dates(self.text)


def _values_in(hit: Hit, kind: ValueType) -> list[Mention]:
    text = without_unticked(hit.passage.context).text
    found = (Mention(hit, *span) for span in find_values(kind, text))
    return [mention for mention in found if mention.blocks]


@lru_cache(4096)
def plain_words(text: str) -> list[str]:
    """Give a text's words as anyone might type them: "L.P." is "lp", and "&" is "and"."""
    text = re.sub(r"(?<=\b\w)\.(?=\w\b)|['’]", "", text.replace("&", " and "))
    return [plain_spelling(word).casefold() for word in re.findall(r"[^\W_]+", text)]


def letters(text: str) -> str:
    return "".join(plain_words(text))
