"""What a ranker knows of each candidate, by name.

Model folders store weights under these names, so a name never changes its meaning.
"""

import math
from collections.abc import Sequence

from readspan.documents.ranking.asked import Asked
from readspan.documents.ranking.candidates import Mention
from readspan.documents.ranking.retrieved import Retrieved
from readspan.reading.calibration import log_odds
from readspan.reading.finder import Found

_LEAST_LOG = -10.0
_SHORT = 2  # Passages.


def describe(
    asked: Asked, retrieved: Sequence[Retrieved], readings: Sequence[Found]
) -> tuple[list[Mention], list[dict[str, float]]]:
    """Give the spans that were found in these passages, and the evidence on each."""
    of_question = {
        "bias": 1.0,
        "log_passages": math.log(max(asked.size, 1)),
        "log_question_words": math.log1p(len(asked.words)),
    }
    spans, evidence = [], []
    for passage, found in zip(retrieved, readings, strict=True):
        for rank, span in enumerate(found.spans):
            if (mention := Mention(passage.hit, span.start, span.end)).blocks:
                spans.append(mention := mention.in_one_run())
                of_reading = _of_reading(found, rank, is_short=asked.size <= _SHORT)
                evidence.append(
                    of_question | of_reading | passage.describe(mention.start, mention.end)
                )
    return spans, evidence


def _of_reading(found: Found, rank: int, *, is_short: bool) -> dict[str, float]:
    """In one short text there is little to rank, so the reader's word has weights of its own."""
    answerable = max(log_odds(found.log_answerable), _LEAST_LOG)
    log_span = max(found.spans[rank].log_probability - found.log_answerable, _LEAST_LOG)
    return {
        "answerable": answerable,
        "log_answerable": max(found.log_answerable, _LEAST_LOG),
        "log_span": log_span,
        "is_runner_up": float(rank > 0),
        "is_short": float(is_short),
        "answerable_if_short": answerable * is_short,
        "log_span_if_short": log_span * is_short,
    }
