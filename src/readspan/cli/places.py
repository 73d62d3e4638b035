"""Print answers and search results, each with its place in the documents."""

import sys
from collections.abc import Sequence
from itertools import groupby

import typer

from readspan.cli.console import one_line, warn
from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.replies import UNSURE, Notes, Place
from readspan.reading.answer import Answer

_OTHER_PLACES = 2


def show_answer(
    answer: Answer, label: str = "", indent: str = "", *, is_given: bool = True
) -> None:
    doubt = ", unsure: check it" * bool(is_given and answer and answer.score < UNSURE)
    print(f"{label}{one_line(answer.text) or 'No answer'}  (score {answer.score:.2f}{doubt})")
    if answer and isinstance(answer, DocumentAnswer):
        print(f"{indent}{_evidence(answer)}")


def show_other_places(spans: Sequence[DocumentAnswer]) -> None:
    first_in_place: dict[tuple[str | None, str], DocumentAnswer] = {}
    for span in spans:
        first_in_place.setdefault((span.file, span.sentence), span)
    for span in list(first_in_place.values())[1 : 1 + _OTHER_PLACES]:
        print(f"See also {_evidence(span)}")


def show_places(places: Sequence[Place]) -> None:
    for file, own in groupby(places, lambda place: place.file):
        listed = list(own)
        dates = {place.date for place in listed}
        # The messages of a mailbox have dates of their own.
        print(one_line(file) + _aside(listed[0].date if len(dates) == 1 else None))
        for place in listed:
            page = place.page and f"page {place.page}"
            tags = [page, len(dates) > 1 and place.date, place.is_scanned and "scanned"]
            where = ", ".join(tag for tag in tags if tag)
            print(f"  {where}{': ' * bool(where)}{_marked(place.sentence, place.highlights)}")
    count, files = len(places), len({place.file for place in places})
    total = f"{count:,} place{'s' * (count > 1)} in {files:,} file{'s' * (files > 1)}."
    print(total if places else "Not found.")


def show_notes(notes: Notes, *, is_aside: bool) -> None:
    """Say what was respelled, left out or not read: with `is_aside`, on standard error."""
    for sentence in notes.sentences("--show-unread lists which, and why."):
        (warn if is_aside else print)(one_line(sentence))


def _evidence(answer: DocumentAnswer) -> str:
    place = f"{answer.file}, page {answer.page}" if answer.page else str(answer.file)
    place += _aside(answer.date) + " (scanned)" * answer.is_scanned
    above = one_line(" > ".join([place, *answer.above]))
    return f"{above}: {_marked(answer.sentence, [answer.highlight])}"


def _aside(date: str | None) -> str:
    return f" ({date})" if date else ""


def _marked(sentence: str, marks: Sequence[tuple[int, int]]) -> str:
    sentence = one_line(sentence)
    for start, end in reversed(marks):
        span = sentence[start:end]
        span = typer.style(span, bold=True, reverse=True) if sys.stdout.isatty() else f"[{span}]"
        sentence = sentence[:start] + span + sentence[end:]
    return sentence
