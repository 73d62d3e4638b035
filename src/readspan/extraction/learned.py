"""Fill a cell by what a corrected sheet taught of its field."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from readspan.documents.ranking.candidates import Mention
from readspan.extraction.asking import Filling, plain_words
from readspan.extraction.fields import Field
from readspan.extraction.proposals import Proposals, Weights
from readspan.models.manifest import LearnedField
from readspan.reading.calibration import Abstention, chance, log_odds
from readspan.text.comparing import words_f1

# Two values are the same from this word F1 on.
SAME_F1 = 0.6
_MOST_VALUES = 20
# Values under this score are not counted as possible misses: many of them would add up.
_NEGLIGIBLE = 0.05


@dataclass(frozen=True)
class Choice:
    mention: Mention  # The likeliest of its value.
    evidence: dict[str, float]


def rank_values(proposals: Proposals, weights: Weights, field: Field) -> list[Choice]:
    """Give the distinct values, best first. The mentions of one value add up their odds."""
    merits = proposals.merits(weights)
    totals = np.log(np.bincount(proposals.meanings, np.exp(merits.clip(-50, 50))))
    merged: list[tuple[float, Mention]] = []
    for meaning in np.argsort(-totals, kind="stable")[:_MOST_VALUES].tolist():
        own, merit = np.flatnonzero(proposals.meanings == meaning), float(totals[meaning])
        mention = proposals.mentions[own[merits[own].argmax()]]
        at = next((at for at, (_, m) in enumerate(merged) if _is_variant(mention, m, field)), None)
        if at is None:
            merged.append((merit, mention))
        elif not field.many or _are_alike(mention, merged[at][1]):
            merged[at] = _total([merit, merged[at][0]]), merged[at][1]
    merged.sort(key=lambda each: -each[0])
    whole = _total([0.0, *(merit for merit, _ in merged)])
    shares = [merit if field.many else log_odds(merit - whole) for merit, _ in merged]
    return [
        Choice(mention, {"bias": 1.0, "merit": _held(share), "anything": _held(log_odds(-whole))})
        for (_, mention), share in zip(merged, shares, strict=True)
    ]


def fill_as_learned(
    choices: Sequence[Choice], field: Field, learned: LearnedField, min_score: float | None
) -> Filling:
    if not choices:
        return Filling([], [], chance(learned.blank, {"bias": 1.0, "anything": _held(math.inf)}))
    scores = [chance(learned.right, choice.evidence) for choice in choices]
    rule = Abstention(learned.threshold, min_score)
    count = sum(rule.gives(score, 0.0, None) for score in (scores if field.many else scores[:1]))
    mentions = [replace(c.mention, score=s) for c, s in zip(choices, scores, strict=True)]
    blank = chance(learned.blank, choices[0].evidence)
    if not count or (min_score is None and scores[0] < min(blank, 0.5)):
        return Filling([], mentions, min(blank, 1 - scores[0]))
    missed = [1 - score for score in scores[count:] if score > _NEGLIGIBLE] if field.many else []
    given = sorted(mentions[:count], key=lambda mention: mention.place)
    return Filling(given, mentions, math.prod([*scores[:count], *missed]))


def _is_variant(one: Mention, other: Mention, field: Field) -> bool:
    if field.type != "text":
        return False
    words = [set(plain_words(each.text)) for each in (one, other)]
    is_part = field.many and (one.overlaps(other) or words[0] <= words[1])
    return is_part or _are_alike(one, other)


def _are_alike(one: Mention, other: Mention) -> bool:
    return words_f1(plain_words(one.text), plain_words(other.text)) >= SAME_F1


def _total(merits: Sequence[float]) -> float:
    return float(np.logaddexp.reduce(merits))


def _held(log_odds: float) -> float:
    return max(min(log_odds, 6.0), -6.0)
