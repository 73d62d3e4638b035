"""Questions that are asked of a folder, each with its answers and the file that has them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

from readspan.datasets.data_files import read_records
from readspan.datasets.labels import as_flag, as_text, read_cell, read_labels
from readspan.datasets.layouts import by_role
from readspan.datasets.loading import LoadOptions
from readspan.datasets.sheets import TypedRow
from readspan.errors import ReadspanError
from readspan.text.limits import check_pair

# Without --documents, the files are looked for in a folder of this name beside the questions.
USUAL_FOLDER = "docs"


@dataclass(frozen=True)
class DocumentQuestion:
    id: str
    question: str
    answers: tuple[str, ...]  # Each acceptable one. With none, the documents do not answer.
    file: str | None  # From the folder.
    kind: str = ""  # The user's own name for a group of questions.
    near: str = ""  # Words beside the right occurrence of the answer.
    alone: bool = False  # It is asked of `file` alone.
    place: str = ""  # In the file of questions.


@dataclass(frozen=True)
class QuestionSet:
    source: Path
    folder: Path
    questions: Sequence[DocumentQuestion]

    def split(self, share: float) -> tuple["QuestionSet", "QuestionSet"]:
        """Split into training questions and about this share held out, on different files.

        It takes no seed, so that every network of an ensemble holds out the same ones.
        """
        has_files = len({q.file for q in self.questions} - {None}) > 1
        keys = {q: (has_files and q.file) or q.question for q in self.questions}
        ranked = sorted(set(keys.values()), key=lambda key: crc32(key.encode(errors="replace")))
        held = set(ranked[: max(round(share * len(ranked)), 1)])
        parts = ([q for q in self.questions if (keys[q] in held) is side] for side in (False, True))
        kept, rest = (QuestionSet(self.source, self.folder, part) for part in parts)
        return kept, rest


def folder_of(path: Path, documents: Path | None, options: LoadOptions) -> Path | None:
    """Give the folder that a file's questions are asked of, or None if they have contexts."""
    _, first = next(read_records(path, options.columns), ("", None))
    try:
        is_flat = isinstance(first, dict) and not {"paragraphs", "qas", "data"} & first.keys()
        cells = _cells(first, options) if is_flat else {"context": None}
    except ReadspanError:
        return None  # The loader of contexts says what is wrong.
    if "context" in cells:
        return None
    if documents is None and not (path.parent / USUAL_FOLDER).is_dir():
        raise ReadspanError(
            f"{path} has files but no contexts. Name their folder with --documents PATH."
        )
    return documents or path.parent / USUAL_FOLDER


def read_question_set(
    path: Path, folder: Path, options: LoadOptions, invalid: Callable[[str], None]
) -> QuestionSet:
    """Read the questions. `invalid` is called for each unusable row, and may raise."""
    questions: list[DocumentQuestion] = []
    for number, (place, record) in enumerate(read_records(path, options.columns), 1):
        try:
            questions.append(_question(record, str(number), place, options))
        except ReadspanError as error:
            invalid(f"{path}, {place}: {error}")
    if not questions:
        raise ReadspanError(f"{path} has no labelled questions.")
    return QuestionSet(path, folder, questions)


def _cells(record: Any, options: LoadOptions) -> dict[str, Any]:
    if isinstance(record, ReadspanError):
        raise record
    if not isinstance(record, dict):
        raise ReadspanError("expected an object with a question, its answers and their file.")
    return record if isinstance(record, TypedRow) else by_role(record, options.columns)


def _question(record: Any, name: str, place: str, options: LoadOptions) -> DocumentQuestion:
    cells = _cells(record, options)
    question, file, kind, near = (
        as_text(cells.get(role)).strip() for role in ("question", "file", "kind", "near")
    )
    check_pair(question, "")
    answer = cells.get("answer")
    labels = read_cell(answer, None, "") if isinstance(record, TypedRow) else read_labels(answer)
    if labels is None and not (options.blank_is_no_answer or kind == "none"):
        raise ReadspanError('its answer is blank. Write "no answer", or pass --blank-is-no-answer.')
    alone = bool(as_flag(cells.get("alone"), "it is asked of its file alone"))
    if alone and not file:
        raise ReadspanError("it is to be asked of one file alone, but names none.")
    answers = tuple(label.text.strip() for label in labels or () if label.text)
    return DocumentQuestion(name, question, answers, file or None, kind, near, alone, place)
