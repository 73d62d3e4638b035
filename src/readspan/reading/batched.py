"""The finder of one compact network, whose kernel reads many questions' windows in one call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from readspan.parallel.turns import checkpoint
from readspan.reading.backends import AskedWindow, Probabilities
from readspan.reading.backends.kernel import KernelBackend
from readspan.reading.backends.words import EncodedWindow
from readspan.reading.decoding import Decoder, Widen, found_in_one
from readspan.reading.finder import Found
from readspan.reading.windowed import WindowedFinder
from readspan.text.blocks import Context

# The kernel cannot be stopped within a call, so it is given no more windows than this.
_AT_ONCE = 64


@dataclass(frozen=True)
class BatchedFinder(WindowedFinder):
    """Finds what `WindowedFinder` would. A context of several windows is left to that."""

    backend: KernelBackend

    def find(self, question: str, context: Context, top_k: int) -> Found:
        return next(self._find_some([(question, context)], top_k))

    def find_each(self, pairs: Sequence[tuple[str, Context]], top_k: int) -> Iterator[Found]:
        for start in range(0, len(pairs), _AT_ONCE):
            yield from self._find_some(pairs[start : start + _AT_ONCE], top_k)

    def _find_some(self, pairs: Sequence[tuple[str, Context]], top_k: int) -> Iterator[Found]:
        checkpoint()
        shown = [(question, self._shown(context)) for question, context in pairs]
        windows = [self.backend.only_window(context) for _, context in shown]
        asked = [(question, w) for (question, _), w in zip(shown, windows, strict=True) if w]
        said = self.backend.read_together(asked, top_k)
        for pair, (question, context), window in zip(pairs, shown, windows, strict=True):
            if window:
                yield self._decode(window, next(said), top_k, self._widen(question, context))
            else:
                yield super().find(*pair, top_k)

    def _decode(
        self, window: EncodedWindow, said: Probabilities, top_k: int, widen: Widen | None
    ) -> Found:
        if found := found_in_one(window.offsets, said, widen):
            return found
        decoder = Decoder(self.windowing.longest_span, top_k, widen)
        decoder.add(AskedWindow(lambda: said, float, window.offsets, window.own, window.limits))
        return decoder.found(1)
