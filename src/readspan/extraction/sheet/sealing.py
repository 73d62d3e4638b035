"""One document's row, and which of its cells are a person's.

The row's `readspan` cell holds a format version, the document's checksum, and *seals*: short
hashes, one for each cell that readspan wrote. A cell that matches no seal has been edited. Seals
travel with their row, so they hold through sorting, and through saving in another program.
"""

import base64
import hashlib
import re
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from readspan.errors import ReadspanError
from readspan.extraction.fields import SEALS, Fields, checked_column, endings
from readspan.extraction.findings import (
    ANSWERED,
    NO_ANSWER,
    SEPARATOR,
    UNREADABLE,
    Finding,
    with_value,
)
from readspan.extraction.sheet.grid import CsvGrid, Grid, as_day, as_text
from readspan.extraction.sheet.typed_by_hand import (
    is_error,
    originals,
    parsed_spellings,
    split_values,
)
from readspan.values.meanings import find_values

SHEET_FORMAT = 1
_RECORD = re.compile(r"v(\d+) (\w*)\.((?:[\w-]{4})*)")
_MARK, _UNMARKED = "x", ("", "no", "n", "false", "0", "☐")
# The columns whose edits are kept. A field's other columns are always rewritten.
_SEALED = ("", "_value", "_currency", "_page", "_evidence")
# Notes on a cell are hashed with its text, so they stop applying once a person edits it.
_DESCRIBED = "described"  # The other columns describe the person's text.
_UNSURE = "unsure"  # It was written before there were seals, and may have been edited.
# These also stop applying when the row's mark under `checked` changes.
_UNCHECKED = "unchecked"  # The mark was made before this cell was filled.
_STALE = "stale"  # The document has changed since the cell was settled.


@dataclass
class _State:
    """What is known of a field in one row."""

    is_filled: bool = False  # readspan has written it.
    edited: set[str] = field(default_factory=set)  # The endings of the columns that are a person's.
    notes: set[str] = field(default_factory=set)


