"""Transformer readers to measure against, as lean as they can fairly be made."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

CACHE = Path(__file__).parent / ".cache"
MODELS = {
    "roberta": "deepset/roberta-base-squad2",
    "distilbert": "distilbert/distilbert-base-cased-distilled-squad",
}
# The defaults of transformers' question-answering pipeline, but with readspan's longest span.
WINDOW, OVERLAP, LONGEST_SPAN = 384, 128, 30


@dataclass(frozen=True)
class Layout:
    """Windows go in batches of like length, on one worker with both cores or on two with one."""

    batch_size: int = 1
    workers: int = 1


def prepare(name: str) -> None:
    """Download the model, and keep its tokenizer, its weights and an int8 ONNX graph."""
    folder = CACHE / name
    if (folder / "int8.onnx").exists():
        return
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    network = AutoModelForQuestionAnswering.from_pretrained(
        MODELS[name], attn_implementation="eager"
    )
    network.save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODELS[name]).save_pretrained(folder)
    network.config.return_dict = False
    names, tokens = ["input_ids", "attention_mask"], torch.full((2, 16), 100)
    torch.onnx.export(
        network.eval(),
        (tokens, torch.ones_like(tokens).tril(14)),
        folder / "float.onnx",
        dynamo=False,
        input_names=names,
        dynamic_axes={key: {0: "batch", 1: "length"} for key in names},
        opset_version=17,
    )
    quantize_dynamic(folder / "float.onnx", folder / "partial.onnx", per_channel=True)
    (folder / "float.onnx").unlink()
    (folder / "partial.onnx").rename(folder / "int8.onnx")


class Rival:
    def __init__(
        self, name: str, runtime: str, layout: Layout, *, always_answers: bool = False
    ) -> None:
        from tokenizers import Tokenizer

        folder = CACHE / name
        self._layout, self._always_answers = layout, always_answers
        self._padding = json.loads((folder / "config.json").read_bytes())["pad_token_id"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW, stride=OVERLAP, strategy="only_second")
        self._run = (_int8 if runtime == "int8" else _torch)(folder, 2 // layout.workers)

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        windows = [
            (index, window)
            for index, first in enumerate(self._tokenizer.encode_batch(list(pairs)))
            for window in (first, *first.overflowing)
        ]
        windows.sort(key=lambda item: len(item[1]))
        size = self._layout.batch_size
        batches = [[w for _, w in windows[at : at + size]] for at in range(0, len(windows), size)]
        if self._layout.workers == 1:
            read = list(map(self._read, batches))
        else:
            with ThreadPoolExecutor(self._layout.workers) as pool:
                read = list(pool.map(self._read, batches))
        best = [(-np.inf, 0, 0)] * len(pairs)
        for (index, _), span in zip(windows, (s for spans in read for s in spans), strict=True):
            best[index] = max(best[index], span)
        return [
            context[start:end] if margin > 0 or self._always_answers else ""
            for (_, context), (margin, start, end) in zip(pairs, best, strict=True)
        ]

    def _read(self, windows: list[Any]) -> list[tuple[float, int, int]]:
        """Give each window's best span, and by how much it beats "no answer"."""
        tokens = np.full((len(windows), len(windows[-1])), self._padding, np.int64)
        for row, window in zip(tokens, windows, strict=True):
            row[: len(window)] = window.ids
        logits = self._run(tokens, (tokens != self._padding).astype(np.int64))
        spans = []
        for window, starts, ends in zip(windows, *logits, strict=True):
            places = np.flatnonzero([side == 1 for side in window.sequence_ids])
            firsts = places[:, None]
            lasts = np.minimum(firsts + np.arange(LONGEST_SPAN), places[-1])
            scores = starts[firsts] + ends[lasts] - starts[0] - ends[0]
            row, column = np.unravel_index(scores.argmax(), scores.shape)
            start, end = window.offsets[places[row]][0], window.offsets[lasts[row, column]][1]
            spans.append((float(scores[row, column]), start, end))
        return spans


def _int8(folder: Path, threads: int) -> Callable[[Any, Any], Any]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads would otherwise spin on, into the next system's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(folder / "int8.onnx", options, ["CPUExecutionProvider"])
    return lambda tokens, mask: session.run(None, {"input_ids": tokens, "attention_mask": mask})


def _torch(folder: Path, threads: int) -> Callable[[Any, Any], Any]:
    import torch
    from transformers import AutoModelForQuestionAnswering

    network = AutoModelForQuestionAnswering.from_pretrained(folder).eval()

    @torch.inference_mode()
    def run(tokens: Any, mask: Any) -> Any:
        torch.set_num_threads(threads)
        outputs = network(torch.from_numpy(tokens), torch.from_numpy(mask))
        return outputs.start_logits.numpy(), outputs.end_logits.numpy()

    return run
