"""The finder that reads a backend's windows, the most promising first, while one can still win."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Self

from readspan.parallel.turns import checkpoint
from readspan.reading.backends import Backend
from readspan.reading.decoding import Decoder, Widen
from readspan.reading.finder import Found
from readspan.text.blocks import Context
from readspan.text.checkboxes import without_unticked
from readspan.text.windows import Windowing
from readspan.values.wholes import widened

# Windows are put in order this many at a time, so that memory stays flat.
_HELD_WINDOWS = 128
# Rounding can put a log-probability this far above 0.
_SLACK = 1e-3


@dataclass(frozen=True)
class WindowedFinder:
    """A network learns "no answer" from questions that nearly fit their text, so it is a poor
    judge of which window a question is about. A window's prior is therefore `prior_weight` times
    the rarity of the question's words in it. No span of a window can score above its prior.
    """

    backend: Backend
    prior_weight: float = 0.0
    whole_values: bool = False  # Cut no address, amount or date, and give no unticked option.

    @property
    def windowing(self) -> Windowing:
        return self.backend.windowing

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        backend = self.backend.adjusted(windowing, whole_words=whole_words)
        return replace(self, backend=backend, whole_values=self.whole_values and whole_words)

    def find(self, question: str, context: Context, top_k: int) -> Found:
        context = self._shown(context)
        decoder = Decoder(self.windowing.longest_span, top_k, self._widen(question, context))
        windows, count = self.backend.windows(question, context), 0
        while held := list(islice(windows, _HELD_WINDOWS)):
            count += len(held)
            has_priors = count > 1 and self.prior_weight
            priors = [self.prior_weight * w.matched_rarity() if has_priors else 0.0 for w in held]
            # A span that is still to come may displace two that are taken, and lower the bar.
            may_stop = has_priors and (top_k == 1 or len(held) < _HELD_WINDOWS)
            for at in sorted(range(len(held)), key=lambda at: -priors[at]):
                checkpoint()
                if may_stop and priors[at] + _SLACK < decoder.bar():
                    break
                decoder.add(held[at], priors[at])
        return decoder.found(count)

    def find_each(self, pairs: Sequence[tuple[str, Context]], top_k: int) -> Iterator[Found]:
        return (self.find(question, context, top_k) for question, context in pairs)

    def _shown(self, context: Context) -> Context:
        return without_unticked(context) if self.whole_values or context.blocks else context

    def _widen(self, question: str, context: Context) -> Widen | None:
        return partial(widened, question, context) if self.whole_values else None
