"""Choose the retrieved passages that are worth reading, and keep what the matcher made of each."""

from collections.abc import Sequence
from dataclasses import dataclass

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
    log_lines: np.ndarray  # The same for each of its lines.
    has_answer: float  # The log-odds that one of the passages does.

    def describe(self, start: int, end: int) -> dict[str, float]:
        """Give a ranker's evidence on these characters of the passage."""
        edges = lines_of(self.hit.passage.context).edges
        own = self.log_lines[(edges[:, 0] < end) & (start < edges[:, 1])]
        log_line = max(float(np.logaddexp.reduce(own)), _LEAST_LOG)
        return {
            "log_passage_share": max(self.log_share, _LEAST_LOG),
            "log_line_share": log_line,
            "line_share": float(np.exp(log_line)),
            "matcher_answerable": float(np.clip(self.has_answer, _LEAST_LOG, -_LEAST_LOG)),
            "has_titles": float(bool(self.hit.passage.context.titles)),
        }


def weigh_passages(matcher: str, asked: Asked, hits: Sequence[Hit]) -> list[Retrieved]:
    """Give them all, the likeliest first."""
    if not hits:
        return []
    passages = [lines_of(hit.passage.context) for hit in hits]
    ends = np.cumsum([len(each.edges) for each in passages])
    logits = line_logits(unpacked(matcher), find_matches(asked, hits, passages))
    total = np.logaddexp.reduce(logits[:-1])
    retrieved = (
        Retrieved(hit, float(np.logaddexp.reduce(own)), own, float(total - logits[-1]))
        for hit, own in zip(hits, np.split(logits[:-1] - total, ends[:-1]), strict=True)
    )
    return sorted(retrieved, key=lambda each: -each.log_share)
