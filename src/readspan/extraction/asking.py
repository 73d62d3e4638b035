"""Ask one document a field's phrasings."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from readspan.documents.answering import Query, rank_candidates
from readspan.documents.index.store import Entry, Hit, Index
from readspan.documents.passages import Passage
from readspan.documents.ranking.candidates import Mention
from readspan.extraction.fields import Field
from readspan.reader import Reader
from readspan.text.checkboxes import without_unticked
from readspan.text.tokens import plain_spelling
from readspan.values.meanings import Value, find_values, order_of_dates, readings


@dataclass(frozen=True)
class Filling:
    """What goes into one cell."""

    given: Sequence[Mention]  # In the document's order.
    guess: Mention | None  # The likeliest, given or not.
    score: float  # That the cell is right, filled or blank.


class OneDocument:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages, self.index = passages, Index()
        self.index.change([Entry("", "", "", passages)])

    def close(self) -> None:
        self.index.close()

    @cached_property
    def text(self) -> str:
        return "\n".join(passage.text for passage in self.passages)

    def hear(self, reader: Reader, field: Field, also: Sequence[Hit] = ()) -> list[list[Mention]]:
        """Give each phrasing's spans, best first. The passages in `also` are read as well."""
        queries = (Query(question, also=also, is_thorough=True) for question in field.ask)
        return [rank_candidates(reader, self.index, query) for query in queries]

    def localised(self, field: Field) -> Field:
        """Unless the field sets the order of day and month, this document's dates decide it."""
        is_open = field.type == "date" and field.day_first is None
        return replace(field, day_first=self._day_first) if is_open else field

    def readings(self, field: Field, text: str) -> tuple[Value, ...]:
        is_typed = field.type != "text"
        return readings(field.type, text, self.localised(field).day_first) if is_typed else ()

    def meaning(self, field: Field, text: str) -> Hashable:
        """Give what is the same for every mention of one value."""
        return tuple(value.meaning for value in self.readings(field, text)) or letters(text)

    @cached_property
    def _day_first(self) -> bool | None:
        return order_of_dates(self.text)


def values_in(hit: Hit, field: Field) -> list[Mention]:
    text = without_unticked(hit.passage.context).text
    found = (Mention(hit, *span) for span in find_values(field.type, text))
    return [mention for mention in found if mention.blocks]


def plain_words(text: str) -> list[str]:
    """Give a text's words as anyone might type them: "L.P." is "lp", and "&" is "and"."""
    text = re.sub(r"(?<=\b\w)\.(?=\w\b)|['’]", "", text.replace("&", " and "))
    return [plain_spelling(word).casefold() for word in re.findall(r"[^\W_]+", text)]


def letters(text: str) -> str:
    return "".join(plain_words(text))
