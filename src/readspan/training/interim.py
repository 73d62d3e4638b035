"""Score a network while it trains, in padded batches."""

import time
from collections.abc import Sequence
from statistics import fmean

import torch
from torch import nn

from readspan.datasets.examples import Example
from readspan.evaluation.metrics import f1, official_scores
from readspan.fitting.calibrating import Outcome, fit, replies
from readspan.reading.backends import AskedWindow, Probabilities
from readspan.reading.decoding import Decoder
from readspan.text.blocks import Context
from readspan.text.stretches import span_limits
from readspan.text.versions import TEXT_VERSIONS
from readspan.text.windows import Window
from readspan.training.collation import Collator
from readspan.training.items import Item, ItemMaker

# Questions are sorted by length this many at a time, and the time is checked between batches.
_CHUNK, _BATCH = 256, 32


class Interim:
    def __init__(
        self, dev: Sequence[Example], maker: ItemMaker, collator: Collator, *, null_rule: bool
    ) -> None:
        self._dev, self._maker, self._collator, self._null_rule = dev, maker, collator, null_rule
        self._encoded: dict[int, list[tuple[Item, Window]]] = {}

    def scores(self, network: nn.Module, seconds: float) -> dict[str, float]:
        """Score by the null token or a threshold fitted on the spot, and as if never abstaining.

        A network learns to find spans before it learns to abstain, so the latter moves first.
        """
        deadline, outcomes, size = time.perf_counter() + seconds, list[Outcome](), 8
        done = 0
        while done < len(self._dev) and (not done or time.perf_counter() < deadline):
            began = time.perf_counter()
            outcomes += self._outcomes(network, range(done, min(done + size, len(self._dev))))
            done, pace = done + size, (time.perf_counter() - began) / size
            size = max(int(min((deadline - time.perf_counter()) / pace / 2, _CHUNK)), 8)
        if not outcomes:
            return {}
        asked = [outcome.example for outcome in outcomes]
        calibration = fit(outcomes, fits_threshold=not self._null_rule)
        official = official_scores(asked, replies(asked, outcomes, calibration))
        scores = {name: official[name] for name in ("f1", "exact", "AvNA")}
        if answerable := [outcome.f1s[0] for outcome in outcomes if outcome.example.references]:
            scores["always_answering_f1"] = 100 * fmean(answerable)
        return scores

    def _outcomes(self, network: nn.Module, places: range) -> list[Outcome]:
        windows = [(at, *pair) for at in places for pair in self._windows(at)]
        windows.sort(key=lambda each: len(each[1].context))
        decoders = {at: Decoder(self._maker.windowing.longest_span) for at, _, _ in windows}
        for batch in (windows[at : at + _BATCH] for at in range(0, len(windows), _BATCH)):
            said = self._read(network, [item for _, item, _ in batch])
            for (at, _, window), each in zip(batch, said, strict=True):
                limits = span_limits(window.tokens.marks) if self._maker.text_version > 1 else None
                read = (lambda each=each: each), float, window.tokens.offsets, window.own, limits
                decoders[at].add(AskedWindow(*read))
        found = {at: decoder.found(len(self._windows(at))) for at, decoder in decoders.items()}
        return [
            Outcome(example, found[at], [f1(example.context[best.start : best.end], example)])
            for at in sorted(found)
            for example in [self._dev[at]]
            for best in found[at].spans
        ]

    @torch.no_grad()
    def _read(self, network: nn.Module, items: Sequence[Item]) -> list[Probabilities]:
        outputs = network(self._collator(items).inputs)
        start, end, no_answer = (each.float().cpu().numpy() for each in outputs[:3])
        return [
            Probabilities(start[at, :length], end[at, :length], float(no_answer[at]))
            for at, length in enumerate(len(item.context) for item in items)
        ]

    def _windows(self, at: int) -> list[tuple[Item, Window]]:
        if at not in self._encoded:
            maker, example = self._maker, self._dev[at]
            version = TEXT_VERSIONS[maker.text_version]
            self._encoded[at] = [
                (maker.item(example.question, maker.encode(window.tokens), None, "", ()), window)
                for window in version.split_windows(Context(example.context), maker.windowing)
            ]
        return self._encoded[at]
