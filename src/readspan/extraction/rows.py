"""One document's row of the table."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import TypeAlias

from readspan.documents.index.updating import passages_in_isolation
from readspan.documents.passages import Passage
from readspan.documents.ranking.candidates import Mention
from readspan.extraction.asking import Filling, OneDocument
from readspan.extraction.fields import Field, Fields, columns, endings
from readspan.extraction.learned import fill_as_learned, learned_fields, rank_values
from readspan.extraction.pooling import fill_by_pooling
from readspan.extraction.proposals import propose
from readspan.formats.document import tidy
from readspan.reader import Reader
from readspan.reader_choice import ReaderChoice

Cell: TypeAlias = str | int | float | None
Row: TypeAlias = dict[str, Cell]

ANSWERED, NO_ANSWER, UNREADABLE = "answered", "no answer", "unreadable"
OWN_TABLE = "own table"  # An earlier output among the documents. It gets no row.
SEPARATOR = "; "
# Unless the user or a corrected sheet sets the bar: for a filled cell, and for a blank one.
_REVIEW_BELOW, _REVIEW_BLANK_BELOW = 0.7, 0.8


def read_row(data: bytes, kind: str, file: str, fields: Fields, choice: ReaderChoice) -> Row:
    """Ask one document every field. Its path, and the marks for review, are added on writing."""
    warning, passages = passages_in_isolation(data, kind, file)
    if kind in ("workbook", "delimited") and _is_own_table(passages):
        return {"status": OWN_TABLE}
    reader = choice.load()
    row: Row = {"status": NO_ANSWER, "reason": warning}
    with closing(OneDocument(passages)) as document:
        for name, filling in _fillings(document, fields, reader).items():
            cells = _cells(filling, fields[name], document)
            row |= {name + ending: cells.get(ending) for ending in endings(name, fields)}
            if filling.given:
                row["status"] = ANSWERED
    return row


def unreadable_row(reason: str, fields: Fields) -> Row:
    return {"status": UNREADABLE, "reason": reason, **{f"{n}_status": UNREADABLE for n in fields}}


def review_bars(reader: Reader, fields: Fields, chosen: float | None) -> dict[str, float]:
    if chosen is not None:
        return dict.fromkeys(fields, chosen)
    return {name: each.review_below for name, each in learned_fields(reader, fields).items()}


def finished_row(row: Row, file: str, fields: Fields, bars: Mapping[str, float]) -> Row:
    """Give every column, in order. A typed answer that has no one meaning is always marked."""
    row = dict.fromkeys(columns(fields)) | row | {"file": file}
    for name in fields:
        score, usual = row[f"{name}_score"], _REVIEW_BELOW if row[name] else _REVIEW_BLANK_BELOW
        is_doubtful = isinstance(score, float) and score < bars.get(name, usual)
        is_unparsed = row[name] and fields[name].type != "text" and row[f"{name}_value"] is None
        row[f"{name}_review"] = "review" if is_doubtful or is_unparsed else ""
        for ending in {"", "_evidence", "_guess", "_currency"} & set(endings(name, fields)):
            row[name + ending] = row[name + ending] or ""
    return row


def _fillings(document: OneDocument, fields: Fields, reader: Reader) -> dict[str, Filling]:
    known, fillings = learned_fields(reader, fields), {}
    for name, field in fields.items():
        if learned := known.get(name):
            proposals = propose(document, field, reader, learned.whereabouts)
            choices = rank_values(proposals, learned.weights, field)
            fillings[name] = fill_as_learned(choices, field, learned, reader.abstention.min_score)
        else:
            fillings[name] = fill_by_pooling(document, field, reader)
    return fillings


def _cells(filling: Filling, field: Field, document: OneDocument) -> Row:
    given, guess = filling.given, filling.guess
    shown = given or ([guess] if guess else [])
    cells: Row = {
        "": SEPARATOR.join(tidy(mention.text) for mention in given),
        "_status": ANSWERED if given else NO_ANSWER,
        "_score": round(filling.score, 3),
        "_page": shown[0].hit.passage.pages.at(shown[0].place[0]) if shown else None,
        "_evidence": " … ".join(dict.fromkeys(map(_evidence, shown))),
        "_guess": tidy(guess.text) if guess and not given else "",
    }
    read = [document.readings(field, mention.text) for mention in given]
    if read and all(len(each) == 1 for each in read):
        values = [value.cell for (value,) in read]
        cells["_value"] = values[0] if len(values) == 1 else SEPARATOR.join(map(str, values))
        cells["_currency"] = SEPARATOR.join(dict.fromkeys(v.currency for (v,) in read))
    return cells


def _evidence(mention: Mention) -> str:
    sentence = tidy(mention.context.text[slice(*mention.sentence)])
    names = dict.fromkeys((*mention.headings[-1:], tidy(mention.lead), mention.label))
    return " > ".join([*(name for name in names if name not in sentence), sentence])


def _is_own_table(passages: Sequence[Passage]) -> bool:
    rows = (block for p in passages[:2] for block in p.context.blocks or () if block.cells)
    return any(
        names[:2] == ["file", "status"] and any(name.endswith("_status") for name in names)
        for names in ([cell.heading for cell in row.cells] for row in rows)
    )
