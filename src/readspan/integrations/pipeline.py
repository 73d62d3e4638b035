"""The question-answering pipeline that transformers had before version 5.3."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from readspan.errors import ReadspanError
from readspan.models.hub import is_hugging_face
from readspan.models.opening import OpenModel, open_model, open_transformer
from readspan.parallel.threads import map_in_order
from readspan.reader import Reader
from readspan.reading.answer import Answer
from readspan.text.limits import check_top_k
from readspan.text.windows import LARGEST_WINDOW, Windowing

TASK = "question-answering"
# The original's arguments that are passed on to `from_pretrained`, and those that change nothing.
_LOADING = ("revision", "token", "cache_dir", "local_files_only")
_IGNORED = ("batch_size", "num_workers", "padding", "max_question_len")
_IGNORED_ON_LOADING = ("framework", "use_fast", "torch_dtype", "dtype", "device_map", "config")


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
        if unknown := changes.keys() - {*known, *_IGNORED}:
            raise TypeError(f"The pipeline has no argument {min(unknown)!r}.")
        updated = replace(self, **{k: changes[k] for k in known if changes.get(k) is not None})
        check_top_k(updated.top_k)
        for name, least in (("max_answer_len", 1), ("doc_stride", 0), ("max_seq_len", 2)):
            if (value := getattr(updated, name)) is not None and value < least:
                raise ReadspanError(f"{name} must be at least {least}, not {value}.")
        return updated

    def windowing(self, own: Windowing) -> Windowing:
        """Windows always overlap by the longest answer, and move on by a quarter at least."""
        size = min(self.max_seq_len or own.size, LARGEST_WINDOW)
        if self.doc_stride is not None and self.doc_stride > (self.max_seq_len or max(size, 384)):
            raise ReadspanError(
                f"doc_stride ({self.doc_stride}) is larger than max_seq_len ({size})."
            )
        overlap = min(own.overlap, size // 2) if self.doc_stride is None else self.doc_stride
        longest = min(self.max_answer_len or own.longest_span, size * 3 // 4)
        return Windowing.moving_on(size, overlap, longest)


class QuestionAnsweringPipeline:
    """Call it with a question and a context, a dict of the two, or many such dicts."""

    task = TASK

    def __init__(self, loaded: OpenModel, parameters: Parameters) -> None:
        self._loaded, self._parameters = loaded, parameters

    def __call__(self, *inputs: Any, **arguments: Any) -> Any:
        """Give a dict, or a list of `top_k`; for many inputs a list of those, or an iterator."""
        named = [arguments.pop(key) for key in ("question", "context") if key in arguments]
        given = (*inputs, *named)
        parameters, finder = self._parameters.updated(arguments), self._loaded.finder
        windowing = parameters.windowing(finder.windowing)
        adjusted = finder.adjusted(windowing, whole_words=parameters.align_to_words)
        reader = Reader(adjusted, self._loaded.calibration)

        def reply(pair: tuple[str, str]) -> Any:
            spans = reader.answers(*pair, top_k=parameters.top_k)
            if parameters.handle_impossible_answer or not spans:
                chance = spans[0].no_answer_probability if spans else 1.0
                spans = sorted([*spans, Answer("", 0, 0, chance, chance)], key=lambda s: -s.score)
            return _collapsed([span.as_record() for span in spans[: parameters.top_k]])

        def replies(pairs: Iterable[tuple[str, str]]) -> Iterator[Any]:
            return map_in_order(reply, pairs, lambda pair: len(pair[1]))

        # A generator or a data set is answered lazily.
        if len(given) == 1 and not isinstance(given[0], str | list | tuple | Mapping):
            return replies(pair for item in given[0] for pair in _of_dict(item))
        pairs = _pairs(given)
        return reply(pairs[0]) if len(pairs) == 1 else list(replies(pairs))


def pipeline(
    task: str | None = TASK,
    model: Any = None,
    *,
    tokenizer: Any = None,
    device: Any = None,
    **arguments: Any,
) -> QuestionAnsweringPipeline:
    """Stand in for `transformers.pipeline("question-answering")`.

    `model` is whatever `Reader.load` takes, or a transformers model that is loaded already. Other
    arguments become the defaults of each call. `docs/migration.md` lists the differences.
    """
    if task not in (TASK, None):
        raise ReadspanError(f"readspan does only {TASK!r}, not {task!r}.")
    if arguments.pop("trust_remote_code", False):
        warnings.warn("readspan never runs a model's own code.", stacklevel=2)
    options = {key: arguments.pop(key) for key in _LOADING if key in arguments}
    options |= arguments.pop("model_kwargs", None) or {}
    kept = {key: value for key, value in arguments.items() if key not in _IGNORED_ON_LOADING}
    parameters = Parameters().updated(kept)
    model = "fast" if model is None else model
    if not isinstance(model, str | os.PathLike) or is_hugging_face(model):
        loaded = open_transformer(model, tokenizer, device, **options)
        return QuestionAnsweringPipeline(loaded, parameters)
    if tokenizer not in (None, model) or str(device) not in ("None", "-1", "cpu"):
        warnings.warn(f"{model} has its own tokenizer, and runs on the CPU.", stacklevel=2)
    return QuestionAnsweringPipeline(open_model(model), parameters)


def _pairs(given: tuple[Any, ...]) -> list[tuple[str, str]]:
    items = given[0] if len(given) == 1 and isinstance(given[0], list | tuple) else given
    if len(given) == 2 and not isinstance(given[0], Mapping):
        return _paired(*given)
    if not given:
        raise ReadspanError("Give a question and a context.")
    return [pair for item in items for pair in _of_dict(item)]


def _of_dict(item: Any) -> list[tuple[str, str]]:
    if not isinstance(item, Mapping):
        raise ReadspanError("Give a question and a context, or dicts with those two keys.")
    return _paired(item["question"], item["context"])


def _paired(question: Any, context: Any) -> list[tuple[str, str]]:
    if question is None or context is None:
        raise ReadspanError("Neither the question nor the context can be None.")
    if isinstance(question, str) and isinstance(context, str):
        return [(question, context)]
    questions = [question] * len(context) if isinstance(question, str) else list(question)
    contexts = [context] * len(questions) if isinstance(context, str) else list(context)
    if len(questions) != len(contexts):
        raise ReadspanError(f"There are {len(questions)} questions, but {len(contexts)} contexts.")
    return list(zip(questions, contexts, strict=True))


def _collapsed(results: list[dict[str, Any]]) -> Any:
    return results[0] if len(results) == 1 else results
