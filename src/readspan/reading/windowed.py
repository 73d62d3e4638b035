"""The finder that reads a backend's windows, the most promising first, while one can still win."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, islice
from typing import Self

from readspan.parallel.turns import checkpoint
from readspan.reading.backends import Backend
from readspan.reading.decoding import Decoder, Widen
from readspan.reading.finder import Found, Span
from readspan.text.blocks import Context
from readspan.text.checkboxes import without_unticked
from readspan.text.windows import Windowing
from readspan.values.wholes import widened

# Windows are put in order this many at a time, so that memory stays flat.
_HELD_WINDOWS = 128
# A backend cannot be stopped within a call, so it is given no more contexts at once than this.
_AT_ONCE = 64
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
        return next(self.find_each([(question, context)], top_k))

    def find_each(self, pairs: Sequence[tuple[str, Context]], top_k: int) -> Iterator[Found]:
        for start in range(0, len(pairs), _AT_ONCE):
            checkpoint()
            shown = [(q, self._shown(context)) for q, context in pairs[start : start + _AT_ONCE]]
            each = self.backend.find_at_once(shown, top_k, self.prior_weight)
            for pair, found in zip(shown, each, strict=True):
                widen = partial(widened, *pair) if self.whole_values else None
                if found and widen:
                    found = _widened(found, widen)
                yield found or self._by_windows(*pair, top_k, widen)

    def _by_windows(
        self, question: str, context: Context, top_k: int, widen: Widen | None
    ) -> Found:
        decoder = Decoder(self.windowing.longest_span, top_k, widen)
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

    def _shown(self, context: Context) -> Context:
        return without_unticked(context) if self.whole_values or context.blocks else context


def _widened(found: Found, widen: Widen) -> Found | None:
    """Give None where two spans then meet, since the decoder would take another."""
    edges = [widen(span.start, span.end) for span in found.spans]
    if edges == [(span.start, span.end) for span in found.spans]:
        return found
    if any(a < d and c < b for (a, b), (c, d) in combinations(edges, 2)):
        return None
    pairs = zip(edges, found.spans, strict=True)
    return replace(found, spans=[Span(*own, span.log_probability) for own, span in pairs])
