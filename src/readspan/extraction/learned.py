"""Fill a cell by what a corrected sheet taught of its field."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from readspan.extraction.asking import Filling, plain_words
from readspan.extraction.fields import Field, Fields
from readspan.extraction.proposals import Proposal
from readspan.models.manifest import LearnedField
from readspan.reader import Reader
from readspan.reading.abstention import Abstention
from readspan.reading.calibration import chance, log_odds
from readspan.text.agreement import words_f1

# Two values are the same from this word F1 on.
SAME_F1 = 0.6
_MOST_VALUES = 40


@dataclass(frozen=True)
class Choice:
    proposal: Proposal  # The likeliest mention of its value.
    evidence: dict[str, float]


def learned_fields(reader: Reader, fields: Fields) -> dict[str, LearnedField]:
    """What was learned of a field holds while it has the same name, type and `many`."""
    known = reader.learned_fields
    return {
        name: known[name]
        for name, field in fields.items()
        if name in known and (known[name].type, known[name].many) == (field.type, field.many)
    }


def rank_values(
    proposals: Sequence[Proposal], weights: Mapping[str, float], field: Field
) -> list[Choice]:
    """Give the distinct values, best first. A value's mentions add up, and "none" has merit 0."""
    groups: dict[Hashable, list[tuple[float, Proposal]]] = defaultdict(list)
    for proposal in proposals:
        merit = sum(value * weights.get(name, 0.0) for name, value in proposal.features.items())
        groups[proposal.meaning].append((merit + weights.get("bias", 0.0), proposal))
    merged: list[tuple[float, Proposal]] = []
    totals = [(_total([m for m, _ in g]), max(g, key=lambda e: e[0])[1]) for g in groups.values()]
    for merit, proposal in sorted(totals, key=lambda each: -each[0])[:_MOST_VALUES]:
        at = next((at for at, (_, p) in enumerate(merged) if _is_variant(proposal, p, field)), None)
        if at is None:
            merged.append((merit, proposal))
        elif not field.many or _are_alike(proposal, merged[at][1]):
            merged[at] = _total([merit, merged[at][0]]), merged[at][1]
    merged.sort(key=lambda each: -each[0])
    whole = _total([0.0, *(merit for merit, _ in merged)])
    shares = [merit if field.many else log_odds(merit - whole) for merit, _ in merged]
    return [
        Choice(proposal, {"bias": 1.0, "merit": _held(share), "anything": _held(log_odds(-whole))})
        for (_, proposal), share in zip(merged, shares, strict=True)
    ]


def fill_as_learned(
    choices: Sequence[Choice], field: Field, learned: LearnedField, min_score: float | None
) -> Filling:
    if not choices:
        return Filling([], None, chance(learned.blank, {"bias": 1.0, "anything": _held(math.inf)}))
    scores = [chance(learned.right, choice.evidence) for choice in choices]
    rule = Abstention(learned.threshold, min_score)
    count = sum(rule.gives(score, 0.0, None) for score in (scores if field.many else scores[:1]))
    mentions = [choice.proposal.mention for choice in choices]
    if not count:
        blank = chance(learned.blank, choices[0].evidence)
        return Filling([], mentions[0], min(blank, 1 - scores[0]))
    missed = [1 - score for score in scores[count:]] if field.many else []
    given = sorted(mentions[:count], key=lambda mention: mention.place)
    return Filling(given, mentions[0], math.prod([*scores[:count], *missed]))


def _is_variant(one: Proposal, other: Proposal, field: Field) -> bool:
    if field.type != "text":
        return False
    words = [set(plain_words(each.mention.text)) for each in (one, other)]
    is_part = field.many and (one.mention.overlaps(other.mention) or words[0] <= words[1])
    return is_part or _are_alike(one, other)


def _are_alike(one: Proposal, other: Proposal) -> bool:
    return words_f1(plain_words(one.mention.text), plain_words(other.mention.text)) >= SAME_F1


def _total(merits: Sequence[float]) -> float:
    return float(np.logaddexp.reduce(merits))


def _held(log_odds: float) -> float:
    return max(min(log_odds, 6.0), -6.0)
