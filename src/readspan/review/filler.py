"""Fill the cells, and learn each field again whenever its settled cells have changed."""

import time
from dataclasses import dataclass, field, replace
from itertools import islice, product
from pathlib import Path

from readspan.errors import ReadspanError
from readspan.extraction.fields import Field
from readspan.extraction.filling import find, learned_fields
from readspan.extraction.learning.validation import learn_field
from readspan.extraction.proposals import propose
from readspan.files import write_atomically
from readspan.models.manifest import LearnedField, Model, Whereabouts
from readspan.models.storing import store_model
from readspan.parallel.turns import checkpoint
from readspan.reader import Reader
from readspan.review.session import File, Session

_LEAST_SECONDS_FILLING = 0.5
_MOST_PREPARED = 1_000  # Cells. Each takes memory.
_ANYWHERE = Whereabouts(cues=[], openers=[], closers=[], longest=12)
_MARK = ".review"  # A model folder with this file is a review's, and may be replaced.
_Lessons = list[tuple[File, list[str]]]  # Files, and a field's true values in each.


@dataclass(frozen=True)
class _Method:
    """How a field is filled now, what that was learned from, and the files that it has filled."""

    asked: Field
    lessons: _Lessons
    learned: LearnedField | None
    filled: set[File] = field(default_factory=set)


class Filler:
    def __init__(self, session: Session, reader: Reader, model_folder: Path) -> None:
        if model_folder.exists() and not (model_folder / _MARK).exists():
            raise ReadspanError(f"{model_folder} is in the way of what a review learns. Rename it.")
        self.model_folder = model_folder
        self.on_screen: File | None = None  # Its cells are filled first.
        self._session, self._reader = session, reader
        self._methods: dict[str, _Method] = {}
        self._filled_at: dict[tuple[File, str], float] = {}
        self._prepared: set[tuple[File, Field]] = set()
        self._stored: Model | None = None

    def learned(self) -> dict[str, LearnedField]:
        return {name: each.learned for name, each in self._current().items() if each.learned}

    def work_left(self) -> tuple[str, int, int] | None:
        """Say what is being done, with the work done and the total. None is nothing."""
        with self._session.lock:
            files, fields = self._session.files.values(), len(self._session.fields)
            if unparsed := sum(file.problem is None for file in files):
                return "Reading files", len(files) - unparsed, len(files)
            if due := self._lessons_due():
                return "Learning", fields - len(due), fields
            cells, left = fields * sum(bool(f.document) for f in files), len(self._cells_due())
            doing, left = (
                ("Filling cells", left) if left else ("Preparing to learn", len(self._unprepared()))
            )
            return (doing, cells - left, cells) if left else None

    def step(self) -> bool:
        """Learn, then fill cells for as long as that took, so that neither waits for the other.

        Say whether there was any work.
        """
        began = time.monotonic()
        for name, (asked, lessons) in self._lessons_due().items():
            taught = [(file.document, truths) for file, truths in lessons if file.document]
            result = learn_field(taught, asked, self._reader)
            learned = result[0] if result else learned_fields(self._reader, {name: asked}).get(name)
            with self._session.lock:
                self._methods[name] = _Method(asked, lessons, learned)
        until = time.monotonic() + max(time.monotonic() - began, _LEAST_SECONDS_FILLING)
        for file, name in (due := self._cells_due()):
            checkpoint()
            assert file.document
            method, self._filled_at[file, name] = self._methods[name], time.monotonic()
            finding = find(file.document, method.asked, self._reader, method.learned)
            self._session.fill(file, name, method.asked, finding)
            method.filled.add(file)
            if time.monotonic() > until:
                break
        return bool(due) or self._prepare()

    def _prepare(self) -> bool:
        """Describe one cell's proposals ahead of time, so that the first learning is quick."""
        for file, asked in self._unprepared()[:1]:
            assert file.document
            propose(file.document, asked, self._reader, _ANYWHERE)
            self._prepared.add((file, asked))
            return True
        return False

    def _unprepared(self) -> list[tuple[File, Field]]:
        files = [file for file in self._session.files.values() if file.document]
        asked = [each.asked for each in self._current().values() if not each.asked.columns]
        cells = islice(product(files, asked), _MOST_PREPARED)
        return [cell for cell in cells if cell not in self._prepared]

    def save_model(self) -> None:
        """Write what has been learned as a model that `extract --model` takes."""
        is_whole = self._current().keys() == self._session.fields.keys()
        if not (self._reader.opened and is_whole and (self._stored or self.learned())):
            return
        base = self._reader.opened.model
        model = replace(self._stored or base, fields=base.fields | self.learned())
        if self._stored is None:
            write_atomically(self.model_folder / _MARK, b"")
            model = store_model(model, self.model_folder)
        elif model.fields != self._stored.fields:
            model.save()
        self._stored = model

    def _current(self) -> dict[str, _Method]:
        with self._session.lock:
            fields = self._session.fields
            return {name: m for name, m in self._methods.items() if fields.get(name) == m.asked}

    def _lessons_due(self) -> dict[str, tuple[Field, _Lessons]]:
        """Give the fields whose settings or settled cells have changed, with those cells."""
        due = {}
        with self._session.lock:
            methods = self._current()
            for name, asked in self._session.fields.items():
                sound = (f for f in self._session.files.values() if not f.row.is_stale(name))
                lessons = [(f, own) for f in sound if (own := f.row.truths(name)) is not None]
                is_ready = all(file.problem is not None for file, _ in lessons)
                if is_ready and not (name in methods and methods[name].lessons == lessons):
                    due[name] = asked, lessons
        return due

    def _cells_due(self) -> list[tuple[File, str]]:
        """Give the cells to fill: the file on screen first, then those filled longest ago."""
        methods = self._current()
        due = [
            (file, name)
            for file in self._session.files.values()
            for name, method in methods.items()
            if file.document and not (name in file.found and file in method.filled)
        ]
        return sorted(due, key=lambda c: (c[0] is not self.on_screen, self._filled_at.get(c, 0)))
