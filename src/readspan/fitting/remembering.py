"""Open a model so that each network reads a question only once, however often it is fitted."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Self, TypeVar

from readspan.models.manifest import Model, StoredNetwork
from readspan.models.opening import Opener
from readspan.reading.backends import AskedWindow, Backend
from readspan.text.blocks import Context
from readspan.text.windows import Windowing

Value = TypeVar("Value")


class _Remembering(Backend):
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.windowing = backend.windowing
        self._read: dict[tuple[str, Context], list[AskedWindow]] = {}

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        return type(self)(self._backend.adjusted(windowing, whole_words=whole_words))

    def windows(self, question: str, context: Context) -> Iterator[AskedWindow]:
        if (question, context) not in self._read:
            self._read[question, context] = [
                replace(w, read=_always(w.read()), matched_rarity=_always(w.matched_rarity()))
                for w in self._backend.windows(question, context)
            ]
        return iter(self._read[question, context])


def _always(value: Value) -> Callable[[], Value]:
    """Keep a result without the features that it was worked out from."""
    return lambda: value


class RememberingOpener(Opener):
    def __init__(self) -> None:
        self._opened: dict[tuple[str, str, Windowing, int], _Remembering] = {}

    def open_network(
        self, model: Model, network: StoredNetwork, windowing: Windowing, cut_as: int
    ) -> Backend:
        key = network.graph.sha256, model.vectors_of(network).sha256, windowing, cut_as
        if key not in self._opened:
            self._opened[key] = _Remembering(
                super().open_network(model, network, windowing, cut_as)
            )
        return self._opened[key]
