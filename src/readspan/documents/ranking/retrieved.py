"""Choose the retrieved passages that are worth reading, and keep what the matcher made of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from readspan.documents.index.store import Hit
from readspan.documents.ranking.asked import Asked
from readspan.documents.ranking.matcher import line_logits, unpacked
from readspan.documents.ranking.matches import find_matches
from readspan.documents.ranking.passage_lines import lines_of

_LEAST_LOG = -10.0


@dataclass(frozen=True)
class Retrieved:
    hit: Hit
    log_share: float  # The chance that it has the answer, if one of the passages does.
    lines: Sequence[tuple[int, int]]
    log_lines: Sequence[float]  # The same chance for each of its lines.
    has_answer: float  # The log-odds that one of the passages does.

    def describe(self, start: int, end: int) -> dict[str, float]:
        """Give a ranker's evidence on these characters of the passage."""
        pairs = zip(self.lines, self.log_lines, strict=True)
        share = sum([math.exp(log) for (first, last), log in pairs if first < end and start < last])
        log_line = math.log(max(share, math.exp(_LEAST_LOG)))
        return {
            "log_passage_share": max(self.log_share, _LEAST_LOG),
            "log_line_share": log_line,
            "line_share": math.exp(log_line),
            "matcher_answerable": min(max(self.has_answer, _LEAST_LOG), -_LEAST_LOG),
            "has_titles": float(bool(self.hit.passage.context.titles)),
        }


def weigh_passages(matcher: str, asked: Asked, hits: Sequence[Hit]) -> list[Retrieved]:
    """Give them all, the likeliest first."""
    if not hits:
        return []
    passages = [lines_of(hit.passage.context) for hit in hits]
    starts = [0, *accumulate(len(each.edges) for each in passages)]
    logits = line_logits(unpacked(matcher), find_matches(asked, hits, passages))
    of_passages = np.logaddexp.reduceat(logits[:-1], starts[:-1])
    total = np.logaddexp.reduce(of_passages)
    shares, of_lines = (of_passages - total).tolist(), (logits[:-1] - total).tolist()
    has_answer = float(total - logits[-1])
    retrieved = (
        Retrieved(hit, share, lines.edges, of_lines[start:end], has_answer)
        for hit, share, lines, (start, end) in zip(
            hits, shares, passages, pairwise(starts), strict=True
        )
    )
    return sorted(retrieved, key=lambda each: -each.log_share)
