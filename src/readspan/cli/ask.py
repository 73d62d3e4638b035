"""`readspan ask`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from readspan.cli.console import progress_bar
from readspan.cli.options import (
    ChosenModelOption,
    JsonOption,
    MinScoreOption,
    OnlyOption,
    SinceOption,
    UnreadOption,
    UntilOption,
)
from readspan.cli.places import show_answer, show_notes, show_other_places, show_places
from readspan.cli.readers import checked_filters, open_documents, open_reader
from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.replies import Listing, Reply
from readspan.errors import ReadspanError
from readspan.files import decode_text
from readspan.reading.answer import Answer, reply_record
from readspan.text.limits import LONGEST_CONTEXT, MOST_ANSWERS, MOST_TEXT_BYTES, check_pair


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
    each: Annotated[bool, typer.Option("--each", help="Give each file's own answer.")] = False,
    since: SinceOption = None,
    until: UntilOption = None,
    only: OnlyOption = None,
    show_unread: UnreadOption = False,
) -> None:
    """Answer a question from files and folders, --text or standard input."""
    check_pair(question, "")
    if each and top_k:
        raise ReadspanError("Give --each or --top-k, not both.")
    if (context := _context(text, paths or [])) is not None:
        if each or since or until or only:
            raise ReadspanError("--each, --since, --until and --only need files or folders.")
        reader = open_reader(model, min_score)
        spans = reader.answers(question, context, top_k or 1)
        if as_json:
            print(json.dumps(reply_record(reader.decide(spans), spans if top_k else None)))
        else:
            _show(reader.decide(spans), spans if top_k else [])
        return

    filters, reader = checked_filters(since, until, only), open_reader(model, min_score)
    with open_documents(paths or [], reader, names_all=show_unread) as documents:
        if each:
            with progress_bar("Asking each file") as progress:
                answers = documents.answer_each(question, progress=progress, **filters)
            _show_each(answers, as_json=as_json)
        elif as_json:
            print(json.dumps(documents.ask(question, top_k, **filters).as_record()))
        else:
            _show_reply(documents.ask(question, top_k, **filters))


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


def _show(answer: Answer, candidates: Sequence[Answer]) -> None:
    show_answer(answer)
    if not answer and answer.best_guess:
        show_answer(answer.best_guess, "Best guess: ", is_given=False)
    _show_candidates(candidates)


def _show_candidates(candidates: Sequence[Answer]) -> None:
    for rank, span in enumerate(candidates, 1):
        show_answer(span, f"{rank:3}. ", indent="     ", is_given=False)


def _show_reply(reply: Reply) -> None:
    candidates = reply.spans[: reply.top_k or 0]
    if reply.places is not None:
        show_places(reply.places)
    elif reply.ties:
        print("Several files answer about equally. Name one, or ask them all with --each.")
        for tie in reply.ties:
            show_answer(tie, indent="  ")
        _show_candidates(candidates)
    else:
        _show(reply.answer, candidates)
        if not (reply.answer or candidates):
            show_other_places(reply.spans)
    show_notes(reply.notes, is_aside=False)


def _show_each(answers: Listing[DocumentAnswer], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(answers.as_records()))
    elif not answers:
        print("No file has an answer.")
    else:
        for answer in answers:
            show_answer(answer, indent="  ")
    show_notes(answers.notes, is_aside=as_json)
