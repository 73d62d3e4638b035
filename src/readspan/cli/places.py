"""Show where in the documents an answer stands."""

import sys
from collections.abc import Sequence

import typer

from readspan.cli.console import one_line
from readspan.documents.document_answer import DocumentAnswer

_OTHER_PLACES = 2


def show_other_places(spans: Sequence[DocumentAnswer]) -> None:
    first_in_place: dict[tuple[str | None, str], DocumentAnswer] = {}
    for span in spans:
        first_in_place.setdefault((span.file, span.sentence), span)
    for span in list(first_in_place.values())[1 : 1 + _OTHER_PLACES]:
        print(f"See also {evidence_of(span)}")


def evidence_of(answer: DocumentAnswer) -> str:
    sentence, (start, end) = one_line(answer.sentence), answer.highlight
    span = sentence[start:end]
    span = typer.style(span, bold=True, reverse=True) if sys.stdout.isatty() else f"[{span}]"
    place = f"{answer.file}, page {answer.page}" if answer.page else str(answer.file)
    place += " (scanned)" * answer.is_scanned
    above = one_line(" > ".join([place, *answer.above]))
    return f"{above}: {sentence[:start]}{span}{sentence[end:]}"
