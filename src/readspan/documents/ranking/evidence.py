"""What a ranker knows of each candidate, by name.

Model folders store weights under these names, so a name never changes its meaning.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from readspan.documents.index.store import Hit, Index
from readspan.documents.ranking.candidates import Candidate
from readspan.documents.ranking.expectations import expected_answer
from readspan.models.opening import bundled_lexicon
from readspan.reading.calibration import log_odds
from readspan.text.blocks import Kind
from readspan.text.stems import content_words, stems_of

# Cosines between word vectors count for nothing up to this.
_UNRELATED = 0.35
_LEAST_LOG = -10.0


class _Asked:
    """A question's words, each weighed by how rare it is in English and in the collection."""

    def __init__(self, question: str, index: Index, size: int) -> None:
        table = bundled_lexicon().table
        self.words = content_words(question)
        self._stems = stems_of(self.words)
        self.counts = np.array([index.count(word) for word in self.words])
        rows = np.array([table.row_of(word, word) for word in self.words], np.int32)
        in_english = np.clip((np.log(np.where(rows, rows, 1e6)) - 4) / 6, 0.05, 1)
        weights = in_english * (1 + np.log((size + 1) / (np.maximum(self.counts, 1) + 0.5)))
        self.weights = weights / (weights.sum() or 1)
        capitalised = set(re.findall(r"(?<=\s)[^\W\d_]+", question)) - set(self.words)
        names = {word.lower() for word in capitalised if not question.istitle()}
        self.is_name = np.array([word in names for word in self.words], bool) | (in_english > 0.99)
        self.is_number = np.array([word[0].isdigit() for word in self.words], bool)
        self._vectors = _unit_vectors(self.words)
        self.found, self.alike = cache(self._found), cache(self._alike)

    def share(self, *texts: str) -> float:
        return float(self.weights @ self.in_any(texts))

    def soft_share(self, *texts: str) -> float:
        return float(self.weights @ np.max([self.alike(text) for text in texts], axis=0))

    def in_any(self, texts: Iterable[str]) -> np.ndarray:
        return np.array(np.any([self.found(text) for text in texts], axis=0))

    def _found(self, text: str) -> np.ndarray:
        stems = set(stems_of(content_words(text)))
        return np.array([stem in stems for stem in self._stems], bool)

    def _alike(self, text: str) -> np.ndarray:
        cosines = (self._vectors @ _unit_vectors(content_words(text)).T).max(axis=1, initial=0)
        return np.array(np.maximum((cosines - _UNRELATED) / (1 - _UNRELATED), self.found(text)))


def describe(
    question: str,
    candidates: Sequence[Candidate],
    index: Index,
    size: int,
    hits: Sequence[Hit] = (),
) -> list[dict[str, float]]:
    """`size` counts the index's passages. `hits` are all that were retrieved, if more than read."""
    asked, fits = _Asked(question, index, size), expected_answer(question)
    hits = hits or list({id(candidate.hit): candidate.hit for candidate in candidates}.values())
    of_hits = dict(zip(map(id, hits), _of_passages(asked, hits, index), strict=True))
    of_question = {
        "bias": 1.0,
        "log_passages": math.log(max(size, 1)),
        "log_question_words": math.log1p(len(asked.words)),
        "absent_from_collection": float(asked.weights @ (asked.counts == 0)),
    }
    return [
        of_question | of_hits[id(c.hit)] | _of_reading(c) | _of_place(asked, c) | fits(c.text)
        for c in candidates
    ]


def _of_passages(asked: _Asked, hits: Sequence[Hit], index: Index) -> Iterable[dict[str, float]]:
    # BM25's values collapse on a tiny index, so they count only as a rank and as ratios.
    strongest = max((hit.strength for hit in hits), default=0.0) or 1.0
    in_files = {
        path: np.array(index.file_has(path, asked.words), bool) for path in {h.path for h in hits}
    }
    votes: Counter[str] = Counter()
    for hit in hits:
        votes.update({hit.path: (hit.strength / strongest) ** 3})
    named = max((asked.share(" ".join(hit.passage.context.titles)) for hit in hits), default=0.0)
    for hit in hits:
        context, absent = hit.passage.context, ~in_files[hit.path]
        titles, headings = " ".join(context.titles), " ".join(context.headings)
        unseen = ~asked.in_any([titles, headings, context.text])
        yield {
            "log_rank": math.log(1 + sum(other.strength > hit.strength for other in hits)),
            "strength": hit.strength / strongest,
            "file_strength": votes[hit.path] / (votes.total() or 1),
            "in_titles": asked.share(titles),
            "other_title_fits": named - asked.share(titles),
            "in_passage": float(asked.weights @ ~unseen),
            "absent_from_file": float(asked.weights @ absent),
            "name_absent_from_file": float((absent & asked.is_name).any()),
            "name_absent_from_passage": float((unseen & asked.is_name).any()),
            "number_absent_from_passage": float((unseen & asked.is_number).any()),
        }


def _of_reading(candidate: Candidate) -> dict[str, float]:
    found = candidate.found
    among_spans = found.spans[candidate.rank].log_probability - found.log_answerable
    return {
        "answerable": max(log_odds(found.log_answerable), _LEAST_LOG),
        "log_answerable": max(found.log_answerable, _LEAST_LOG),
        "log_span": max(among_spans, _LEAST_LOG),
        "is_runner_up": float(candidate.rank > 0),
    }


def _of_place(asked: _Asked, candidate: Candidate) -> dict[str, float]:
    context, block, cell = candidate.context, candidate.blocks[0], candidate.cell
    first, last = candidate.sentence
    beside = f"{context.text[first : candidate.start]} {context.text[candidate.end : last]}"
    near = beside, candidate.label, candidate.lead, " ".join(candidate.headings[-1:])
    above = " ".join(context.titles), " ".join(candidate.headings)
    own = stems_of(content_words(candidate.text))
    repeated = set(own) & set(stems_of(asked.words))
    return {
        "in_sentence": asked.share(beside),
        "in_label": asked.soft_share(candidate.label),
        "in_heading": asked.soft_share(*near[2:]),
        "nearby": asked.share(*near, *above),
        "alike_nearby": asked.soft_share(*near, *above),
        "repeats_question": len(repeated) / max(len(set(own)), 1),
        "log_words": math.log(len(candidate.text.split()) or 1),
        "is_value": float(cell is not None),
        "is_heading": float(block.is_heading),
        "is_code": float(block.kind is Kind.CODE),
        "is_list": float(len(candidate.blocks) > 1),
    }


def _unit_vectors(words: Sequence[str]) -> np.ndarray:
    table = bundled_lexicon().table
    vectors = table.lookup(np.array([table.row_of(word, word) for word in words], np.int32))
    return np.array(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6))
