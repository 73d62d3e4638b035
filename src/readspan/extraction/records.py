"""Fill a field with `columns`: a record for each line of the table or list that suits it best."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from readspan.documents.ranking.candidates import Mention
from readspan.documents.ranking.terms import unit_vectors
from readspan.extraction.asking import Filling, OneDocument
from readspan.extraction.fields import Field
from readspan.extraction.findings import Finding, with_value
from readspan.extraction.listings import Key, Line, find_listings, kind_of
from readspan.extraction.names import is_company
from readspan.formats.document import tidy
from readspan.models.opening import bundled_lexicon
from readspan.text.stems import content_stems, content_words
from readspan.values.meanings import ValueType, readings

_TOTAL = re.compile(
    r"(?i)\W*(?:(?:sub|grand|page|invoice|order)?[ -]?totals?\b.*"
    r"|(?:nett?|gross|vat|gst|(?:sales )?tax|(?:opening |closing )?balance|amount due|to pay"
    r"|(?:balance )?(?:carried|brought) forward)(?:\W+(?:at|due|total|amount))?)[\W\d]*"
)
_GOES_ON = re.compile(r"(?i)\bpage\b|forward")
# Headings that mean the same in a table, though their word vectors are not close.
_SYNONYMS = [
    content_stems(words)
    for words in (
        "payee supplier vendor creditor recipient paid name company merchant",
        "item description details particulars product service goods purpose",
        "amount total gross sum cost value",
        "quantity qty units hours",
        "price rate each unit",
    )
]


def fill_records(document: OneDocument, field: Field) -> tuple[Filling, list[dict[str, Any]]]:
    """Choose a listing by how its columns fit, and by what the words above it share with `ask`."""
    asked, options = content_stems(" ".join(field.ask)), []
    for listing in find_listings(document.passages):
        lines = [line for line in listing if not _is_total(line)]
        fit, keys = _match(lines, field)
        topic = bool(asked & content_stems(_above(_first(listing[0]))))
        if len(keys) > len(field.columns) / 2 and (len(lines) > 1 or topic or fit > 0.8):
            options.append((fit + topic / 2 + min(len(lines), 5) / 50, listing, keys))
    options.sort(key=lambda option: -option[0])
    if not options:
        return Filling([], [], 0.6), []
    merit, listing, keys = options[0]
    lines, adds_up, is_doubtful = _without_totals(listing, keys, field)
    is_doubtful |= len(options) > 1 and merit - options[1][0] < 0.2
    score = 0.5 if is_doubtful else 0.9 if adds_up else 0.75 if merit >= 0.8 else 0.5
    records = [_record(line, keys, field, document) for line in lines]
    cells = [line[key] for line in lines for key in keys.values() if key in line]
    return Filling(cells, [], score), records


def _without_totals(
    listing: Sequence[Line], keys: dict[str, Key], field: Field
) -> tuple[list[Line], bool, bool]:
    """Also say whether the lines add up to a total, and whether a record may have been lost."""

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
        else:
            lines.append(line)
            so_far, adds_up = so_far + own, False
    return lines, adds_up, is_guessed or dropped > 2


def _match(lines: Sequence[Line], field: Field) -> tuple[float, dict[str, Key]]:
    """Give each column the key that suits it, the surest first, and say how well they fit."""
    fits = []
    for at, key in enumerate(dict.fromkeys(key for line in lines for key in line)):
        texts = [line[key].text for line in lines if key in line]
        for order, (name, kind) in enumerate(field.columns):
            alike = _likeness(name, key) if isinstance(key, str) else 0.4
            is_named = alike >= (0.8 if kind == "text" else 1)
            share = 1.0 if is_named else sum(_is_of(kind, text) for text in texts) / len(texts)
            if share > 0.5:
                # With nothing else to go by, columns are in order, and the amount is at the right.
                place = (at if kind == "money" else -at - order) / 100
                if not isinstance(key, str):
                    place = (0.1 * (key[0] == kind) - 0.05 * key[1]) - 0.1 - order / 100
                fits.append((alike + 0.4 * share * len(texts) / len(lines) + place, name, key))
    keys, total = dict[str, Key](), 0.0
    for fit, name, key in sorted(fits, key=lambda each: -each[0]):
        if name not in keys and key not in keys.values():
            keys[name], total = key, total + fit
    return total / len(field.columns) / 1.4, keys


def _likeness(name: str, heading: str) -> float:
    own, other = content_stems(name), content_stems(heading)
    if own and own == other:
        return 1.0
    if own & other or any(own & group and other & group for group in _SYNONYMS):
        return 0.9 if own & other else 0.8
    words = [content_words(name), content_words(heading)]
    if not all(words):  # As "£" or "To".
        return 0.6
    rows = bundled_lexicon().table.rows
    one, two = (unit_vectors(np.array([rows.get(w, 0) for w in each], np.int32)) for each in words)
    return min(float((one @ two.T).max()), 0.75)


def _is_of(kind: ValueType, text: str) -> bool:
    if kind == "text":
        return bool(re.search(r"[^\W\d]{3}", text)) and kind_of(text) == "text"
    if kind in ("money", "number"):
        return kind_of(text) in (kind, "number") and bool(readings(kind, text))
    return bool(readings(kind, text))


def _is_total(line: Line) -> bool:
    """A total has no other words beside it, as a payment to Total Gas has."""
    words = [cell.text for cell in line.values() if _is_of("text", cell.text)]
    return bool(words) and all(_TOTAL.fullmatch(each) and not is_company(each) for each in words)


def _record(
    line: Line, keys: dict[str, Key], field: Field, document: OneDocument
) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name, kind in field.columns:
        text = tidy(line[keys[name]].text) if keys.get(name) in line else ""
        typed = document.localised(replace(field, type=kind))
        found = with_value(Finding(text), typed, [text] * bool(text))
        record |= {name: text, f"{name}_value": found.value, f"{name}_currency": found.currency}
    return record


def _first(line: Line) -> Mention:
    return next(iter(line.values()))


def _above(cell: Mention) -> str:
    before = cell.context.text[max(cell.blocks[0].start - 150, 0) : cell.blocks[0].start]
    return " ".join([*cell.headings[-1:], cell.lead or before, cell.label])
