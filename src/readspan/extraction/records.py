"""Fill a field with `columns`: a record for each line of the table or list that suits it best."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from readspan.documents.ranking.candidates import Mention
from readspan.extraction.asking import Filling, OneDocument
from readspan.extraction.fields import Field
from readspan.extraction.findings import Finding, with_value
from readspan.extraction.listings import Key, Line, find_listings, kind_of
from readspan.extraction.names import is_company
from readspan.formats.document import tidy
from readspan.models.opening import bundled_lexicon
from readspan.text.blocks import Kind
from readspan.text.comparing import content_stems, content_words
from readspan.values.grammar import SYMBOL
from readspan.values.meanings import ValueType, readings

_TOTAL = re.compile(
    r"(?i)\W*(?:(?:sub|grand|page|invoice|order)?[ -]?totals?\b.*"
    r"|(?:nett?|gross|vat|gst|(?:sales )?tax|(?:opening |closing )?balance|amount due|to pay"
    r"|(?:balance )?(?:carried|brought) forward)(?:\W+(?:at|due|total|amount))?)[\W\d]*"
)
_DOUBTFUL = 0.5
_GOES_ON = re.compile(r"(?i)\bpage\b|forward")
# Headings that mean the same in a table, though their word vectors are not close.
_NAMES = content_stems("payee supplier vendor creditor recipient paid name company merchant payer")
_SYNONYMS = [
    _NAMES,
    content_stems("item description details particulars product service goods purpose"),
    content_stems("amount total gross sum cost value"),
    content_stems("quantity qty units hours"),
    content_stems("price rate each unit"),
]
# Lists of amounts that look alike. One that is said to be on another of these topics is left out.
_TOPICS = [
    content_stems("payments pay paid payee payable expenditure expenses spent cheques bills"),
    content_stems("receipts received income donations"),
    content_stems("balances reserves reconciliation"),
    content_stems("quotes quotations tenders bids estimates"),
    content_stems("budget forecast"),
]
_NAME = re.compile(
    r"(?s)(?:(?i:paid )?to |from )?(.+?)"
    r"(?=,(?! (?i:inc|ltd|l\.?l\.?[cp]|plc)\b)| (?:for|re) [a-z]| [-–—] |: | \(|\Z)"
)


@dataclass(frozen=True)
class _Table:
    """A listing whose cells suit the field's columns."""

    lines: list[Line]  # Without its totals.
    keys: dict[str, Key]  # By the name of a column.
    merit: float
    is_on_topic: bool
    score: float


def fill_records(document: OneDocument, field: Field) -> tuple[Filling, list[dict[str, Any]]]:
    """Take every table that is on the topic of `ask`, or else the one whose columns fit best."""
    found = (_as_table(listing, field) for listing in find_listings(document.hits))
    tables = [table for table in found if table]
    if not tables:
        return Filling([], [], 0.6), []
    best = max(tables, key=lambda table: table.merit)
    alike = (t for t in tables if t.is_on_topic and t.keys.keys() >= best.keys.keys())
    chosen = list(alike) if best.is_on_topic else [best]
    has_rival = any(table not in chosen and best.merit - table.merit < 0.2 for table in tables)
    lines = [(line, table.keys) for table in chosen for line in table.lines]
    cells = [line[key] for line, keys in lines for key in keys.values() if key in line]
    filling = Filling(cells, [], _DOUBTFUL if has_rival else min(t.score for t in chosen))
    return filling, [_record(line, keys, field, document) for line, keys in lines]


def _as_table(listing: Sequence[Line], field: Field) -> _Table | None:
    asked, said = content_stems(" ".join(field.ask)), _said_of(listing[0])
    own = [topic for topic in _TOPICS if topic & asked]
    # The nearest words that name any topic decide.
    named = next(filter(None, ([t for t in _TOPICS if t & words] for words in said)), own)
    is_on_topic = any(asked.union(*own) & words for words in said)
    fit, keys = _match([line for line in listing if not _is_total(line)], field)
    if len(keys) <= len(field.columns) / 2 or (own and not any(each in own for each in named)):
        return None
    lines, adds_up, is_doubtful = _without_totals(listing, keys, field)
    if len(lines) < (1 if is_on_topic or fit > 0.8 else 2):
        return None
    merit = fit + is_on_topic / 2 + min(len(lines), 5) / 50
    has_gaps = any(key not in line for line in lines for key in keys.values())
    is_likely = merit >= 0.8 and len(lines) > 1 and not has_gaps and len(keys) == len(field.columns)
    mixed = [(name, key) for name, key in keys.items() if _holds_more_than_a_name(name, key)]
    names = (_text(line, name, key) for line in lines for name, key in mixed)
    is_doubtful |= any(re.search(r"\s(?!and|of|the|de|van)[a-z]", name) for name in names)
    score = _DOUBTFUL if is_doubtful else 0.9 if adds_up else 0.75 if is_likely else _DOUBTFUL
    return _Table(lines, keys, merit, is_on_topic, score)


