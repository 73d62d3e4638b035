"""The ways in which transformers' pipeline takes questions and their settings."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, fields, replace
from typing import Any

from readspan.errors import ReadspanError
from readspan.text.limits import check_top_k
from readspan.text.windows import LARGEST_WINDOW, Windowing

Pair = tuple[str, str]

# The original's arguments that change no answer here.
_WITHOUT_EFFECT = ("batch_size", "num_workers", "padding", "max_question_len")
_NAMES = ("question", "context")
_USAGE = "Give a question and a context, or dicts with those two keys."


@dataclass(frozen=True)
class Parameters:
    top_k: int = 1
    handle_impossible_answer: bool = False
    align_to_words: bool = True
    # In the model's tokens. None leaves the model's own.
    max_answer_len: int | None = None
    doc_stride: int | None = None
    max_seq_len: int | None = None

    def updated(self, given: Mapping[str, Any]) -> "Parameters":
        changes = {"top_k" if key == "topk" else key: value for key, value in given.items()}
        known = [field.name for field in fields(self)]
        if unknown := sorted(changes.keys() - {*known, *_WITHOUT_EFFECT}):
            warnings.warn(f"The pipeline ignores {', '.join(unknown)}.", stacklevel=3)
        updated = replace(self, **{k: changes[k] for k in known if changes.get(k) is not None})
        check_top_k(updated.top_k)
        for name, least in (("max_answer_len", 1), ("doc_stride", 0), ("max_seq_len", 2)):
            if (value := getattr(updated, name)) is not None and value < least:
                raise ReadspanError(f"{name} must be at least {least}, not {value}.")
        return updated

    def windowing(self, own: Windowing) -> Windowing:
        """Apply the lengths that were given to a model's own windows."""
        if self.max_seq_len is self.doc_stride is self.max_answer_len is None:
            return own
        size = min(self.max_seq_len or own.size, LARGEST_WINDOW)
        if self.doc_stride is not None and self.doc_stride > (self.max_seq_len or max(size, 384)):
            raise ReadspanError(
                f"doc_stride ({self.doc_stride}) is larger than max_seq_len ({size})."
            )
        overlap = min(own.overlap, size // 2) if self.doc_stride is None else self.doc_stride
        longest = min(self.max_answer_len or own.longest_span, size * 3 // 4)
        return Windowing.moving_on(size, overlap, longest)


def take_pairs(inputs: Sequence[Any], arguments: dict[str, Any]) -> list[Pair] | Iterator[Pair]:
    """Give a call's questions with their contexts. Any given by name are taken out of `arguments`.

    An iterator, or a data set of torch's, gives an iterator.
    """
    inputs = [*inputs, *(arguments.pop(key) for key in ("X", "data") if key in arguments)]
    if named := {key: arguments.pop(key) for key in _NAMES if key in arguments}:
        missing = [key for key in _NAMES if key not in named]
        if len(inputs) != len(missing):
            raise ReadspanError(_USAGE)
        return _paired(**named, **dict(zip(missing, inputs, strict=True)))
    if len(inputs) == 2 and not _is_item(inputs[0]):
        return _paired(*inputs)
    if len(inputs) != 1 or _is_item(inputs[0]) or isinstance(inputs[0], str):
        return [pair for item in inputs or [None] for pair in _of_item(item)]
    items = inputs[0]
    if isinstance(items, Iterable):
        pairs = (pair for item in items for pair in _of_item(item))
        return list(pairs) if isinstance(items, Sized) else pairs
    if isinstance(items, Sized) and hasattr(items, "__getitem__"):
        return (pair for at in range(len(items)) for pair in _of_item(items[at]))
    raise ReadspanError(_USAGE)


def _is_item(item: Any) -> bool:
    """Tell a dict, a pandas row or table, or a `SquadExample` from a collection of them."""
    has_names = hasattr(item, "keys") and any(name in list(item.keys()) for name in _NAMES)
    return isinstance(item, Mapping) or has_names or hasattr(item, "question_text")


def _of_item(item: Any) -> list[Pair]:
    if not _is_item(item):
        raise ReadspanError(_USAGE)
    if hasattr(item, "question_text"):
        return _paired(item.question_text, item.context_text)
    return _paired(item["question"], item["context"])


def _paired(question: Any, context: Any) -> list[Pair]:
    for name, value in zip(_NAMES, (question, context), strict=True):
        if not isinstance(value, Iterable):
            raise ReadspanError(f"The {name} must be text, not {value!r}.")
    if isinstance(question, str) and isinstance(context, str):
        return [(question, context)]
    questions = [question] * len(context) if isinstance(question, str) else list(question)
    contexts = [context] * len(questions) if isinstance(context, str) else list(context)
    if len(questions) != len(contexts):
        raise ReadspanError(f"There are {len(questions)} questions, but {len(contexts)} contexts.")
    return list(zip(questions, contexts, strict=True))
