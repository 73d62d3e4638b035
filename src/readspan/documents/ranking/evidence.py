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
from readspan.text.blocks import Kind
from readspan.text.stems import content_words, is_pronoun

_LEAST_LOG = -10.0
_SHORT = 2  # Passages.
_CLOSE = 40  # Characters.


def describe(
    asked: Asked, retrieved: Sequence[Retrieved], readings: Sequence[Found]
) -> tuple[list[Mention], list[dict[str, float]]]:
    """Give the spans that were found in these passages, and the evidence on each."""
    of_question = {
        "bias": 1.0,
        "log_passages": math.log(max(asked.size, 1)),
        "log_question_words": math.log1p(len(asked.words)),
        "absent_from_collection": float(asked.weights @ (asked.counts == 0)),
    }
    read = [
        (mention.in_one_run(), passage, _of_reading(found, rank, is_short=asked.size <= _SHORT))
        for passage, found in zip(retrieved, readings, strict=True)
        for rank, span in enumerate(found.spans)
        if (mention := Mention(passage.hit, span.start, span.end)).blocks
    ]
    around = [_around(mention) for mention, _, _ in read]
    asked.read(text for texts in around for text in texts)
    evidence = [
        of_question
        | of_reading
        | passage.describe(mention.start, mention.end)
        | _of_file(asked, mention)
        | _of_place(asked, texts)
        | _of_span(mention)
        | asked.fits(mention.text)
        for (mention, passage, of_reading), texts in zip(read, around, strict=True)
    ]
    return [mention for mention, _, _ in read], evidence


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


def _around(candidate: Mention) -> tuple[str, ...]:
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


def _of_file(asked: Asked, candidate: Mention) -> dict[str, float]:
    is_absent = ~asked.in_file(candidate.hit.path)
    return {
        "absent_from_file": float(asked.weights @ is_absent),
        "name_absent_from_file": float((is_absent & asked.is_name).any()),
    }


def _of_place(asked: Asked, texts: Sequence[str]) -> dict[str, float]:
    """Say how much of the question stands near a span.

    The names that begin with "rest" leave out the words that only name the span's document.
    """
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


def _of_span(candidate: Mention) -> dict[str, float]:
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
