"""The work that goes on while a person reviews: read the files, learn, fill cells, and save."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from readspan.documents.index.updating import read_entries
from readspan.documents.sources import Source, find_sources
from readspan.errors import ReadspanError, UnreadableError
from readspan.extraction.asking import OneDocument
from readspan.extraction.sheet.merging import checksum, is_own_file
from readspan.outputs import claim_files
from readspan.parallel.turns import StoppedError, between_steps
from readspan.reader import Reader
from readspan.review.filler import Filler
from readspan.review.session import Session

MOST_FILES = 2_000  # Each is held in memory, and the whole sheet is written for each correction.
_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_SAVES = 3, 10


class Review:
    def __init__(self, paths: Sequence[Path], session: Session, reader: Reader) -> None:
        self.session = session
        self.filler = Filler(session, reader, session.out.with_suffix(".model"))
        self.troubles: dict[str, str] = {}  # By thread: why its last step failed.
        self._paths, self._saved_at = paths, 0.0
        self._checksums: dict[Source, str | None] = {}
        self._stopped = threading.Event()
        self._look_at_files()
        if not session.files:
            raise ReadspanError(f"There are no documents in {', '.join(map(str, paths))}.")

    @contextmanager
    def running(self) -> Iterator[None]:
        threads = [
            threading.Thread(target=self._repeat, args=[step], name=step.__name__)
            for step in (self._read_files, self._learn_and_fill)
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopped.set()
            self.session.changed.set()
            for thread in threads:
                thread.join()
            with suppress(ReadspanError, OSError):  # Every correction was saved when it was made.
                self._save()

    def _repeat(self, step: Callable[[], None]) -> None:
        with between_steps(self._check_wanted):
            while not self._stopped.is_set():
                try:
                    step()
                    self.troubles.pop(step.__name__, None)
                except Exception as error:  # The page must say so, or it would wait for ever.
                    self.troubles[step.__name__] = str(error) or repr(error)
                    self._stopped.wait(_SECONDS_BETWEEN_LOOKS)

    def _check_wanted(self, *_: object) -> None:
        if self._stopped.is_set():
            raise StoppedError

    def _read_files(self) -> None:
        files = {path: file for path, file in self.session.files.items() if file.problem is None}
        for entry in read_entries([file.source for file in files.values()], self._check_wanted):
            document = OneDocument(entry.passages) if entry.passages else None
            self.session.parsed(files[entry.path], document, entry.problem)
        if not self._stopped.wait(_SECONDS_BETWEEN_LOOKS):
            self._look_at_files()

    def _look_at_files(self) -> None:
        own = self.session.out, self.session.fields_file, self.filler.model_folder
        sources = find_sources(self._paths, without=own)
        if len(sources) > MOST_FILES:
            raise ReadspanError(
                f"A review takes up to {MOST_FILES:,} files, and there are {len(sources):,}. "
                "Review some of them, and run extract on all with the model that it learns."
            )
        if sources != list(self._checksums):
            checksums = {s: self._checksums.get(s) or _checksum_of(s) for s in sources}
            self.session.follow({s: each for s, each in checksums.items() if each is not None})
            self._checksums = checksums
        self.session.refresh()

    def _learn_and_fill(self) -> None:
        self.session.changed.clear()
        had_work = self.filler.step()
        is_due = time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES
        if is_due or not self.filler.work_left():
            self._save()
        if not had_work:
            self.session.changed.wait(_SECONDS_BETWEEN_LOOKS)

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        self.session.save()
        self.filler.save_model()


@contextmanager
def open_review(
    paths: Sequence[Path], out: Path, fields_file: Path | None, reader: Reader
) -> Iterator[Review]:
    """Run a review for a `with` block. The fields file is by default beside the sheet."""
    if fields_file:
        fields_file.stat()  # A mistyped name is an error, not a new file.
    fields_file = fields_file or out.with_suffix(".fields.toml")
    with claim_files([out], [fields_file]):
        review = Review(paths, Session(out, fields_file), reader)
        with review.running():
            yield review


def _checksum_of(source: Source) -> str | None:
    """Give "" for a file that cannot be opened, and None for another sheet of readspan's."""
    try:
        data = source.read()
    except UnreadableError:
        return ""
    return None if is_own_file(Path(source.path), data) else checksum(data)
