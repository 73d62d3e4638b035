"""From a question to its answer in an index: retrieve, shortlist, read, rank and decide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.index.store import Hit, Index
from readspan.documents.ranking.candidates import Mention
from readspan.documents.ranking.evidence import describe, rank
from readspan.documents.ranking.matcher import Retrieved, weigh_passages
from readspan.documents.ranking.screening import screen
from readspan.documents.timeliness import Timeliness
from readspan.models.manifest import Ranker
from readspan.models.opening import Screener
from readspan.parallel.threads import in_halves, map_at_once
from readspan.reader import Reader
from readspan.reading.calibration import Abstention, weighed
from readspan.reading.finder import Finder, Found
from readspan.text.blocks import Context
from readspan.text.limits import check_top_k

# Of so many of BM25's passages, the likeliest are read. Beyond the first few, those whose chance
# of having the answer is about one in a hundred or less are passed over.
PASSAGES_WEIGHED, PASSAGES_READ, _ALWAYS_READ, _LEAST_LOG_SHARE = 32, 12, 4, -4.5
# Weighing passages with less than this share of the best one's BM25 finds no more answers.
_LEAST_STRENGTH = 0.4
# A ranker weighs this many spans of each passage, whatever `top_k` is.
_SPANS_RANKED = 3

_Described = tuple[list[Mention], list[dict[str, float]]]  # Spans, and the evidence on each.


@dataclass(frozen=True)
class Query:
    question: str
    top_k: int = 1


@dataclass(frozen=True)
class _Shortlist:
    query: Query
    when: Timeliness | None
    passages: Sequence[Retrieved]

    @property
    def pairs(self) -> list[tuple[str, Context]]:
        return [(self.query.question, each.hit.passage.context) for each in self.passages]

    @property
    def spans_wanted(self) -> int:
        """Only a long list needs more of a passage's spans, and they could change the order."""
        top_k = self.query.top_k
        return _SPANS_RANKED if top_k <= _SPANS_RANKED * len(self.passages) else top_k


def weigh_candidates(reader: Reader, index: Index, query: Query) -> _Described:
    """Give the spans that the reader's ranker chooses among, and its evidence on each."""
    return _weigh_each(reader, index, [query])[0]


def rank_candidates(reader: Reader, index: Index, query: Query) -> list[Mention]:
    """Give every span that was read, best first."""
    return rank(reader.ranker, *weigh_candidates(reader, index, query))


def rank_each(
    reader: Reader, index: Index, questions: Sequence[str], top_k: int
) -> list[list[Mention]]:
    """As `rank_candidates`. It is quicker to take each step for all before the next."""
    queries = [Query(question, top_k) for question in questions]
    return [rank(reader.ranker, *each) for each in _weigh_each(reader, index, queries)]


def find_answers(
    reader: Reader, index: Index, question: str, top_k: int = 1
) -> list[DocumentAnswer]:
    """Give the best spans of all the passages, none overlapping. This never abstains."""
    return best_apart(rank_candidates(reader, index, Query(question, top_k)), top_k)


def best_apart(ranked: Sequence[Mention], top_k: int) -> list[DocumentAnswer]:
    kept: list[Mention] = []
    for span in ranked:
        if not any(span.hit.path == other.hit.path and span.overlaps(other) for other in kept):
            kept.append(span)
        if len(kept) == top_k:
            break
    return list(map(Mention.as_answer, kept))


def is_given(reader: Reader, score: float, no_answer: float) -> bool:
    return Abstention(reader.ranker.threshold, reader.abstention.min_score).gives(score, no_answer)


def decide(reader: Reader, spans: Sequence[DocumentAnswer]) -> DocumentAnswer:
    """Give the best of the spans, or "no answer" with it as a guess."""
    if not spans:
        return DocumentAnswer("", 0, 0, 1.0, 1.0)
    best = max(spans, key=lambda span: span.score)
    return best if is_given(reader, best.score, best.no_answer_probability) else best.withheld()


