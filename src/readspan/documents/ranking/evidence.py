"""What a ranker knows of each candidate, by name.

Model folders store weights under these names, so a name never changes its meaning.
"""

import math
from collections.abc import Sequence

from readspan.documents.ranking.asked import Asked
from readspan.documents.ranking.candidates import Candidate
from readspan.documents.ranking.retrieved import Retrieved
from readspan.reading.calibration import log_odds
from readspan.text.blocks import Kind
from readspan.text.stems import content_words, is_pronoun

_LEAST_LOG = -10.0
_CLOSE = 40  # Characters.


def describe(
    asked: Asked, candidates: Sequence[Candidate], retrieved: Sequence[Retrieved]
) -> list[dict[str, float]]:
    of_hits = {each.hit.place: each for each in retrieved}
    of_question = {
        "bias": 1.0,
        "log_passages": math.log(max(asked.size, 1)),
        "log_question_words": math.log1p(len(asked.words)),
        "absent_from_collection": float(asked.weights @ (asked.counts == 0)),
    }
    around = list(map(_around, candidates))
    asked.read(text for texts in around for text in texts)
    return [
        of_question
        | of_hits[candidate.hit.place].describe(candidate.start, candidate.end)
        | _of_file(asked, candidate)
        | _of_reading(candidate)
        | _of_place(asked, texts)
        | _of_span(candidate)
        | asked.fits(candidate.text)
        for candidate, texts in zip(candidates, around, strict=True)
    ]


def _of_reading(candidate: Candidate) -> dict[str, float]:
    found = candidate.found
    among_spans = found.spans[candidate.rank].log_probability - found.log_answerable
    return {
        "answerable": max(log_odds(found.log_answerable), _LEAST_LOG),
        "log_answerable": max(found.log_answerable, _LEAST_LOG),
        "log_span": max(among_spans, _LEAST_LOG),
        "is_runner_up": float(candidate.rank > 0),
    }


def _around(candidate: Candidate) -> tuple[str, ...]:
    """Give the texts that bear on a span, in the order of `_of_place`."""
    text, (first, last) = candidate.context.text, candidate.sentence
    before, after = text[first : candidate.start], text[candidate.end : last]
    return (
        candidate.text,
        f"{before[-_CLOSE:]} {after[:_CLOSE]}",
        f"{before} {after}",
        candidate.label,
        candidate.lead,
        " ".join(candidate.headings[-1:]),
        " ".join([*candidate.context.titles, *candidate.headings]),
        " ".join(candidate.context.titles),
    )


def _of_file(asked: Asked, candidate: Candidate) -> dict[str, float]:
    is_absent = ~asked.in_file(candidate.hit.path)
    return {
        "absent_from_file": float(asked.weights @ is_absent),
        "name_absent_from_file": float((is_absent & asked.is_name).any()),
    }


def _of_place(asked: Asked, texts: Sequence[str]) -> dict[str, float]:
    """A question names its document and then asks something of it: that is the rest."""
    likeness, weights = asked.likeness(texts), asked.weights
    alike, rest = likeness[:-1], weights * (likeness[-1] < 1)
    own, close, beside, label, lead, heading, _ = alike
    nearby, whole = alike[2:].max(axis=0), rest.sum() + 0.05
    return {
        "in_sentence": float(weights @ (beside == 1)),
        "in_label": float(weights @ label),
        "in_heading": float(weights @ alike[4:6].max(axis=0)),
        "nearby": float(weights @ (nearby == 1)),
        "alike_nearby": float(weights @ nearby),
        "repeats_question": min(float((own == 1).sum()) / max(len(content_words(texts[0])), 1), 1),
        **{
            f"rest_{name}": float(rest @ each / whole)
            for name, each in (
                ("in_span", own),
                ("close_by", close),
                ("in_sentence", beside),
                ("in_label", label),
                ("in_lead", lead),
                ("in_heading", heading),
                ("nearby", nearby),
            )
        },
        "rarest_missing": float((weights * (1 - alike.max(axis=0))).max(initial=0)),
    }


def _of_span(candidate: Candidate) -> dict[str, float]:
    block, cell = candidate.blocks[0], candidate.cell
    return {
        "log_words": math.log(len(candidate.text.split()) or 1),
        "is_pronoun": float(is_pronoun(candidate.text)),
        "is_value": float(cell is not None),
        "is_whole_value": float(cell is not None and len(candidate.text) >= cell.end - cell.start),
        "is_heading": float(block.is_heading),
        "is_code": float(block.kind is Kind.CODE),
        "is_list": float(len(candidate.blocks) > 1),
    }
