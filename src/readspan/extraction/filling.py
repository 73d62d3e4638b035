"""Find a field's value in one document, and describe it for the sheet."""

from collections.abc import Sequence
from dataclasses import replace

from readspan.documents.index.store import Hit
from readspan.documents.ranking.candidates import Mention
from readspan.extraction.asking import OneDocument
from readspan.extraction.fields import Field, Fields
from readspan.extraction.findings import SEPARATOR, Finding, with_value
from readspan.extraction.learned import fill_as_learned, rank_values
from readspan.extraction.learning.whereabouts import mentions_of
from readspan.extraction.pooling import fill_by_pooling
from readspan.extraction.proposals import Weights, propose
from readspan.extraction.records import fill_records
from readspan.extraction.sheet.grid import dump_records
from readspan.extraction.sheet.typed_by_hand import split_values
from readspan.formats.document import DOUBTFUL, tidy
from readspan.models.manifest import LearnedField
from readspan.reader import Reader

# Unless the user or a corrected sheet sets the bar: for a filled cell, and for a blank one.
_REVIEW_BELOW, _REVIEW_BLANK_BELOW = 0.7, 0.8
_CANDIDATES = 6


def learned_fields(reader: Reader, fields: Fields) -> dict[str, LearnedField]:
    """What was learned of a field holds while it has the same name, type and `many`."""
    known = reader.learned_fields
    return {
        name: known[name]
        for name, field in fields.items()
        if not field.columns
        if name in known and (known[name].type, known[name].many) == (field.type, field.many)
    }


def find(
    document: OneDocument, field: Field, reader: Reader, learned: LearnedField | None = None
) -> Finding:
    return flagged(find_unflagged(document, field, reader, learned), field, learned)


def find_unflagged(
    document: OneDocument, field: Field, reader: Reader, learned: LearnedField | None
) -> Finding:
    """Flag only what is doubtful whatever its score: a blurred scan, or a value that is unclear."""
    if field.columns:
        filling, records = fill_records(document, field)
        found = _describe(document, field, filling.given, filling.score)
        typed = [name for name, kind in field.columns if kind != "text"]
        is_unclear = any(r[n] and r[f"{n}_value"] is None for r in records for n in typed)
        evidence = "".join(map(_evidence, filling.given[:1]))
        is_flagged = found.is_flagged or is_unclear
        return replace(found, text=dump_records(records), evidence=evidence, is_flagged=is_flagged)
    if learned:
        proposals = propose(document, field, reader, learned.whereabouts)
        choices = rank_values(proposals, Weights(learned.weights), field)
        filling = fill_as_learned(choices, field, learned, reader.abstention.min_score)
    else:
        filling = fill_by_pooling(document, field, reader)
    candidates = tuple(
        _describe(document, field, [m], m.score) for m in filling.ranked[:_CANDIDATES]
    )
    found = _describe(document, field, filling.given, filling.score)
    if candidates and not filling.given:
        guess = candidates[0]
        found = replace(found, page=guess.page, evidence=guess.evidence, guess=guess.text)
    return replace(found, candidates=candidates)


def flagged(
    finding: Finding, field: Field, learned: LearnedField | None, bar: float | None = None
) -> Finding:
    usual = _REVIEW_BELOW if finding.text else _REVIEW_BLANK_BELOW
    bar = bar if bar is not None else learned.review_below if learned else usual
    is_unparsed = field.type != "text" and finding.text and finding.value is None
    return replace(finding, is_flagged=True) if finding.score < bar or is_unparsed else finding


def given_by_person(
    document: OneDocument, field: Field, text: str = "", places: Sequence[tuple[int, int]] = ()
) -> Finding:
    """Describe typed text, or selected characters. With both, the text is the value."""
    values = split_values(field, text)
    mentions = [mention for place in places for mention in _selected(document, *place)]
    if not places:
        mentions = [m for value in values for m in mentions_of(value, field, document)[:1]]
    found = replace(_describe(document, field, mentions, 1.0), score=1.0)
    if not text:
        return found
    typed = Finding(SEPARATOR.join(values), 1.0, False, found.page, found.evidence)
    return with_value(replace(typed, places=found.places), document.localised(field), values)


def _selected(document: OneDocument, start: int, end: int) -> list[Mention]:
    """Give the selected characters as one mention, in the passage that has most of them."""
    parts = (
        Mention(Hit("", p, 0.0), max(start - p.start, 0), min(end - p.start, len(p.text)))
        for p in document.passages
    )
    return [m for m in [max(parts, key=lambda part: part.end - part.start)] if m.blocks]


def _describe(
    document: OneDocument, field: Field, mentions: Sequence[Mention], score: float
) -> Finding:
    texts = [tidy(mention.text) for mention in mentions]
    scanned = (mention.hit.passage.pages.recognition(*mention.place) for mention in mentions)
    sureness = min((each for each in scanned if each is not None), default=1.0)
    finding = Finding(
        SEPARATOR.join(texts),
        round(min(score, sureness), 3),
        is_flagged=sureness < DOUBTFUL,
        page=mentions[0].hit.passage.pages.at(mentions[0].place[0]) if mentions else None,
        evidence=" … ".join(dict.fromkeys(map(_evidence, mentions))),
        places=tuple(mention.place for mention in mentions),
    )
    return with_value(finding, document.localised(field), texts)


def _evidence(mention: Mention) -> str:
    sentence = tidy(mention.context.text[slice(*mention.sentence)])
    names = dict.fromkeys((*mention.headings[-1:], tidy(mention.lead), mention.label))
    return " > ".join([*(name for name in names if name not in sentence), sentence])
