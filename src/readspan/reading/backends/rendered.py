"""A backend that shows another one a context's titles and layout, as text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from readspan.reading.backends import AskedWindow, Backend
from readspan.text.blocks import Context
from readspan.text.rendering import Rendering
from readspan.text.windows import Windowing


@dataclass
class RenderedBackend(Backend):
    inner: Backend

    def __post_init__(self) -> None:
        self.windowing = self.inner.windowing

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        return replace(self, inner=self.inner.adjusted(windowing, whole_words=whole_words))

    def windows(self, question: str, context: Context) -> Iterator[AskedWindow]:
        rendering = Rendering.of(context)
        if not len(rendering.stretches):
            return
        for window in self.inner.windows(question, Context(rendering.text)):
            offsets, runs = rendering.in_context(window.offsets)
            yield replace(window, offsets=offsets, limits=runs.searchsorted(runs, "right"))