class SheetRow:
    def __init__(self, grid: Grid, line: int, fields: Fields, asked: Fields) -> None:
        """`fields` has every field of the sheet, whether or not it is still `asked`."""
        self._grid, self._line, self._fields, self._asked = grid, line, fields, asked
        self.file, self.place = self._text("file"), grid.place(line)
        marks = (as_text(cell).casefold() for cell in grid.cells(line, checked_column(fields)))
        self.mark = next((m for m in marks if m not in _UNMARKED and not is_error(m)), "")
        record = _RECORD.fullmatch(self._text(SEALS))
        if (version := re.match(r"v(\d+) ", self._text(SEALS))) and int(version[1]) > SHEET_FORMAT:
            raise ReadspanError(f"{grid.path} is from a newer readspan. Upgrade to use it.")
        self.checksum = record[2] if record else ""
        self._seals = set(re.findall("....", record[3])) if record else None
        self._states = {name: self._state(name) for name in fields}

    @property
    def status(self) -> str:
        return self._text("status")

    @property
    def is_readable(self) -> bool:
        return self.status != UNREADABLE

    def is_edited(self, name: str) -> bool:
        return bool(self._states[name].edited & {"", "_value"})

    def is_settled(self, name: str) -> bool:
        is_checked = bool(self.mark) and _UNCHECKED not in self._states[name].notes
        return is_checked or self.is_edited(name)

    def is_stale(self, name: str) -> bool:
        return _STALE in self._states[name].notes

    def typed(self, name: str) -> str:
        """Give the field's text, or its parsed value where only that was corrected."""
        is_value = self._states[name].edited & {"", "_value"} == {"_value"}
        return (is_value and self._text(f"{name}_value")) or self._text(name)

    def truths(self, name: str) -> list[str] | None:
        """Give a settled cell's values, which may be an empty list. Other cells give None."""
        if not self.is_settled(name) or is_error(self.typed(name)) or self._fields[name].columns:
            return None
        return split_values(self._fields[name], self.typed(name))

    def finding(self, name: str) -> Finding | None:
        is_read = self._states[name].is_filled and self._text(f"{name}_status") != UNREADABLE
        if not (is_read or self.is_edited(name)):
            return None
        cells = {end: self._grid.get(self._line, name + end) for end in endings(name, self._fields)}
        if isinstance(cells.get("_value"), date):
            cells["_value"] = as_text(cells["_value"])
        return Finding.of_columns(cells | {"": self._text(name)})

    def fill(self, name: str, finding: Finding | None) -> bool:
        """Write a finding, or None for an unreadable file, unless a person has settled the cell.

        Return True if the cell was kept and flagged because it may be an edit.
        """
        state = self._states[name]
        if self.is_settled(name) or state.edited:
            return False
        if _UNSURE in state.notes and (finding is None or finding.text != self._text(name)):
            self._write(name, {"_review": "review", "_guess": finding.text if finding else ""})
            return True
        self._refill(name, finding)
        return False

    def release(self, name: str, finding: Finding | None) -> None:
        """Undo `settle`: make the cell readspan's, whatever it holds."""
        if self.mark == _MARK and all(map(self.is_edited, self._asked)):
            self._set_mark("")
        self._refill(name, finding)

    def settle(self, name: str, finding: Finding) -> None:
        self._states[name] = _State(True, {""}, {_DESCRIBED})
        self._write(name, replace(finding, score=1.0, is_flagged=False, guess="").as_columns())
        has_no_mark = not self._text(checked_column(self._fields)) and not self.mark
        if has_no_mark and all(map(self.is_edited, self._asked)):
            self._set_mark(_MARK)
            for other in self._fields.keys() - self._asked.keys():
                self._states[other].notes.add(_UNCHECKED)

    def report(self, reason: str, is_readable: bool) -> None:
        self._grid.set(self._line, "status", NO_ANSWER if is_readable else UNREADABLE)
        self._grid.set(self._line, "reason", reason)

    def follow(self, file: str, checksum: str) -> None:
        """Set the row's file. If its contents have changed, flag the settled cells."""
        if self.checksum and checksum and checksum != self.checksum:
            for name in filter(self.is_settled, self._fields):
                self._states[name].notes.add(_STALE)
                self._write(name, {"_review": "review"})
        self.file, self.checksum = file, checksum or self.checksum
        self._grid.set(self._line, "file", file)
        self._grid.link(self._line, "file", Path(file))

    def rename(self, old: str, new: str) -> None:
        self._states[new] = self._states.pop(old)

    def take_in_edits(self, name: str) -> None:
        """Make a settled cell's other columns agree with it."""
        state, text = self._states[name], self._text(name)
        if "" in state.edited and _DESCRIBED not in state.notes:
            values = split_values(self._fields[name], text)
            given = with_value(Finding(SEPARATOR.join(values)), self._fields[name], values)
            is_in_evidence = values and all(v in self._text(f"{name}_evidence") for v in values)
            kept = state.edited | ({"_page", "_evidence"} if is_in_evidence else set())
            self._write(name, {e: cell for e, cell in given.as_columns().items() if e not in kept})
            state.notes.add(_DESCRIBED)
        if self.is_settled(name):
            is_unparsed = self._fields[name].type != "text" and not self._text(f"{name}_value")
            is_unclear = is_error(text) or (is_unparsed and bool(self.truths(name)))
            self._write(name, {"_review": "review" * (self.is_stale(name) or is_unclear)})

    def seal(self) -> None:
        """Update the row's seals and status, before it is saved."""
        seals = []
        for name, state in self._states.items():
            own = [end for end in self._sealed(name) if end not in state.edited] * state.is_filled
            seals += [_seal(name + end, self._text(name + end)) for end in own]
            seals += [_seal(name, "filled", "")] * state.is_filled
            notes = state.notes - (set() if self.mark else {_UNCHECKED})
            seals += [self._note(name, note) for note in sorted(notes)]
        seals.sort()
        self._grid.set(self._line, SEALS, f"v{SHEET_FORMAT} {self.checksum}.{''.join(seals)}")
        if self.status in (ANSWERED, NO_ANSWER):
            is_answered = any(map(self._text, self._fields))
            self._grid.set(self._line, "status", ANSWERED if is_answered else NO_ANSWER)

    def _set_mark(self, mark: str) -> None:
        self._grid.set(self._line, checked_column(self._fields), mark)
        self.mark = mark

    def _refill(self, name: str, finding: Finding | None) -> None:
        unreadable = Finding().as_columns() | {"_status": UNREADABLE, "_score": None}
        self._states[name] = _State(True, set(), {_UNCHECKED} if self.mark else set())
        self._write(name, finding.as_columns() if finding else unreadable)

    def _state(self, name: str) -> _State:
        if not self._grid.columns(name):
            return _State(notes={_UNCHECKED} if self.mark else set())
        if self._seals is None:
            state = self._state_without_seals(name)
        else:
            notes = _DESCRIBED, _UNSURE, _UNCHECKED, _STALE
            state = _State(
                _seal(name, "filled", "") in self._seals,
                {end for end in self._sealed(name) if not self._is_sealed(name, end)},
                {note for note in notes if self._note(name, note) in self._seals},
            )
        if self.mark and self._text(f"{name}_status") == UNREADABLE:
            state.notes.add(_UNCHECKED)
        if not state.is_filled:
            state.edited = {end for end in self._sealed(name) if self._text(name + end)}
        state.edited |= {
            e for e in self._sealed(name) if self._grid.is_formula(self._line, name + e)
        }
        return state

    def _is_sealed(self, name: str, ending: str) -> bool:
        text, seals = self._text(name + ending), self._seals or ()
        if _seal(name + ending, text) in seals:
            return True
        others = parsed_spellings(text) if ending == "_value" else ()
        spellings = self._originals(name) if ending == "" else others
        return any(_seal(name + ending, spelling) in seals for spelling in spellings)

    def _state_without_seals(self, name: str) -> _State:
        """In a sheet without seals, take a cell as edited if its other columns disagree."""
        kind, status = self._fields[name].type, self._text(f"{name}_status")
        text, parsed, evidence = (self._text(name + end) for end in ("", "_value", "_evidence"))
        values = text.split(SEPARATOR) if self._fields[name].many else [text]
        if status != ANSWERED:
            return _State(bool(status), {e for e in ("", "_value") if self._text(name + e)})
        if not text or not (all(v in evidence for v in values) or self._originals(name)):
            return _State(True, {""})
        if kind == "text" or len(values) > 1:
            return _State(True, notes={_UNSURE})
        in_evidence = [evidence[start:end] for start, end in find_values(kind, evidence)]
        if parsed and not self._means(name, text, parsed):
            is_as_written = any(self._means(name, words, parsed) for words in in_evidence)
            return _State(True, {"" if is_as_written else "_value"})
        return _State(True, notes=set() if text in in_evidence else {_UNSURE})

    def _means(self, name: str, words: str, parsed: str) -> bool:
        fields = (replace(self._fields[name], day_first=order) for order in (False, True))
        values = {as_text(with_value(Finding(words), each, [words]).value) for each in fields}
        return bool(values & {parsed, *parsed_spellings(parsed)})

    def _originals(self, name: str) -> list[str]:
        is_csv = isinstance(self._grid, CsvGrid)
        return [*originals(self._text(name), self._text(f"{name}_evidence"))] if is_csv else []

    def _note(self, name: str, note: str) -> str:
        return _seal(name, note, self._text(name), self.mark * (note in (_UNCHECKED, _STALE)))

    def _sealed(self, name: str) -> list[str]:
        return [
            e
            for e in _SEALED
            if self._grid.columns(name + e) and (not e or name + e not in self._fields)
        ]

    def _text(self, column: str) -> str:
        return self._grid.text(self._line, column)

    def _write(self, name: str, cells: dict[str, Any]) -> None:
        for ending in set(cells).intersection(endings(name, self._fields)):
            cell = as_day(cells[ending]) if ending == "_value" else cells[ending]
            self._grid.set(self._line, name + ending, cell)
        if "_review" in cells:
            self._grid.paint(self._line, name, is_flagged=bool(cells["_review"]))


def _seal(column: str, *texts: str) -> str:
    # Excel cuts a cell at 32,767 characters, and programs differ in the spaces that they keep.
    parts = [column.casefold(), *(" ".join(text[:30_000].split()) for text in texts)]
    digest = hashlib.sha256("\0".join(parts).encode(errors="replace")).digest()
    return base64.urlsafe_b64encode(digest[:3]).decode()
