"""Combine models into one whose probabilities are a weighted mean of theirs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from readspan.datasets.examples import Example
from readspan.errors import ReadspanError
from readspan.reading.backend import WindowReading, weighted_mean
from readspan.reading.evaluation import fitted_on
from readspan.reading.fitting import fit, observe
from readspan.reading.model import MANIFEST, VECTORS, Model, StoredFile, StoredNetwork
from readspan.reading.parallel import map_in_order
from readspan.scoring.metrics import f1

# A member's weight is halved or doubled only for a gain in F1 that chance would rarely give.
_LEAST_GAIN = 0.002
_SEARCH_ROUNDS = 3


def build_ensemble(
    members: Sequence[Model], dev: Sequence[Example], out: Path, weights: Sequence[float] | None
) -> Model:
    """Write a self-contained model. Without `weights`, search for them on dev."""
    _check(members, out, weights)
    weights = weights or search_weights(members, dev)
    networks: list[StoredNetwork] = []
    for member, weight in zip(members, weights, strict=True):
        total = sum(network.share for network in member.networks) * sum(weights)
        for network in member.networks:
            name = f"network-{len(networks) + 1}"
            graph, tensors = member.read(network.graph), member.read(network.weights)
            networks.append(
                replace(
                    network,
                    graph=StoredFile.write(out, f"{name}.onnx", graph),
                    weights=StoredFile.write(out, f"{name}.safetensors", tensors),
                    share=weight * network.share / total,
                )
            )
    vectors = StoredFile.write(out, VECTORS, members[0].read(members[0].vectors))
    model = fitted_on(Model(out, vectors, members[0].windowing, networks), dev)
    model.save()
    return model


def search_weights(members: Sequence[Model], dev: Sequence[Example]) -> list[float]:
    """Climb from equal weights, a member at a time. Each member reads dev only once."""
    backends = [member.backend() for member in members]

    def read(example: Example) -> list[tuple[WindowReading, ...]]:
        each = (backend.read(example.question, example.context) for backend in backends)
        return list(zip(*each, strict=True))

    windows = map_in_order(read, dev, lambda example: len(example.context))
    readings = {(e.question, e.context): read for e, read in zip(dev, windows, strict=True)}

    def merit(weights: list[float]) -> float:
        outcomes = observe(_Replay(readings, weights, backends[0].longest_span), dev)
        calibration = fit(outcomes)
        total = sum(o.f1s[0] if o.is_answered(calibration) else f1("", o.example) for o in outcomes)
        return total / len(dev)

    weights = [1.0] * len(members)
    best = merit(weights)
    for _ in range(_SEARCH_ROUNDS):
        before = weights
        for index in range(len(members)):
            for factor in (2.0, 0.5):
                tried = [w * factor if i == index else w for i, w in enumerate(weights)]
                if (score := merit(tried)) > best + _LEAST_GAIN:
                    weights, best = tried, score
                    break
        if weights == before:
            break
    return weights


@dataclass(frozen=True)
class _Replay:
    """A backend that averages readings made earlier."""

    readings: dict[tuple[str, str], list[tuple[WindowReading, ...]]]
    weights: list[float]
    longest_span: int

    def read(self, question: str, context: str) -> Iterator[WindowReading]:
        for each in self.readings[question, context]:
            mean = weighted_mean([reading.probabilities for reading in each], self.weights)
            yield replace(each[0], probabilities=mean)


def _check(members: Sequence[Model], out: Path, weights: Sequence[float] | None) -> None:
    if len(members) < 2:
        raise ReadspanError("An ensemble needs at least two models.")
    first = members[0]
    for member in members[1:]:
        if (member.vectors.sha256, member.windowing) != (first.vectors.sha256, first.windowing):
            raise ReadspanError(
                f"{member.folder} and {first.folder} differ in their word vectors or windows. "
                "Train the members with the same --vectors and window settings."
            )
    if weights is not None and (
        len(weights) != len(members) or not all(0 < weight < math.inf for weight in weights)
    ):
        raise ReadspanError(f"Give {len(members)} weights above 0, one for each model.")
    if (out / MANIFEST).exists():
        raise ReadspanError(f"{out} already holds a model. Choose another --out.")
