"""The SQuAD 1.1 and 2.0 layout."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from readspan.datasets.examples import Example, Reference
from readspan.errors import ReadspanError
from readspan.files import read_json

_KINDS: dict[type, str] = {list: "list", str: "string"}


def read_squad(path: Path) -> list[Example]:
    """Read every question of a plain or gzipped file, in order.

    A question without an id gets its number in the file; a repeated id gets "#" and that number.
    """
    examples: dict[str, Example] = {}
    for number, (entry, context, article, place) in enumerate(_entries(path), 1):
        question = _field(entry, "question", str, place)
        name = str(entry.get("id", number))
        while name in examples:
            name = f"{name}#{number}"
        examples[name] = Example(
            id=name,
            question=question.strip(),
            context=context,
            answers=_answers(entry, place),
            article=article,
            approximate=entry.get("joined") == "near",
            source=str(path),
        )
    if not examples:
        raise ReadspanError(f"{path} has no questions.")
    return list(examples.values())


def _entries(path: Path) -> Iterator[tuple[Any, str, str, str]]:
    for a, article in enumerate(_field(read_json(path), "data", list, str(path))):
        for p, paragraph in enumerate(_field(article, "paragraphs", list, f"{path}, data[{a}]")):
            place = f"{path}, data[{a}].paragraphs[{p}]"
            context = _field(paragraph, "context", str, place)
            for q, entry in enumerate(_field(paragraph, "qas", list, place)):
                yield entry, context, str(article.get("title", a)), f"{place}.qas[{q}]"


def _answers(entry: dict[str, Any], place: str) -> tuple[Reference, ...] | None:
    if entry.get("is_impossible") is True:
        return ()
    if entry.get("answers") is None:
        return None
    references = []
    for answer in _field(entry, "answers", list, place):
        text, start = _field(answer, "text", str, place), answer.get("answer_start")
        references.append(Reference(text, start if isinstance(start, int) else None))
    return tuple(references)


def _field(entry: Any, key: str, kind: type, place: str) -> Any:
    if not isinstance(entry, dict) or not isinstance(entry.get(key), kind):
        raise ReadspanError(f'{place}: expected a "{key}" {_KINDS[kind]}, as in a SQuAD file.')
    return entry[key]
