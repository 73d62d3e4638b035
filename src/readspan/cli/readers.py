"""Open a command's reader and documents, and warn of their problems."""

from pathlib import Path
from typing import TYPE_CHECKING

from readspan.cli.console import progress_bar, warn
from readspan.errors import ReadspanError
from readspan.models.inventory import model_in_use
from readspan.reader import Reader

if TYPE_CHECKING:
    from readspan.documents.collection import Documents
    from readspan.documents.filters import Filters

_PROBLEMS_NAMED = 10


def checked_filters(since: str | None, until: str | None, only: list[str] | None) -> "Filters":
    """Refuse a mistyped date before any file is read."""
    from readspan.documents.filters import Narrowing

    Narrowing(since, until, only)
    return {"since": since, "until": until, "only": only}


def warn_if_uncalibrated(reader: Reader) -> Reader:
    if not reader.is_calibrated:
        warn(
            "This model's scores are not calibrated: they rank answers, but are not probabilities."
        )
    return reader


def open_reader(model: str | None, min_score: float | None) -> Reader:
    return warn_if_uncalibrated(Reader.load(model_in_use(model), min_score=min_score))


def open_documents(
    paths: list[Path], reader: Reader | None, *, names_all: bool = True
) -> "Documents":
    # Imported here to keep them out of the start-up time of asking a text.
    from readspan.documents.collection import Documents
    from readspan.formats.parsing import EMPTY

    with progress_bar("Reading files") as progress:
        documents = Documents(paths, reader, progress=progress)
    problems = [f"{name}: {problem}." for name, problem in documents.problems.items()]
    # An empty text has no answer. With nothing else to read, any other problem is an error.
    is_failure = not documents.files and set(documents.problems.values()) != {EMPTY}
    if is_failure and len(problems) < 2:
        raise ReadspanError(
            problems[0] if problems else f"There are no documents in {', '.join(map(str, paths))}."
        )
    shown = problems if names_all else problems[:_PROBLEMS_NAMED]
    for problem in shown:
        warn(problem)
    if len(shown) < len(problems):
        warn(f"And {len(problems) - len(shown):,} more. --show-unread names them all.")
    if is_failure:
        raise ReadspanError(f"None of the {len(problems):,} files could be read.")
    return documents
