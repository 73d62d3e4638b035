"""For a cascade: choose the few passages that its slow finder reads, and keep what was learned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from readspan.documents.index.store import Hit
from readspan.documents.ranking.candidates import Candidate
from readspan.documents.ranking.scores import Scored
from readspan.models.opening import Stages
from readspan.parallel.threads import map_at_once
from readspan.text.agreement import RIGHT_F1, compared_words, words_f1
from readspan.text.rendering import Rendering

_RERANKED, _READ = 6, 3
# A passage is passed over when its merit, a log, is this far behind the best one's: before the
# reranker has seen it, and after.
_FAR_BEHIND, _STILL_BEHIND = 3.5, 3.0
_LEAST_SCORE = 1e-3

_Place = tuple[str, int]


@dataclass(frozen=True)
class Shortlist:
    hits: list[Hit]  # Those to read.
    _quick: Sequence[Scored]
    _relevance: dict[_Place, float]
    _merit: dict[_Place, float]

    def describe(self, candidate: Candidate) -> dict[str, float]:
        place, words = candidate.hit.place, compared_words(candidate.text)
        agreed = (
            each.score
            for each in self._quick[:10]
            if words_f1(words, compared_words(each.candidate.text)) >= RIGHT_F1
        )
        seconded = max(agreed, default=0.0)
        return {
            "relevance": self._relevance[place] / 4,
            "relevance_behind": (self._relevance[place] - max(self._relevance.values())) / 4,
            "quick_passage": self._merit[place],
            "quick_span": seconded,
            "log_quick_span": math.log(seconded + _LEAST_SCORE),
            "quick_no_answer": self._quick[0].no_answer,
        }


def shortlist(stages: Stages, question: str, quick: Sequence[Scored], top_k: int) -> Shortlist:
    """`quick` is the quick finder's candidates, best first."""
    hits = {each.candidate.hit.place: each.candidate.hit for each in quick}
    merit = {s.candidate.hit.place: math.log(s.score + _LEAST_SCORE) for s in reversed(quick)}
    # Only a long list needs more passages, and they could change the order.
    more = max(math.ceil(top_k / 3) - _READ, 0)
    places = _leading({place: merit[place] for place in hits}, _RERANKED, _FAR_BEHIND, more)
    texts = [Rendering.of(hits[place].passage.context).text for place in places]
    logits = map_at_once(lambda text: stages.relevance(question, text), texts)
    relevance = dict(zip(places, logits, strict=True))
    # The quick finder's log-score counts as much as the reranker's logit.
    joined = {place: relevance[place] + merit[place] for place in places}
    chosen = _leading(joined, _READ, _STILL_BEHIND, more)
    return Shortlist([hits[place] for place in chosen], quick, relevance, merit)


def _leading(merits: dict[_Place, float], count: int, gap: float, more: int) -> list[_Place]:
    """Two are always kept: on two cores the second costs no time."""
    ranked = sorted(merits, key=lambda place: -merits[place])[: count + more]
    least = -math.inf if more else merits[ranked[0]] - gap
    return [place for at, place in enumerate(ranked) if at < 2 or merits[place] >= least]
