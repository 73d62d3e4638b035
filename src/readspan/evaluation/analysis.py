"""Where a system goes wrong: kinds of mistake, scores by group, and the worth of its scores."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from statistics import fmean

from readspan.datasets.examples import Example
from readspan.datasets.placing import Stretch, best_fit, occurrences
from readspan.evaluation.metrics import exact_match, f1, is_right
from readspan.evaluation.predictions import Prediction
from readspan.text.blocks import Block, Context, Kind
from readspan.text.comparing import content_stems
from readspan.text.layout import blocks_near
from readspan.text.tokens import sentence_edges

_QUESTION_WORD = re.compile(r"\b(how (?:many|much)|what|which|who|when|where|why|how)(?:m|se)?\b")
_BINS = 10
_context_stems = lru_cache(64)(content_stems)


class Mistake(StrEnum):
    FALSE_ANSWER = "false answer"
    MISSED_ANSWER = "missed answer"
    WRONG_EDGES = "wrong edges"
    RIGHT_SENTENCE = "wrong span in the right sentence"
    WRONG_SENTENCE = "wrong sentence"
    WRONG_PASSAGE = "wrong passage"
    WRONG_FILE = "wrong file"
    UNPLACED_LABEL = "label not in its context"


class Cause(StrEnum):
    """Why a folder's answer was not found."""

    NOT_RETRIEVED = "not retrieved"
    MISREAD = "misread"
    WITHHELD = "right guess withheld"


@dataclass(frozen=True)
class InFolder:
    """Where a folder question's label and best guess stand. Its context is the label's passage."""

    file: str | None  # The label's, where that is known.
    blocks: tuple[Block, ...] | None  # Of the label's passage.
    guess_file: str | None
    guess_passage: str | None  # Unless the guess is in the label's. Its offset then counts here.
    is_retrieved: bool  # A passage that was read has the answer.


@dataclass(frozen=True)
class Judged:
    example: Example
    prediction: Prediction
    span: Stretch | None  # The prediction's, in the context or else in the guess's own passage.
    exact: float
    f1: float
    mistake: Mistake | None
    folder: InFolder | None = None

    @property
    def cause(self) -> Cause | None:
        if not (self.folder and self.mistake and self.example.references):
            return None
        if not self.folder.is_retrieved:
            return Cause.NOT_RETRIEVED
        if not is_right((self.prediction.withheld or self.prediction).text, self.example):
            return Cause.MISREAD
        return None if self.prediction.text else Cause.WITHHELD


@dataclass(frozen=True)
class Bin:
    count: int
    score: float  # The mean.
    right: float  # The share.


def judge(example: Example, prediction: Prediction, folder: InFolder | None = None) -> Judged:
    text, span = prediction.text, _span(example, prediction)
    exact, overlap = exact_match(text, example), f1(text, example)
    context = Context(example.context, folder.blocks if folder else None)
    if exact:
        mistake = None
    elif example.references and not example.spans:
        mistake = Mistake.UNPLACED_LABEL
    elif not (text and example.references):
        mistake = Mistake.FALSE_ANSWER if text else Mistake.MISSED_ANSWER
    elif folder and folder.guess_passage is not None:
        is_same_file = folder.file == folder.guess_file
        mistake = Mistake.WRONG_PASSAGE if is_same_file else Mistake.WRONG_FILE
    elif not span:
        mistake = Mistake.WRONG_EDGES if overlap else Mistake.WRONG_SENTENCE
    elif any(_meet(span, gold) for gold in example.spans):
        mistake = Mistake.WRONG_EDGES
    elif any(_meet(span, _sentence(context, *gold)) for gold in example.spans):
        mistake = Mistake.RIGHT_SENTENCE
    else:
        mistake = Mistake.WRONG_SENTENCE
    return Judged(example, prediction, span, exact, overlap, mistake, folder)


def breakdowns(judged: Sequence[Judged]) -> dict[str, dict[str, list[Judged]]]:
    """Group the results in several ways, each in its natural order."""
    tables = defaultdict[str, dict[tuple[int, str], list[Judged]]](dict)
    for each in judged:
        for title, group in _groups_of(each):
            tables[title].setdefault(group, []).append(each)
    return {
        title: {name: groups[order, name] for order, name in sorted(groups)}
        for title, groups in tables.items()
    }