def _without_totals(
    listing: Sequence[Line], keys: dict[str, Key], field: Field
) -> tuple[list[Line], bool, bool]:
    """Drop the totals. Say whether the rest add up to one, and whether a record may be lost."""

    def amount(cell: Mention | None) -> float:
        return sum(float(value.cell) for value in readings("money", cell.text)[:1]) if cell else 0

    summed = next((keys.get(name) for name, kind in field.columns if kind == "money"), None)
    lines, so_far, adds_up, has_ended, dropped = list[Line](), 0.0, False, False, 0
    widest, is_guessed = max(map(len, listing)), False
    for line in listing:
        is_sum = so_far != 0 and any(abs(amount(cell) - so_far) < 0.005 for cell in line.values())
        own = amount(line.get(summed or ""))
        is_adjustment = has_ended and (len(line) < max(widest, 3) or own < 0)  # Such as a deposit.
        if _is_total(line) or (is_sum and len(lines) > 1 and (len(line) < widest or widest == 2)):
            adds_up, is_guessed = adds_up or is_sum, is_guessed or not _is_total(line)
            has_ended |= bool(lines) and not any(_GOES_ON.search(c.text) for c in line.values())
        elif is_adjustment or len(line.keys() & keys.values()) < min(2, len(keys)):
            dropped += 1
            is_guessed |= len(line) > 1 and not has_ended
        else:
            lines.append(line)
            so_far, adds_up = so_far + own, False
    return lines, adds_up, is_guessed or dropped > 2


def _match(lines: Sequence[Line], field: Field) -> tuple[float, dict[str, Key]]:
    """Give each column the key that suits it, the surest first, and say how well they fit."""
    fits = []
    has_signs = any(re.search(SYMBOL, cell.text) for line in lines for cell in line.values())
    for at, key in enumerate(dict.fromkeys(key for line in lines for key in line)):
        texts = [line[key].text for line in lines if key in line]
        for order, (name, kind) in enumerate(field.columns):
            alike = _likeness(name, key) if isinstance(key, str) else 0.4
            is_named = alike >= (0.8 if kind == "text" else 1)
            share = 1.0 if is_named else fmean(_is_of(kind, text) for text in texts)
            # With nothing else to go by, columns are in order, and the amount is at the right.
            hint = (at if kind == "money" else -at - order) / 100
            if not isinstance(key, str):
                hint = (0.1 * (key[0] == kind) - 0.05 * key[1]) - 0.1 - order / 100
                hint += 0.1 * fmean(map(_is_name, texts)) * bool(content_stems(name) & _NAMES)
            if kind == "money" and has_signs and not re.search(SYMBOL, "".join(texts)):
                hint -= 0.3
            if share > 0.5:
                fits.append((alike + 0.4 * share * len(texts) / len(lines) + hint, name, key))
    keys, total = dict[str, Key](), 0.0
    for fit, name, key in sorted(fits, key=lambda each: -each[0]):
        if name not in keys and key not in keys.values():
            keys[name], total = key, total + fit
    return total / len(field.columns) / 1.4, keys


def _is_name(text: str) -> bool:
    words = re.findall(r"[^\W\d]+", text)
    return text.isupper() or (len(words) > 1 and all(word[0].isupper() for word in words))


def _likeness(name: str, heading: str) -> float:
    own, other = content_stems(name), content_stems(heading)
    if own and own == other:
        return 1.0
    if own & other or any(own & group and other & group for group in _SYNONYMS):
        return 0.9 if own & other else 0.8
    words = [content_words(name), content_words(heading)]
    if not all(words):  # As "£" or "To".
        return 0.6
    table = bundled_lexicon().table
    rows = (np.array([table.rows.get(word, 0) for word in each], np.int32) for each in words)
    one, two = map(table.unit_vectors, rows)
    return min(float((one @ two.T).max()), 0.75)


def _is_of(kind: ValueType, text: str) -> bool:
    if kind == "text":
        return bool(re.search(r"[^\W\d]{3}", text)) and kind_of(text) == "text"
    if kind in ("money", "number"):
        return kind_of(text) in (kind, "number") and "%" not in text and bool(readings(kind, text))
    return bool(readings(kind, text))


def _is_total(line: Line) -> bool:
    """Whether all its words name a total. A payment to Total Gas Ltd is none."""
    words = [cell.text for cell in line.values() if _is_of("text", cell.text)]
    is_firm = any(is_company(each.partition(",")[0]) for each in words)
    return bool(words) and all(map(_TOTAL.fullmatch, words)) and not is_firm


def _record(
    line: Line, keys: dict[str, Key], field: Field, document: OneDocument
) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name, kind in field.columns:
        text = _text(line, name, keys[name]) if name in keys else ""
        typed = document.localised(replace(field, type=kind))
        found = with_value(Finding(text), typed, [text] * bool(text))
        record |= {name: text, f"{name}_value": found.value, f"{name}_currency": found.currency}
    return record


def _text(line: Line, name: str, key: Key) -> str:
    text = tidy(line[key].text) if key in line else ""
    alone = _NAME.match(text) if _holds_more_than_a_name(name, key) else None
    return alone[1] if alone else text


def _holds_more_than_a_name(name: str, key: Key) -> bool:
    """Whether a column such as `payee` is read from cells such as "Ann Pike, for gardening"."""
    is_own = isinstance(key, str) and _likeness(name, key) >= 0.8
    return content_stems(name) <= _NAMES and not is_own


def _said_of(first: Line) -> list[set[str]]:
    """Give the stems of the words around a listing, the nearest first."""
    cell = next(iter(first.values()))
    text, own = cell.context.text, cell.blocks[0]
    above = [text[b.start : b.end] for b in cell.context.blocks or () if b.end <= own.start]
    inline = text[own.start : cell.start] * (own.kind is Kind.PARAGRAPH)
    lead = inline or cell.lead or "".join(above[-1:])
    headings = " ".join(key for key in first if isinstance(key, str))
    nearest = re.split(r"(?<=[a-z]{3}\.)\s+(?=\S)", lead)[-1]
    return [*map(content_stems, (nearest, headings, lead, *cell.headings[-1:]))]
