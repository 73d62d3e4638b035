"""Ask files one at a time: all of them, or those that seem to answer about equally."""

from collections.abc import Sequence

from readspan.documents.answering import PASSAGES_WEIGHED, decide, find_answers
from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.index.store import Index
from readspan.documents.ranking.candidates import Mention
from readspan.documents.timeliness import Timeliness
from readspan.parallel.turns import checkpoint
from readspan.reader import Reader
from readspan.text.agreement import compared_words
from readspan.text.stems import content_words

# A file is a rival when its best span has this share of the best one's score.
_ABOUT_EQUAL = 0.3
MOST_TIES = 10


def own_answer(reader: Reader, index: Index, question: str, path: str) -> DocumentAnswer:
    checkpoint()
    return decide(reader, find_answers(reader, index.within(paths=[path]), question))


def find_ties(
    reader: Reader, index: Index, question: str, ranked: Sequence[Mention]
) -> list[DocumentAnswer]:
    """Give each rival file's own answer, unless one file stands out or they all say the same."""
    if not ranked or ranked[0].no_answer > 0.5:
        return []
    best, words = ranked[0], content_words(question)
    close = [span for span in ranked if span.score >= _ABOUT_EQUAL * best.score]
    if not any(span.hit.path != best.hit.path and _differ(span.text, best.text) for span in close):
        return []
    paths = dict.fromkeys(span.hit.path for span in close)
    if not ((when := Timeliness.of(question)).dates or when.wants_latest):
        # Not every such file was read, so add those that have as many of the question's words.
        had = [w for w, has in zip(words, index.file_has(best.hit.path, words), strict=True) if has]
        retrieved = (hit.path for hit in index.search(question, PASSAGES_WEIGHED))
        paths |= dict.fromkeys(path for path in retrieved if all(index.file_has(path, had)))
    ties = [own_answer(reader, index, question, path) for path in list(paths)[:MOST_TIES]]
    ties = list(filter(None, ties))
    return ties if any(_differ(tie.text, ties[0].text) for tie in ties) else []


def _differ(one: str, other: str) -> bool:
    """Count "£900" and "£900 a month" as the same, but not "30 days" and "45 days"."""
    words, others = set(compared_words(one)), set(compared_words(other))
    return not (words <= others or others <= words)