def _weigh_each(reader: Reader, index: Index, queries: Sequence[Query]) -> list[_Described]:
    shortlists = [_shortlist(reader.ranker, index, query) for query in queries]
    if screener := reader.screener:
        readings = _read(screener.finder, shortlists)
        return list(map(partial(_screened, reader, screener), shortlists, readings))
    readings = _read(reader.finder, shortlists)
    return list(map(partial(_described, reader.ranker), shortlists, readings))


def _retrieve(index: Index, query: Query, when: Timeliness | None) -> Sequence[Hit]:
    """Give the passages in their files' order, which is the same for each question."""
    hits = index.search(query.question, max(PASSAGES_WEIGHED, query.top_k))
    if len(hits) == PASSAGES_WEIGHED:  # A small collection is weighed whole.
        strong = sum(hit.strength >= _LEAST_STRENGTH * hits[0].strength for hit in hits)
        hits = hits[: max(strong, PASSAGES_READ, query.top_k)]
    if when:
        dated = {hit.place: hit for hit in (*when.retrieve(index, query.question), *hits)}
        hits = list(map(when.titled, dated.values()))
    return sorted(hits, key=lambda hit: hit.place)


def _shortlist(ranker: Ranker, index: Index, query: Query) -> _Shortlist:
    check_top_k(query.top_k)
    if when := Timeliness.of(query.question):
        query = replace(query, question=when.timeless(index, query.question))
    hits = _retrieve(index, query, when)
    retrieved = weigh_passages(ranker.matcher, query.question, index, hits)
    count = max(PASSAGES_READ, query.top_k)
    if query.top_k <= PASSAGES_READ:
        likely = sum(each.log_share > _LEAST_LOG_SHARE for each in retrieved)
        count = min(max(likely, _ALWAYS_READ), count)
    dated = when.shortlist(retrieved) if when else []
    kept = [each for at, each in enumerate(retrieved) if at < count or each.hit in dated]
    return _Shortlist(query, when, kept)


def _read(finder: Finder, shortlists: Sequence[_Shortlist]) -> list[list[Found]]:
    """A passage's questions follow each other, so that they share the work on it."""
    top_k = max((each.spans_wanted for each in shortlists), default=1)
    pairs = sorted((p for each in shortlists for p in each.pairs), key=lambda pair: pair[1].text)
    readings = in_halves(partial(finder.find_each, top_k=top_k), pairs)
    found = dict(zip(pairs, readings, strict=True))
    return [[found[pair] for pair in each.pairs] for each in shortlists]


def _screened(
    reader: Reader, screener: Screener, shortlist: _Shortlist, readings: Sequence[Found]
) -> _Described:
    """A transformer is slow, so cheap models first narrow the shortlist to a few passages."""
    if not (quick := rank(screener.ranker, *_described(screener.ranker, shortlist, readings))):
        return [], []
    screening = screen(screener.relevance, shortlist.query.question, quick, shortlist.query.top_k)
    few = replace(
        shortlist, passages=[p for p in shortlist.passages if p.hit.place in screening.places]
    )
    readings = map_at_once(lambda pair: reader.finder.find(*pair, few.spans_wanted), few.pairs)
    spans, evidence = describe(few.passages, readings)
    evidence = [each | screening.describe(s) for s, each in zip(spans, evidence, strict=True)]
    return _with_dates(reader.ranker, few.when, spans, evidence)


def _described(ranker: Ranker, shortlist: _Shortlist, readings: Sequence[Found]) -> _Described:
    return _with_dates(ranker, shortlist.when, *describe(shortlist.passages, readings))


def _with_dates(
    ranker: Ranker, when: Timeliness | None, spans: list[Mention], evidence: list[dict[str, float]]
) -> _Described:
    """The newest span counts only if it answers, so this evidence rests on all the rest."""
    if not (when and spans):
        return spans, evidence
    dated = when.describe(spans, [weighed(ranker.order, each) for each in evidence])
    return spans, [each | more for each, more in zip(evidence, dated, strict=True)]
