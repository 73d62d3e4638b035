"""Choose the few passages that a transformer reads, by what cheap models made of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from readspan.documents.ranking.candidates import Mention
from readspan.parallel.threads import map_at_once
from readspan.text.comparing import RIGHT_F1, compared_words, words_f1
from readspan.text.rendering import Rendering

_RERANKED, _READ = 6, 3
# A passage is passed over when its merit, a log, is this far behind the best one's: before the
# reranker has seen it, and after.
_FAR_BEHIND, _STILL_BEHIND = 3.5, 3.0
_LEAST_SCORE = 1e-3

_Place = tuple[str, int]


@dataclass(frozen=True)
class Screening:
    places: list[_Place]  # Of the passages to read.
    _quick: Sequence[Mention]
    _relevance: dict[_Place, float]
    _merit: dict[_Place, float]

    def describe(self, candidate: Mention) -> dict[str, float]:
        """Give the cheap models' evidence on one of the transformer's spans."""
        place, words = candidate.hit.place, compared_words(candidate.text)
        agreed = (
            q.score for q in self._quick[:10] if words_f1(words, compared_words(q.text)) >= RIGHT_F1
        )
        seconded = max(agreed, default=0.0)
        relevance, merit = self._relevance[place], self._merit[place]
        return {
            "relevance": relevance / 4,
            "relevance_behind": (relevance - max(self._relevance.values())) / 4,
            "quick_passage": merit,
            "quick_span": seconded,
            "log_quick_span": math.log(seconded + _LEAST_SCORE),
            "quick_no_answer": self._quick[0].no_answer,
        }


def screen(
    rerank: Callable[[str, str], float], question: str, quick: Sequence[Mention], top_k: int
) -> Screening:
    """`quick` is the compact network's spans, best first."""
    contexts = {each.hit.place: each.context for each in quick}
    merit = {each.hit.place: math.log(each.score + _LEAST_SCORE) for each in reversed(quick)}
    # Only a long list needs more passages, and they could change the order.
    more = max(math.ceil(top_k / 3) - _READ, 0)
    places = _leading({place: merit[place] for place in contexts}, _RERANKED, _FAR_BEHIND, more)
    logits = map_at_once(lambda at: rerank(question, Rendering.of(contexts[at]).text), places)
    relevance = dict(zip(places, logits, strict=True))
    # The compact network's log-score counts as much as the reranker's logit.
    joined = {place: relevance[place] + merit[place] for place in places}
    return Screening(_leading(joined, _READ, _STILL_BEHIND, more), quick, relevance, merit)


def _leading(merits: dict[_Place, float], count: int, gap: float, more: int) -> list[_Place]:
    """Two are always kept: on two cores the second costs no time."""
    ranked = sorted(merits, key=lambda place: -merits[place])[: count + more]
    least = -math.inf if more else merits[ranked[0]] - gap
    return [place for at, place in enumerate(ranked) if at < 2 or merits[place] >= least]