def _groups_of(judged: Judged) -> Iterator[tuple[str, tuple[int, str]]]:
    """Give each breakdown's title, with the rank and the name of this question's group in it."""
    example = judged.example
    word = _QUESTION_WORD.search(example.question.lower())
    asks = (0, re.sub("many|much", "many, how much", word[1])) if word else (1, "other")
    yield "Question word", asks
    lengths = (_band(len(r.text.split()), (1, 2, 4, 8, 16)) for r in example.references)
    yield "Answer length, in words", next(lengths, (-1, "no answer"))
    if judged.folder:  # The reader was given a whole folder, so no one passage is the context.
        return
    words, asked = len(example.context.split()), content_stems(example.question)
    yield "Context length, in words", _band(words, (50, 100, 150, 200, 500, 2000))
    share = len(asked & _context_stems(example.context)) / len(asked) if asked else 0
    yield "Question's words in the context", _band(round(100 * share), (25, 50, 75, 99, 100), "%")


def scored_replies(judged: Sequence[Judged], *, spans: bool) -> list[tuple[float, bool]]:
    """Give the score and the truth of each span given, or of each "no answer"."""
    return [
        (each.prediction.score, is_right(each.prediction.text, each.example))
        for each in judged
        if each.prediction.score is not None and bool(each.prediction.text) == spans
    ]


def scored_guesses(judged: Sequence[Judged]) -> list[tuple[float, bool]]:
    """Give the score and the truth of each question's best span, even if it was withheld."""
    guesses = ((each.prediction.withheld or each.prediction, each.example) for each in judged)
    return [(g.score, is_right(g.text, e)) for g, e in guesses if g.text and g.score is not None]


def reliability(replies: Sequence[tuple[float, bool]], count: int = _BINS) -> list[Bin]:
    """Sort replies into bins of equal width, and give those that are not empty."""
    bins = defaultdict(list)
    for reply in replies:
        bins[min(int(reply[0] * count), count - 1)].append(reply)
    return [Bin(len(bins[n]), *map(fmean, zip(*bins[n], strict=True))) for n in sorted(bins)]


def calibration_error(replies: Sequence[tuple[float, bool]], bins: int = _BINS) -> float:
    """Give the mean gap between a score and how often such replies are right."""
    return sum(b.count * abs(b.score - b.right) for b in reliability(replies, bins)) / len(replies)


def coverage(replies: Sequence[tuple[float, bool]]) -> list[tuple[float, float]]:
    """As the minimum score falls, give the share of replies kept and the share of those right."""
    ranked, right, points = sorted(replies, key=lambda reply: -reply[0]), 0, []
    for count, (score, is_true) in enumerate(ranked, 1):
        right += is_true
        if count == len(ranked) or ranked[count][0] < score:
            points.append((count / len(ranked), right / count))
    return points


def kept_at(replies: Sequence[tuple[float, bool]], min_score: float) -> tuple[int, int]:
    """Count the replies that score at least this, and those of them that are right."""
    kept = [is_true for score, is_true in replies if score >= min_score]
    return len(kept), sum(kept)


def _span(example: Example, prediction: Prediction) -> Stretch | None:
    """Place a prediction. One without an offset takes the occurrence nearest to the label."""
    if prediction.start is not None:
        return prediction.start, prediction.start + len(prediction.text)
    spans = occurrences(prediction.text.strip(), example.context)
    if spans and example.spans:
        return min(spans, key=lambda s: min(max(s[0] - b, a - s[1]) for a, b in example.spans))
    return best_fit(spans, example.question, example.context) if spans else None


def _sentence(context: Context, start: int, end: int) -> Stretch:
    """Give the row that a span is in, or its sentence as far as its paragraph or item goes."""
    first, last = sentence_edges(context.text, start, end)
    blocks = [b for b in blocks_near(context, start, end) if _meet((b.start, b.end), (start, end))]
    if not blocks:
        return first, last
    if blocks[0].kind is Kind.ROW:
        return blocks[0].start, blocks[-1].end
    return max(first, blocks[0].start), min(last, blocks[-1].end)


def _meet(one: Stretch, other: Stretch) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _band(value: int, tops: Sequence[int], unit: str = "") -> tuple[int, str]:
    index = bisect_left(tops, value)
    if index == len(tops):
        return index, f"over {tops[-1]:,}{unit}"
    top, bottom = tops[index], tops[index - 1] + 1 if index else 1
    if bottom == top:
        return index, f"{top:,}{unit}"
    return index, f"{bottom:,} to {top:,}{unit}" if index else f"up to {top:,}{unit}"
