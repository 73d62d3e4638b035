"""Fill a cell of a field that has not been learned, by pooling its phrasings' spans."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from readspan.documents.answering import is_given
from readspan.documents.ranking.candidates import Mention
from readspan.extraction.asking import Filling, OneDocument
from readspan.extraction.fields import Field
from readspan.extraction.names import series_around, split_series
from readspan.reader import Reader
from readspan.text.blocks import Kind
from readspan.text.comparing import content_stems
from readspan.text.layout import words_start

_SPANS_POOLED = 12
# The share of a span's score that goes to a value which is only in the same sentence, or to a
# member of a list of people that is not a name.
_BESIDE = 0.5
_NO_SUCH_TYPE = 0.9  # The score of a blank, where the document has no value of the field's type.
_PARTY = content_stems("parties")
# The score of names that the document introduces: with only one party, since there is mostly
# another; with several; and with several after the word "between".
_INTRODUCED = 0.4, 0.6, 0.85


@dataclass
class _Option:
    mention: Mention
    best: Mention  # Its best span, with the score that the value gets from it.
    votes: list[float]  # One for each phrasing.

    @property
    def score(self) -> float:
        """A value that only some of the phrasings find is less sure."""
        return (max(self.votes) + sum(self.votes) / len(self.votes)) / 2


def fill_by_pooling(document: OneDocument, field: Field, reader: Reader) -> Filling:
    return document.once(("pooled", field), lambda: _pool(document, field, reader))


def _pool(document: OneDocument, field: Field, reader: Reader) -> Filling:
    replies = [spans[:_SPANS_POOLED] for spans in document.spans(reader, field) if spans]
    if field.many and (named := _introduced(document, field)):
        return Filling(named, named, named[0].score)
    if not replies:
        return Filling([], [], 1.0)
    likeliest = max((spans[0] for spans in replies), key=lambda span: span.score)
    options = _options(
        document, field, _with_agreement(replies) if field.type == "text" else replies
    )
    options.sort(key=lambda option: -option.score)
    ranked = [replace(option.mention, score=option.score) for option in options]
    if field.type != "text" and not field.many:
        # Only one of the distinct values can be right, so their scores must not add up to over 1.
        whole = max(sum(mention.score for mention in ranked), 1.0)
        ranked = [replace(mention, score=mention.score / whole) for mention in ranked]
    given: list[Mention] = []
    for option, mention in list(zip(options, ranked, strict=True))[: None if field.many else 1]:
        is_sure = is_given(reader, option.best.score, option.best.no_answer)
        if is_sure and not any(map(mention.overlaps, given)):
            given.append(mention)
    if not given:
        values = (document.values(hit, field) for hit in document.hits)
        has_none = field.type != "text" and not any(values)
        return Filling(
            [], ranked or [likeliest], max(likeliest.no_answer, _NO_SUCH_TYPE * has_none)
        )
    given.sort(key=lambda mention: mention.place)
    return Filling(given, ranked, min(mention.score for mention in given))


def _introduced(document: OneDocument, field: Field) -> list[Mention]:
    """Give the names that the document defines by the role asked for, such as "Tenant"."""
    asked = content_stems(" ".join(field.ask)) if _asks_who(field) else set()
    named = [each.name for each in document.introductions if each.role and each.role <= asked]
    parties = [each.name for each in document.introductions if each.is_party]
    if asked & _PARTY and not named:
        named = parties
    before = "".join(first.context.text[: first.start] for first in parties[:1])
    score = _INTRODUCED[len(parties) > 1 and 1 + bool(re.search(r"(?i)between|among", before))]
    return [replace(name, score=score) for name in named]


def _asks_who(field: Field) -> bool:
    return field.type == "text" and any(re.search(r"(?i)\bwho|\bparties\b", q) for q in field.ask)


def _with_agreement(replies: Sequence[list[Mention]]) -> list[list[Mention]]:
    """Where the phrasings' best spans are nested, use the surest one's words for them all."""

    def surest(span: Mention) -> Mention:
        nested = (other for other, *_ in replies if other.holds(span) or span.holds(other))
        return replace(max(nested, key=lambda other: other.score), score=span.score)

    return [[surest(first), *rest] for first, *rest in replies]


def _options(
    document: OneDocument, field: Field, replies: Sequence[list[Mention]]
) -> list[_Option]:
    options: dict[Hashable, _Option] = {}
    wants_names = field.many and _asks_who(field)
    for phrasing, spans in enumerate(replies):
        for span in spans:
            if field.type == "text":
                pieces = _pieces(span, many=field.many)
                found = [(p, _BESIDE if wants_names and p.text.islower() else 1.0) for p in pieces]
            else:
                found = _values(span, document.values(span.hit, field), many=field.many)
            for mention, share in found:
                lent = replace(span, score=share * span.score)
                new = _Option(mention, lent, [0.0] * len(replies))
                option = options.setdefault(document.meaning(field, mention.text), new)
                option.votes[phrasing] = max(option.votes[phrasing], lent.score)
                if lent.score > option.best.score:
                    option.mention, option.best = mention, lent
    return list(options.values())


def _values(span: Mention, values: Sequence[Mention], *, many: bool) -> list[tuple[Mention, float]]:
    """Give the whole values that a span points to, each with its share of the span's score."""
    touched = [value for value in values if value.overlaps(span)]
    first, last = _its_list(span) or span.sentence
    beside = [value for value in values if first <= value.start < last]
    if many:
        return [(value, 1.0 if touched else _BESIDE) for value in beside]
    chosen = touched or beside
    return [(value, (1.0 if touched else _BESIDE) / len(chosen)) for value in chosen]


def _pieces(span: Mention, *, many: bool) -> Iterator[Mention]:
    text = span.context.text
    if not many:
        yield span
    elif items := _its_list(span):
        for block in span.context.blocks or ():
            if items[0] <= block.start < items[1]:
                yield Mention(span.hit, words_start(text, block), block.end)
    else:
        series = series_around(text, span.start, span.end, span.cell_or_sentence)
        pieces = (Mention(span.hit, *piece) for piece in split_series(text, *series))
        yield from (piece for piece in pieces if piece.blocks)


def _its_list(span: Mention) -> tuple[int, int] | None:
    """If a span covers at least half of a list's item, give the whole list's characters."""
    own, blocks = span.blocks[0], span.context.blocks or ()
    if own.kind is not Kind.ITEM or own.cells or 2 * len(span.text) < own.end - own.start:
        return None
    first = last = blocks.index(own)
    while first and blocks[first].continues and blocks[first - 1].kind is Kind.ITEM:
        first -= 1
    while last + 1 < len(blocks) and blocks[last + 1].continues:
        last += 1
    return blocks[first].start, blocks[last].end
