"""`readspan ask`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from readspan.cli.console import one_line
from readspan.cli.options import ChosenModelOption, JsonOption, MinScoreOption
from readspan.cli.places import evidence_of, show_other_places
from readspan.cli.readers import open_documents, open_reader
from readspan.documents.document_answer import DocumentAnswer
from readspan.errors import ReadspanError
from readspan.files import decode_text
from readspan.reading.answer import Answer, reply_record
from readspan.text.limits import LONGEST_CONTEXT, MOST_ANSWERS, MOST_TEXT_BYTES, check_pair

# Where it abstains, it shows other places from among this many spans.
_SPANS_FOR_PLACES = 6


def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="Files and folders: PDF, Office, HTML, mail and text."
        ),
    ] = None,
    text: Annotated[str | None, typer.Option(help="The text to read.")] = None,
    top_k: Annotated[
        int | None, typer.Option(min=1, max=MOST_ANSWERS, help="Also list this many best spans.")
    ] = None,
    as_json: JsonOption = False,
    model: ChosenModelOption = None,
    min_score: MinScoreOption = None,
) -> None:
    """Answer a question from files and folders, --text or standard input."""
    check_pair(question, "")
    context = _context(text, paths or [])
    reader = open_reader(model, min_score)
    answer: Answer
    candidates: Sequence[Answer]
    found: list[DocumentAnswer] = []
    if context is None:
        with open_documents(paths or [], reader) as documents:
            found = documents.answers(question, max(top_k or 1, _SPANS_FOR_PLACES))
            answer, candidates = documents.decide(found), found[:top_k] if top_k else []
    else:
        spans = reader.answers(question, context, top_k or 1)
        answer, candidates = reader.decide(spans), spans if top_k else []

    if as_json:
        print(json.dumps(reply_record(answer, candidates if top_k else None)))
        return
    _show("", answer)
    if not answer and answer.best_guess:
        _show("Best guess: ", answer.best_guess)
    if not answer and not top_k:
        show_other_places(found)
    for rank, span in enumerate(candidates, 1):
        _show(f"{rank:3}. ", span, indent="     ")


def _context(text: str | None, paths: list[Path]) -> str | None:
    """Give the one text to read, or None if the paths are documents."""
    if text is not None and paths:
        raise ReadspanError("Give --text or files, not both.")
    if text is not None:
        return text
    if len(paths) == 1 and paths[0].is_fifo():
        with paths[0].open("rb") as pipe:
            return _read_stream(pipe, str(paths[0]))
    if paths and paths != [Path("-")]:
        return None
    if sys.stdin is None or sys.stdin.isatty():
        raise ReadspanError("There is no text to read. Give --text or files, or pipe text in.")
    return _read_stream(sys.stdin.buffer, "Standard input")


def _read_stream(stream: BinaryIO, name: str) -> str:
    data = stream.read(MOST_TEXT_BYTES + 1)
    if len(data) > MOST_TEXT_BYTES:
        raise ReadspanError(
            f"{name} is over the limit of {LONGEST_CONTEXT:,} characters. "
            "Split it, and ask each part."
        )
    return decode_text(data, name)


def _show(label: str, answer: Answer, indent: str = "") -> None:
    print(f"{label}{one_line(answer.text) or 'No answer'}  (score {answer.score:.2f})")
    if answer and isinstance(answer, DocumentAnswer):
        print(f"{indent}{evidence_of(answer)}")
