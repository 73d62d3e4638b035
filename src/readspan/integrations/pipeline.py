"""The question-answering pipeline that transformers had before version 5.3."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from readspan.errors import ReadspanError
from readspan.integrations.call_forms import Pair, Parameters, take_pairs
from readspan.integrations.stand_ins import ReaderAsModel, WordTokenizer
from readspan.models.hub import answers_questions, has_torch, is_hugging_face
from readspan.models.opening import open_transformer
from readspan.models.storing import check_no_model
from readspan.parallel.threads import map_in_order
from readspan.reader import Reader
from readspan.reading.answer import Answer

TASK = "question-answering"
# The original's arguments after `task` and `model`, in their order.
_POSITIONAL = (
    *("config", "tokenizer", "feature_extractor", "image_processor", "processor", "framework"),
    *("revision", "use_fast", "token", "device", "device_map", "dtype", "trust_remote_code"),
    *("model_kwargs", "pipeline_class"),
)
# Those that are passed on to `from_pretrained`, and those that change nothing.
_FINDING = ("revision", "token", "cache_dir", "local_files_only")
_LOADING = (*_FINDING, "config", "dtype", "device")
_OLD_NAMES = {"torch_dtype": "dtype", "use_auth_token": "token"}
_WITHOUT_EFFECT = ("framework", "use_fast", "device_map", "modelcard", "task", "binary_output")


class QuestionAnsweringPipeline:
    """Call it with a question and a context, a dict of the two, or many such dicts.

    `model` is whatever `Reader.load` takes, a `Reader`, or a transformers model. Arguments that
    are not about loading become the defaults of each call.
    """

    task, framework = TASK, "pt"

    def __init__(self, model: Any = None, tokenizer: Any = None, **arguments: Any) -> None:
        given = (arguments.pop("model_kwargs", None) or {}) | arguments
        given = {_OLD_NAMES.get(k, k): value for k, value in given.items() if value is not None}
        if given.pop("trust_remote_code", False):
            warnings.warn("readspan never runs a model's own code.", stacklevel=2)
        kept = {k: value for k, value in given.items() if k not in _WITHOUT_EFFECT}
        # Whatever came only inside `model_kwargs` is meant for loading too.
        options = {k: kept.pop(k) for k in list(kept) if k in _LOADING or k not in arguments}
        self._parameters = Parameters().updated(kept)
        self._reader = _open("fast" if model is None else model, tokenizer, options)

    @property
    def model(self) -> Any:
        in_torch = self._reader.opened and self._reader.opened.in_torch
        return in_torch.network if in_torch else ReaderAsModel(self._reader)

    @model.setter
    def model(self, model: Any) -> None:
        self._reader = _open(model, self.tokenizer, {})

    @property
    def tokenizer(self) -> Any:
        in_torch = self._reader.opened and self._reader.opened.in_torch
        return in_torch.tokenizer if in_torch else WordTokenizer(self._reader.finder.windowing.size)

    @property
    def device(self) -> Any:
        return self.model.device

    def save_pretrained(self, save_directory: str | os.PathLike[str], **options: Any) -> None:
        """Write a folder that `pipeline` and `Reader.load` take as a model."""
        if self._reader.is_calibrated:
            ReaderAsModel(self._reader).save_pretrained(save_directory)
            return
        check_no_model(Path(save_directory))
        self.model.save_pretrained(save_directory, **options)
        self.tokenizer.save_pretrained(save_directory)

    @staticmethod
    def create_sample(question: Any, context: Any) -> Any:
        pairs = take_pairs([question, context], {})
        samples = [{"question": asked, "context": text} for asked, text in pairs]
        return samples[0] if isinstance(question, str) else samples

    def __call__(self, *inputs: Any, **arguments: Any) -> Any:
        """Give a dict, or a list of `top_k`; for many inputs a list of those, or an iterator."""
        pairs = take_pairs(inputs, arguments)
        parameters, own = self._parameters.updated(arguments), self._reader
        windowing = parameters.windowing(own.finder.windowing)
        finder = own.finder.adjusted(windowing, whole_words=parameters.align_to_words)
        reader = Reader(finder, own.calibration, own.abstention.min_score)

        def reply(pair: Pair) -> Any:
            records = [span.as_record() for span in _ranked(reader, pair, parameters)]
            return records[0] if parameters.top_k == 1 else records

        if isinstance(pairs, list) and len(pairs) == 1:
            return reply(pairs[0])
        replies = map_in_order(reply, pairs, lambda pair: len(pair[1]))
        return list(replies) if isinstance(pairs, list) else replies

    predict = transform = __call__


def pipeline(task: str | None = None, model: Any = None, *inputs: Any, **arguments: Any) -> Any:
    """Stand in for `transformers.pipeline`. `docs/migration.md` lists the differences.

    Question answering gives a `QuestionAnsweringPipeline`. Any other task goes to transformers.
    """
    arguments |= dict(zip(_POSITIONAL, inputs, strict=False))
    if task == TASK or (task is None and not _does_another_task(model, arguments)):
        return QuestionAnsweringPipeline(model, **arguments)
    if not has_torch():
        raise ReadspanError(
            f"readspan does only {TASK!r}. For {task!r}, install transformers and torch."
        )
    import transformers

    return transformers.pipeline(task, model, **arguments)


def _is_transformers(model: Any) -> bool:
    if isinstance(model, str | os.PathLike):
        return is_hugging_face(model)
    return not isinstance(model, Reader | ReaderAsModel | None)


def _does_another_task(model: Any, arguments: Mapping[str, Any]) -> bool:
    options = {key: arguments[key] for key in _FINDING if key in arguments}
    return _is_transformers(model) and has_torch() and not answers_questions(model, **options)


def _open(model: Any, tokenizer: Any, options: Mapping[str, Any]) -> Reader:
    tokenizer = None if isinstance(tokenizer, WordTokenizer) else tokenizer
    if _is_transformers(model):
        name_or_object = tokenizer[0] if isinstance(tokenizer, tuple) else tokenizer
        return Reader.of(open_transformer(model, name_or_object, **options))
    if tokenizer not in (None, model) or str(options.get("device", -1)) not in ("-1", "cpu"):
        warnings.warn("This model has its own tokenizer, and runs on the CPU.", stacklevel=3)
    model = model.reader if isinstance(model, ReaderAsModel) else model
    return model if isinstance(model, Reader) else Reader.load(model)


def _ranked(reader: Reader, pair: Pair, parameters: Parameters) -> list[Answer]:
    """With `handle_impossible_answer` the reader's own reply is first, and the rest by score."""
    spans = reader.answers(*pair, top_k=parameters.top_k)
    if spans and not parameters.handle_impossible_answer:
        return spans
    first = reader.decide(spans)
    empty = Answer("", 0, 0, first.no_answer_probability, first.no_answer_probability)
    rest = sorted([*spans[1:], empty], key=lambda span: -span.score) if first else spans
    return [first, *rest][: parameters.top_k]
