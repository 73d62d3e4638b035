"""Ask an index a question: retrieve passages, read them, and rank what they give."""

import re
from collections.abc import Callable, Iterable, Sequence

from readspan.documents.document_answer import DocumentAnswer
from readspan.documents.index.store import Hit, Index
from readspan.documents.ranking.asked import Asked
from readspan.documents.ranking.candidates import Candidate, read_hit
from readspan.documents.ranking.evidence import describe
from readspan.documents.ranking.relevance import score_by_relevance
from readspan.documents.ranking.retrieved import Retrieved, weigh_passages
from readspan.documents.ranking.scores import Scored, score_by_ranker
from readspan.documents.ranking.screening import shortlist
from readspan.models.manifest import Ranker
from readspan.parallel.threads import map_at_once
from readspan.reader import Reader
from readspan.reading.abstention import Abstention
from readspan.reading.answer import carrying, reply_to
from readspan.reading.finder import Finder
from readspan.text.limits import check_pair, check_top_k

# Of so many of BM25's passages, a ranker reads the likeliest. Beyond the first few, it passes over
# those whose chance of having the answer is about one in a thousand or less.
PASSAGES_WEIGHED, PASSAGES_READ, _ALWAYS_READ, _LEAST_LOG_SHARE = 32, 12, 4, -7.0
# A ranker weighs this many spans of each passage, whatever `top_k` is.
SPANS_RANKED = 3


def retrieve(
    ranker: Ranker, index: Index, question: str, top_k: int = 1, also: Sequence[Hit] | None = None
) -> tuple[Asked, list[Retrieved]]:
    """Give the passages to read, the likeliest first."""
    asked = Asked(question, index)
    found = _search(index, question, max(PASSAGES_WEIGHED, top_k), also)
    weighed = weigh_passages(ranker.matcher, asked, found) if found else []
    count, wanted = max(PASSAGES_READ, top_k), {hit.place for hit in also or ()}
    if also is None and top_k <= PASSAGES_READ:
        likely = sum(each.log_share > _LEAST_LOG_SHARE for each in weighed)
        count = min(max(likely, _ALWAYS_READ), count)
    return asked, weighed[:count] + [each for each in weighed[count:] if each.hit.place in wanted]


def weigh_candidates(
    reader: Reader,
    ranker: Ranker,
    index: Index,
    question: str,
    top_k: int = 1,
    also: Sequence[Hit] | None = None,
) -> tuple[list[Candidate], list[dict[str, float]]]:
    """Give the spans that a ranker chooses among, and its evidence on each."""
    stages = reader.opened and reader.opened.stages
    asked, retrieved = retrieve(ranker, index, question, top_k, also)
    hits = [each.hit for each in retrieved]
    candidates = _read(stages.quick if stages else reader.finder, question, hits, top_k)
    evidence = describe(asked, candidates, retrieved)
    if not (stages and candidates):
        return candidates, evidence
    if stages.quick_ranker:
        quick = score_by_ranker(stages.quick_ranker, candidates, evidence)
    else:
        quick = score_by_relevance(stages.quick_calibration, question, candidates, asked.size)
    chosen = shortlist(stages, question, quick, top_k)
    candidates = _read(stages.slow, question, chosen.hits, top_k, map_at_once)
    evidence = describe(asked, candidates, retrieved)
    return candidates, [e | chosen.describe(c) for c, e in zip(candidates, evidence, strict=True)]


def rank_candidates(
    reader: Reader, index: Index, question: str, top_k: int = 1, also: Sequence[Hit] | None = None
) -> list[Scored]:
    """Give every span that was read, best first.

    `also` asks for a thorough reading: of those passages too, and with no unlikely one passed over.
    """
    check_pair(question, "")
    check_top_k(top_k)
    if ranker := reader.ranker:
        weighed = weigh_candidates(reader, ranker, index, question, top_k, also)
        return score_by_ranker(ranker, *weighed)
    candidates = _read(reader.finder, question, _search(index, question, top_k, also), top_k)
    return score_by_relevance(reader.calibration, question, candidates, index.size())


def find_answers(
    reader: Reader, index: Index, question: str, top_k: int = 1
) -> list[DocumentAnswer]:
    """Give the best spans of all the passages, none overlapping. This never abstains."""
    ranked, kept = rank_candidates(reader, index, question, top_k), list[DocumentAnswer]()
    for scored in ranked:
        span = as_answer(scored, ranked[0].no_answer)
        if not any(_overlap(span, other) for other in kept):
            kept.append(span)
        if len(kept) == top_k:
            break
    return kept


def decide(reader: Reader, spans: Sequence[DocumentAnswer]) -> DocumentAnswer:
    """Give the best of the spans, or "no answer" with it as a guess."""
    rule = reader.abstention
    if reader.ranker:
        rule = Abstention(reader.ranker.threshold, rule.min_score)
    return reply_to(rule, sorted(spans, key=lambda span: -span.score), DocumentAnswer)


def as_answer(scored: Scored, no_answer: float) -> DocumentAnswer:
    candidate = scored.candidate
    passage, (first, last) = candidate.hit.passage, candidate.sentence
    edges = (first, candidate.start), (candidate.start, candidate.end), (candidate.end, last)
    before, span, after = (re.sub(r"\s+", " ", passage.text[a:b]) for a, b in edges)
    before = before.lstrip()
    answer = DocumentAnswer(
        candidate.text,
        passage.start + candidate.start,
        passage.start + candidate.end,
        scored.score,
        no_answer,
        file=candidate.hit.path,
        page=passage.pages.at(passage.start + candidate.start),
        sentence=before + span + after.rstrip(),
        highlight=(len(before), len(before) + len(span)),
        title=passage.title,
        heading="".join(candidate.headings[-1:]),
        label=candidate.label,
        source=candidate.hit.path,
        passage=passage.text,
        passage_highlight=(candidate.start, candidate.end),
    )
    return carrying(answer, beats_null=scored.beats_null)


def _overlap(one: DocumentAnswer, other: DocumentAnswer) -> bool:
    return one.file == other.file and one.start < other.end and other.start < one.end


def _search(index: Index, question: str, top_k: int, also: Sequence[Hit] | None) -> list[Hit]:
    found = index.search(question, max(PASSAGES_READ, top_k))
    hits = {hit.place: hit for hit in (*(also or ()), *found)}.values()
    return sorted(hits, key=lambda hit: (-hit.strength, hit.place))


def _read(
    finder: Finder,
    question: str,
    hits: Sequence[Hit],
    top_k: int,
    each: Callable[..., Iterable[list[Candidate]]] = map,
) -> list[Candidate]:
    # Only a long list needs more of a passage's spans, and they could change the order.
    spans = SPANS_RANKED if top_k <= SPANS_RANKED * len(hits) else top_k
    read = each(lambda hit: list(read_hit(finder, question, hit, spans)), hits)
    return [candidate for candidates in read for candidate in candidates]
