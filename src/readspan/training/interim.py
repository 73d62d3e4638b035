"""Score a network while it trains, in padded batches."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import torch
from torch import nn

from readspan.datasets.examples import Example
from readspan.evaluation.metrics import official_scores
from readspan.fitting.calibrating import Outcome, fit, replies
from readspan.reading.backends import AskedWindow, Probabilities
from readspan.reading.decoding import Decoder
from readspan.text.blocks import Context
from readspan.text.stretches import span_limits
from readspan.text.versions import TEXT_VERSIONS
from readspan.text.windows import Window
from readspan.training.collation import Collator
from readspan.training.items import Item, ItemMaker

# Questions are sorted by length a chunk at a time, and the time is checked between chunks.
_LEAST_CHUNK, _CHUNK, _BATCH = 8, 256, 32


@dataclass
class Interim:
    network: nn.Module
    dev: Sequence[Example]
    maker: ItemMaker
    collator: Collator
    null_rule: bool

    def __post_init__(self) -> None:
        self._windows = cache(self._encode)

    def scores(self, seconds: float) -> dict[str, float]:
        """Score by the null token or a threshold fitted on the spot, and as if never abstaining.

        A network learns to find spans before it learns to abstain, so the latter moves first.
        """
        deadline, outcomes = time.perf_counter() + seconds, list[Outcome]()
        done, size = 0, _LEAST_CHUNK
        while done < len(self.dev) and (not done or time.perf_counter() < deadline):
            began = time.perf_counter()
            outcomes += self._outcomes(self.dev[done : done + size])
            done, pace = done + size, (time.perf_counter() - began) / size
            size = max(int(min((deadline - time.perf_counter()) / pace / 2, _CHUNK)), _LEAST_CHUNK)
        if not outcomes:
            return {}
        asked = [outcome.example for outcome in outcomes]
        calibration = fit(outcomes, fits_threshold=not self.null_rule)
        official = official_scores(asked, replies(asked, outcomes, calibration))
        scores = {name: official[name] for name in ("f1", "exact", "AvNA")}
        if answerable := [outcome.f1s[0] for outcome in outcomes if outcome.example.references]:
            scores["always_answering_f1"] = 100 * fmean(answerable)
        return scores

    def _outcomes(self, examples: Sequence[Example]) -> list[Outcome]:
        decoders = {example: Decoder(self.maker.windowing.longest_span) for example in examples}
        windows = [(decoders[e], *pair) for e in examples for pair in self._windows(e)]
        windows.sort(key=lambda each: len(each[1].context))
        for batch in (windows[at : at + _BATCH] for at in range(0, len(windows), _BATCH)):
            said = self._read([item for _, item, _ in batch])
            for (decoder, _, window), each in zip(batch, said, strict=True):
                limits = span_limits(window.tokens.marks) if self.maker.text_version > 1 else None
                read = (lambda each=each: each), float, window.tokens.offsets, window.own, limits
                decoder.add(AskedWindow(*read))
        outcomes = (Outcome.of(e, decoders[e].found(len(self._windows(e)))) for e in examples)
        return [outcome for outcome in outcomes if outcome.f1s]

    @torch.no_grad()
    def _read(self, items: Sequence[Item]) -> list[Probabilities]:
        outputs = self.network(self.collator(items).inputs)
        start, end, no_answer = (each.float().cpu().numpy() for each in outputs[:3])
        return [
            Probabilities(start[at, :length], end[at, :length], float(no_answer[at]))
            for at, length in enumerate(len(item.context) for item in items)
        ]

    def _encode(self, example: Example) -> list[tuple[Item, Window]]:
        maker, version = self.maker, TEXT_VERSIONS[self.maker.text_version]
        windows = version.split_windows(Context(example.context), maker.windowing)
        return [(maker.item(example.question, maker.encode(w.tokens)), w) for w in windows]
