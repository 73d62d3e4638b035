"""Write examples as SQuAD 2.0's JSON, or as Hugging Face's flat rows."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from readspan.datasets.examples import Example
from readspan.errors import ReadspanError
from readspan.files import replacing, write_json


def check_layout(path: Path) -> None:
    if path.suffix.lower() not in (".json", ".jsonl"):
        raise ReadspanError(f"Name the output .json, for SQuAD's layout, or .jsonl: not {path}.")


def write_examples(path: Path, examples: Sequence[Example]) -> None:
    """Write examples. Missing labels are null, and an answer not in its context starts at -1."""
    check_layout(path)
    if path.suffix.lower() == ".jsonl":
        with replacing(path) as file:
            file.writelines(json.dumps(_row(example)).encode() + b"\n" for example in examples)
        return
    data = [
        {
            "title": title,
            "paragraphs": [
                {"context": context, "qas": list(map(_question, asked))}
                for context, asked in groupby(article, lambda example: example.context)
            ],
        }
        for title, article in groupby(examples, lambda example: example.article)
    ]
    write_json(path, {"version": "v2.0", "data": data})


def _question(example: Example) -> dict[str, Any]:
    record: dict[str, Any] = {"id": example.id, "question": example.question, "answers": None}
    if example.answers is not None:
        record["answers"] = [
            {"text": answer.text, "answer_start": -1 if answer.start is None else answer.start}
            for answer in example.answers
        ]
        record["is_impossible"] = not example.answers
    return record | ({"joined": "near"} if example.approximate else {})


def _row(example: Example) -> dict[str, Any]:
    answers = _question(example)["answers"]
    if answers is not None:
        answers = {key: [answer[key] for answer in answers] for key in ("text", "answer_start")}
    return {
        "id": example.id,
        "title": example.article,
        "context": example.context,
        "question": example.question,
        "answers": answers,
    }
