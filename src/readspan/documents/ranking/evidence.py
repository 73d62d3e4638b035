"""What a ranker knows of each candidate, by name, and the scores that it makes of that.

Model folders store weights under these names, so a name never changes its meaning. Evidence that is
missing counts as 0.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, combinations

import numpy as np

from readspan.documents.ranking.candidates import Mention
from readspan.documents.ranking.matcher import Retrieved
from readspan.models.manifest import Ranker
from readspan.reading.calibration import chance, log_odds, weighed
from readspan.reading.finder import Found
from readspan.text.comparing import RIGHT_F1, compared_words, words_f1

Evidence = Mapping[str, float]
_LEAST_LOG = -10.0
_SHORT = 2  # Passages.
# Only the likeliest candidates lend their share to others that say the same.
_POOLED = 12


def describe(
    retrieved: Sequence[Retrieved], readings: Sequence[Found]
) -> tuple[list[Mention], list[dict[str, float]]]:
    """Give the spans that were found in these passages, and the evidence on each."""
    spans, evidence = [], []
    for passage, found in zip(retrieved, readings, strict=True):
        # In one short text there is little to rank, so the reader's word has weights of its own.
        is_short = passage.asked.size <= _SHORT
        answerable = max(log_odds(found.log_answerable), _LEAST_LOG)
        of_passage = {
            "bias": 1.0,
            "log_passages": math.log(max(passage.asked.size, 1)),
            "log_question_words": math.log1p(len(passage.asked.wording.words)),
            "log_passage_share": max(passage.log_share, _LEAST_LOG),
            "matcher_answerable": min(max(passage.has_answer, _LEAST_LOG), -_LEAST_LOG),
            "has_titles": float(bool(passage.hit.passage.context.titles)),
            "answerable": answerable,
            "log_answerable": max(found.log_answerable, _LEAST_LOG),
            "is_short": float(is_short),
            "answerable_if_short": answerable * is_short,
        }
        for at, span in enumerate(found.spans):
            if mention := Mention.in_one_run(passage.hit, span.start, span.end):
                log_span = max(span.log_probability - found.log_answerable, _LEAST_LOG)
                line_share = _line_share(passage, mention)
                of_span = {
                    "log_span": log_span,
                    "log_span_if_short": log_span * is_short,
                    "is_runner_up": float(at > 0),
                    "log_line_share": math.log(line_share),
                    "line_share": line_share,
                }
                spans.append(mention)
                evidence.append(of_passage | of_span)
    return spans, evidence


def _line_share(passage: Retrieved, span: Mention) -> float:
    pairs = zip(passage.lines, passage.log_lines, strict=True)
    logs = [log for (first, last), log in pairs if first < span.end and span.start < last]
    return max(sum(map(math.exp, logs)), math.exp(_LEAST_LOG))


def rank(
    ranker: Ranker, candidates: Sequence[Mention], evidence: Sequence[Evidence]
) -> list[Mention]:
    """Give the candidates best first, with scores that never rise."""
    if not candidates:
        return []
    ranked = in_order(ranker.order, [candidate.text for candidate in candidates], evidence)
    # A word that was hard to make out in a scan may be wrong, though it is in the right place.
    chances = (chance(ranker.right, each) * _legibility(candidates[at]) for at, each in ranked)
    scores = list(accumulate(chances, min))
    no_answer = min(1 - chance(ranker.answerable, ranked[0][1]), 1 - scores[0])
    pairs = zip((candidates[at] for at, _ in ranked), scores, strict=True)
    return [Mention(span.hit, span.start, span.end, score, no_answer) for span, score in pairs]


def _legibility(mention: Mention) -> float:
    pages = mention.hit.passage.pages
    sureness = pages.recognition(*mention.place) if pages.doubts else None
    return 1.0 if sureness is None else sureness


def in_order(
    weights: Evidence, texts: Sequence[str], evidence: Sequence[Evidence]
) -> list[tuple[int, Evidence]]:
    """Give each candidate's place in the list, best first, and its evidence with its standing.

    Candidates share the probability by a softmax, and those that agree pool their shares.
    """
    merits = [weighed(weights, each) for each in evidence]
    shares = np.exp(merits - np.logaddexp.reduce(merits)).tolist()
    likeliest = sorted(range(len(merits)), key=lambda at: -merits[at])[:_POOLED]
    words = {at: compared_words(texts[at]) for at in likeliest}
    distinct, pooled = {at: {*(words[at] or [""])} for at in likeliest}, shares.copy()
    for one, other in combinations(likeliest, 2):
        if distinct[one] & distinct[other] and words_f1(words[one], words[other]) >= RIGHT_F1:
            pooled[one] += shares[other]
            pooled[other] += shares[one]
    ranked: list[tuple[int, Evidence]] = []
    for at in sorted(range(len(merits)), key=lambda at: (-pooled[at] - shares[at], -shares[at])):
        share = log_odds(math.log(pooled[at] + 1e-12))
        ranked.append((at, {**evidence[at], "merit": merits[at], "share": min(share, 4.0)}))
    return ranked
