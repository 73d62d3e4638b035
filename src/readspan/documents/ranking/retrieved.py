"""What a ranker knows of each retrieved passage before any is read, by name.

A question names its document and then asks something of it. BM25 favours the passages that repeat
the name, so most of this is about the rest: the words that the titles do not have.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from readspan.documents.index.store import Hit
from readspan.documents.ranking.asked import Asked
from readspan.documents.ranking.scores import merits_of
from readspan.text.blocks import Context, Kind
from readspan.text.sentences import sentence_ends


@dataclass(frozen=True)
class Retrieved:
    hit: Hit
    rest: np.ndarray  # The weights of the question's words that could tell it from its neighbours.
    evidence: dict[str, float]


def choose_passages(
    weights: Mapping[str, float], retrieved: Sequence[Retrieved], count: int, also: Sequence[Hit]
) -> list[Retrieved]:
    """Give the likeliest first, and tell each its standing. Without weights, BM25 decides."""
    weights = weights or {"strength": 1.0}
    merits = merits_of(weights, [each.evidence for each in retrieved])
    shares = np.maximum(merits - np.logaddexp.reduce(merits), -10)
    return [
        replace(each, evidence=each.evidence | {"log_passage_share": float(shares[at])})
        for rank, at in enumerate(np.argsort(-merits, kind="stable"))
        for each in [retrieved[at]]
        if rank < count or any(each.hit.place == hit.place for hit in also)
    ]


def describe_hits(asked: Asked, hits: Sequence[Hit]) -> list[Retrieved]:
    contexts = [hit.passage.context for hit in hits]
    lines = [list(_lines(context)) for context in contexts]
    above = [(" ".join(c.titles), " ".join(c.headings)) for c in contexts]
    asked.read([*(text for own in lines for text, _ in own), *(t for pair in above for t in pair)])
    # BM25's values collapse on a tiny index, so they count only as a rank and as ratios.
    strongest = max((hit.strength for hit in hits), default=0.0) or 1.0
    votes: Counter[str] = Counter()
    for hit in hits:
        votes.update({hit.path: (hit.strength / strongest) ** 3})
    named = max((asked.share(titles) for titles, _ in above), default=0.0)
    alike = [asked.likeness([text for text, _ in own] or [""]) for own in lines]
    # A word that most of a file's retrieved passages have cannot choose among them.
    seen: dict[str, list[np.ndarray]] = {}
    for hit, each, pair in zip(hits, alike, above, strict=True):
        seen.setdefault(hit.path, []).append((each == 1).any(axis=0) | asked.in_any(pair))
    telling = {p: 1 - np.sum(each, axis=0) / (len(each) + 2) for p, each in seen.items()}
    retrieved = []
    for hit, pair, own, each in zip(hits, above, lines, alike, strict=True):
        rest = asked.weights * telling[hit.path] * ~asked.in_any(pair[:1])
        evidence = {
            "log_rank": math.log(1 + sum(other.strength > hit.strength for other in hits)),
            "strength": hit.strength / strongest,
            "file_strength": votes[hit.path] / (votes.total() or 1),
            "other_title_fits": named - asked.share(pair[0]),
            "opens_file": float(hit.passage.start < 200),
            "log_passage_words": math.log1p(len(hit.passage.text.split())) - 4,
            **_of_words(asked, asked.in_file(hit.path), pair, each),
            **_of_lines(asked, rest, pair, own, each),
        }
        retrieved.append(Retrieved(hit, rest, evidence))
    return retrieved


def _of_words(
    asked: Asked, in_file: np.ndarray, above: tuple[str, str], alike: np.ndarray
) -> dict[str, float]:
    likest = np.maximum(alike.max(axis=0), asked.likeness(above).max(axis=0))
    return {
        "in_titles": asked.share(above[0]),
        "in_passage": float(asked.weights @ (likest == 1)),
        "alike_in_passage": float(asked.weights @ likest),
        "absent_from_file": float(asked.weights @ ~in_file),
        "name_absent_from_file": float((~in_file & asked.is_name).any()),
        "name_absent_from_passage": float(((likest < 1) & asked.is_name).any()),
        "number_absent_from_passage": float(((likest < 1) & asked.is_number).any()),
    }


def _of_lines(
    asked: Asked,
    rest: np.ndarray,
    above: tuple[str, str],
    lines: Sequence[tuple[str, Kind]],
    alike: np.ndarray,
) -> dict[str, float]:
    headings = [asked.likeness(above[1:])[0]]
    headings += [own for own, (_, kind) in zip(alike, lines, strict=False) if kind is Kind.HEADING]
    shares, headed = alike @ rest, np.max(headings, axis=0)
    fitting = [asked.fits(text)["is_expected_kind"] for text, _ in lines] or [0.0]
    is_value = [kind in (Kind.LABEL, Kind.ROW) for _, kind in lines] or [False]
    return {
        "rest_in_passage": float(np.maximum(alike.max(axis=0), headed) @ rest),
        "rest_in_headings": float(headed @ rest),
        "rest_in_a_line": float(shares.max()),
        "rest_in_a_headed_line": float((np.maximum(alike, headed) @ rest).max()),
        "rest_in_a_fitting_line": float((shares * fitting).max()),
        "rest_in_a_value_s_line": float((shares * is_value).max()),
        "has_expected_kind": max(fitting),
    }


def _lines(context: Context) -> Iterator[tuple[str, Kind]]:
    """Yield each sentence of a paragraph, and each other block whole."""
    for block in context.blocks or ():
        is_prose = block.kind is Kind.PARAGRAPH
        ends = sentence_ends(context.text, block.start, block.end) if is_prose else ()
        for start, end in pairwise((block.start, *ends, block.end)):
            yield context.text[start:end], block.kind
