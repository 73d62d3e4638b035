"""Recognise each record's layout, and give its questions in one form."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from readspan.datasets.columns import settle_columns
from readspan.datasets.labels import (
    Label,
    Labels,
    as_flag,
    as_offset,
    as_text,
    read_cell,
    read_labels,
    with_flag,
)
from readspan.datasets.sheets import TypedRow
from readspan.errors import ReadspanError

# What an annotation tool exports in place of a text that it had as a file.
_ADDRESS = re.compile(r"[a-z][\w+-]+://\S+|/?(?:data/)?(?:upload|local-files|storage-data)/.+")


@dataclass(frozen=True)
class RawExample:
    """A question as its file gives it, before it is checked and its answer is placed."""

    question: str
    context: str
    # Read only when wanted, so that a bad label does not stop its question from being asked.
    labels: Callable[[], Labels]
    id: str = ""
    article: str = ""
    approximate: bool = False
    has_answer_field: bool = False  # Whether a missing label is a blank that someone left.


Entries = Iterator[tuple[str, RawExample | ReadspanError]]


def entries_of(record: Any, place: str, chosen: Mapping[str, str]) -> Entries:
    """Yield each question of a record with its place; an error stands in for a broken one."""
    match record:
        case ReadspanError():
            yield place, record
        case TypedRow():
            yield place, _attempt(_sheet_row, record)
        case {"paragraphs": list(paragraphs)}:
            article = str(record.get("title") or place)
            for index, paragraph in enumerate(paragraphs):
                yield from _paragraph(paragraph, f"{place}.paragraphs[{index}]", article)
        case {"qas": _}:
            yield from _paragraph(record, place, str(record.get("title") or ""))
        case {"header": dict()} if len(record) == 1:  # MRQA's first line.
            pass
        case {"data": dict()}:
            yield place, _attempt(_label_studio_task, record, chosen)
        case dict() if record:
            yield place, _attempt(_flat_row, record, chosen)
        case _:
            yield place, ReadspanError("expected an object with a question and a context.")


def _attempt(read: Callable[..., RawExample], *arguments: Any) -> RawExample | ReadspanError:
    try:
        return read(*arguments)
    except ReadspanError as error:
        return error


def _paragraph(paragraph: Any, place: str, article: str) -> Entries:
    match paragraph:
        case {"context": str(context), "qas": list(questions)}:
            for index, asked in enumerate(questions):
                yield f"{place}.qas[{index}]", _attempt(_question, asked, context, article)
        case _:
            yield place, ReadspanError('expected a "context" string and a "qas" list.')


def _question(asked: Any, context: str, article: str) -> RawExample:
    if not isinstance(asked, dict) or not isinstance(asked.get("question"), str):
        raise ReadspanError('expected a "question" string.')

    def labels() -> Labels:
        found = read_labels(asked.get("answers"))
        if detected := _detected(asked.get("detected_answers")):
            texts = {label.text for label in detected}
            found = (*detected, *(label for label in found or () if label.text not in texts))
        return with_flag(found, as_flag(asked.get("is_impossible")))

    name = as_text(asked.get("qid", asked.get("id")))
    is_near, has_field = asked.get("joined") == "near", asked.get("answers") is not None
    return RawExample(asked["question"], context, labels, name, article, is_near, has_field)


def _detected(answers: Any) -> list[Label]:
    """Read MRQA's spans, whose ends are inclusive."""
    labels = []
    for answer in answers if isinstance(answers, list) else []:
        match answer:
            case {"text": str(text), "char_spans": [[start, _], *_]} if text.strip():
                labels.append(Label(text, as_offset(start)))
            case {"char_spans": [[int(start), int(last)], *_]}:
                labels.append(Label(None, start, last + 1))
    return labels


def by_role(row: dict[str, Any], chosen: Mapping[str, str]) -> dict[str, Any]:
    keys = tuple(row)
    return {role: row[keys[at]] for role, at in _settled(keys, tuple(chosen.items())).items()}


@lru_cache(16)
def _settled(keys: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> dict[str, int]:
    return settle_columns(keys, dict(chosen))


def _row(cells: Mapping[str, Any], read: Callable[[], Labels]) -> RawExample:
    def labels() -> Labels:
        flag, opposite = as_flag(cells.get("unanswerable")), as_flag(cells.get("answerable"))
        return with_flag(read(), flag if opposite is None else not opposite)

    question, context, name, title = (
        as_text(cells.get(role)) for role in ("question", "context", "id", "title")
    )
    if _ADDRESS.fullmatch(context.strip()):
        raise ReadspanError(
            f"its context is only an address, {context.strip()[:80]!r}, which is not fetched. "
            "Put that file's text in its place."
        )
    return RawExample(question, context, labels, name, title, has_answer_field="answer" in cells)


def _flat_row(row: dict[str, Any], chosen: Mapping[str, str]) -> RawExample:
    cells = by_role(row, chosen)
    if cells.get("context") is None:
        raise ReadspanError("it has no context.")
    return _row(cells, partial(read_labels, cells.get("answer"), cells.get("start")))


def _sheet_row(cells: TypedRow) -> RawExample:
    context = as_text(cells.get("context"))
    if not context.strip():
        raise ReadspanError("the context is empty. Each row needs its own copy of it.")
    return _row(cells, partial(read_cell, cells.get("answer"), cells.get("start"), context))


def _label_studio_task(task: dict[str, Any], chosen: Mapping[str, str]) -> RawExample:
    cells = by_role(task["data"], chosen)
    cells = {key: cells.get(key) for key in ("question", "context", "title")}
    annotations = task.get("annotations") or task.get("completions") or []  # Its older name.
    return _row({**cells, "id": task.get("id")}, partial(_annotated, annotations))


def _annotated(annotations: Any) -> Labels:
    """Give the spans that anyone marked. There is no answer only if nobody marked one."""
    try:
        results = [
            each["result"]
            for each in annotations
            if not (each.get("was_cancelled") or each.get("skipped"))
        ]
        values = [part.get("value", {}) for result in results for part in result]
        labels = tuple(
            Label(as_text(value.get("text")) or None, int(value["start"]), int(value["end"]))
            for value in values
            if "start" in value
        )
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        raise ReadspanError("expected annotations with a result of start and end.") from error
    if values and not labels:
        raise ReadspanError("its annotation marks no span of the text.")
    return labels if results else None
