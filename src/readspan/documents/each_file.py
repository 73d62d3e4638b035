"""Ask files one at a time: all of them, or those that seem to answer about equally."""

from collections.abc import Sequence

from readspan.documents.answering import PASSAGES_WEIGHED, Query, is_given, rank_candidates
from readspan.documents.index.store import Index
from readspan.documents.ranking.candidates import Mention
from readspan.documents.timeliness import Timeliness
from readspan.parallel.turns import checkpoint
from readspan.reader import Reader
from readspan.text.comparing import compared_words, content_stems

# Shares of the best span's score. Another file's span with the first is a rival, and one with the
# second too if all the question's words stand around both. The third is for files asked alone.
_CLOSE, _FAR_BEHIND, _AS_SURE = 0.3, 0.03, 0.8
_MOST_TIES = 10


def own_answer(reader: Reader, index: Index, question: str, path: str) -> Mention | None:
    checkpoint()
    ranked = rank_candidates(reader, index.within(paths=[path]), Query(question))
    return ranked[0] if ranked and is_given(reader, ranked[0].score, ranked[0].no_answer) else None


def find_ties(
    reader: Reader, index: Index, question: str, ranked: Sequence[Mention]
) -> list[Mention]:
    """Give each rival file's own answer, unless one file stands out or they all say the same."""
    if not ranked or ranked[0].no_answer > 0.5:
        return []
    best, words = ranked[0], content_stems(question)
    # These words single the best span's file out, unless they stand around another span too.
    naming = words & content_stems(" ".join(best.context.titles))
    rivals = [
        span
        for span in ranked
        if span.score >= _FAR_BEHIND * best.score and span.hit.path != best.hit.path
        if _differ(span, best) and naming <= _around(span)
        if span.score >= _CLOSE * best.score or words <= _around(best) & _around(span)
    ]
    paths = [span.hit.path for span in (best, *rivals)]
    if Timeliness.of(question):
        # A date settles it among dated documents, unless they share that.
        paths = [s.hit.path for s in (best, *rivals) if s.hit.date in ("", best.hit.date)]
    elif rivals:  # Not every file that answers was read.
        paths += (hit.path for hit in index.search(question, PASSAGES_WEIGHED) if hit.strength)
    if len(paths := list(dict.fromkeys(paths))[:_MOST_TIES]) < 2:
        return []
    own = list(filter(None, (own_answer(reader, index, question, path) for path in paths)))
    least = _AS_SURE * max((span.score for span in own), default=0)
    ties = [s for s in own if words <= _around(s) or (s.score >= least and naming <= _around(s))]
    return ties if any(_differ(tie, ties[0]) for tie in ties) else []


def _around(span: Mention) -> set[str]:
    sentence = span.context.text[slice(*span.sentence)]
    return content_stems(" ".join([sentence, span.label, *span.headings, *span.context.titles]))


def _differ(one: Mention, other: Mention) -> bool:
    """Count "£900" and "£900 a month" as the same, but not "30 days" and "45 days"."""
    words, others = set(compared_words(one.text)), set(compared_words(other.text))
    return not (words <= others or others <= words)
