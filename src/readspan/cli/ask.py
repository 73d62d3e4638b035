"""`readspan ask`."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from readspan.cli.options import JsonOption, MinScoreOption, ModelOption
from readspan.documents.plain import read_file, read_stream
from readspan.documents.sentences import sentence_around
from readspan.errors import ReadspanError
from readspan.reading.answer import Answer
from readspan.reading.limits import MOST_ANSWERS, check_pair
from readspan.reading.reader import Reader


def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION")],
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="A text file to read.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="The text to read.")] = None,
    top_k: Annotated[
        int | None, typer.Option(min=1, max=MOST_ANSWERS, help="Also list this many best spans.")
    ] = None,
    as_json: JsonOption = False,
    model: ModelOption = "fast",
    min_score: MinScoreOption = None,
) -> None:
    """Answer a question from --text, a text file or standard input."""
    check_pair(question, "")
    path = None if path == Path("-") else path
    context = _context(text, path)
    reader = Reader.load(model, min_score=min_score)
    answer = reader.answer(question, context)
    candidates = reader.answers(question, context, top_k) if top_k else []
    if as_json:
        reply = _record(answer, context, path)
        reply["no_answer_probability"] = answer.no_answer_probability
        reply["best_guess"] = answer.best_guess and _record(answer.best_guess, context, path)
        if top_k:
            reply["candidates"] = [_record(span, context, path) for span in candidates]
        print(json.dumps(reply))
        return
    print(_line(answer))
    if not answer and answer.best_guess:
        print(f"Best guess: {_line(answer.best_guess)}")
    if path and answer.best_guess:
        guess = answer.best_guess
        print(_printable(f"{path}: {sentence_around(context, guess.start, guess.end)}"))
    for rank, span in enumerate(candidates, 1):
        print(f"{rank:3}. {_line(span)}")


def _context(text: str | None, path: Path | None) -> str:
    if text is not None and path:
        raise ReadspanError("Give --text or a file, not both.")
    if text is not None:
        return text
    if path:
        return read_file(path)
    if sys.stdin is None or sys.stdin.isatty():
        raise ReadspanError("There is no text to read. Give --text or a file, or pipe text in.")
    return read_stream(sys.stdin.buffer, "Standard input")


def _record(answer: Answer, context: str, path: Path | None) -> dict[str, Any]:
    record = {
        "answer": answer.text,
        "score": answer.score,
        "start": answer.start,
        "end": answer.end,
    }
    if path:
        sentence = sentence_around(context, answer.start, answer.end) if answer else ""
        record |= {"file": str(path), "page": None, "sentence": sentence}
    return record


def _line(answer: Answer) -> str:
    return f"{_printable(answer.text) if answer else 'No answer'}  (score {answer.score:.2f})"


def _printable(text: str) -> str:
    """Put a user's text on one line, with nothing in it that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", " ".join(text.split()))
