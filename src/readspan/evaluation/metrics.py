"""Exact match and F1 as SQuAD 2.0 defines them, and the accuracy of answering or abstaining."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean

from readspan.datasets.examples import Example
from readspan.errors import ReadspanError
from readspan.text.comparing import RIGHT_F1, compared_words, words_f1


def exact_match(prediction: str, example: Example) -> float:
    return float(any(said == truth for said, truth in _word_pairs(prediction, example)))


def f1(prediction: str, example: Example) -> float:
    """Token F1 with the closest reference; "" is the prediction of no answer."""
    return max(words_f1(*pair) for pair in _word_pairs(prediction, example))


def is_right(prediction: str, example: Example) -> bool:
    """Whether a reply overlaps the label enough. A score is the probability of this."""
    return bool(prediction) == bool(example.references) and f1(prediction, example) >= RIGHT_F1


def check_complete(examples: Sequence[Example], predictions: Mapping[str, str]) -> None:
    missing = [example for example in examples if example.id not in predictions]
    if missing:
        raise ReadspanError(
            f"{len(missing):,} of {len(examples):,} questions have no prediction. "
            f"The first is {missing[0].id}."
        )


def official_scores(
    examples: Sequence[Example], predictions: Mapping[str, str]
) -> dict[str, float]:
    """Give the official script's keys and AvNA, in percent. Every question needs a prediction."""
    check_complete(examples, predictions)
    rows = [
        (bool(e.references), exact_match(predictions[e.id], e), f1(predictions[e.id], e))
        for e in examples
    ]
    scores: dict[str, float] = {}
    for prefix, kinds in (("", (True, False)), ("HasAns_", (True,)), ("NoAns_", (False,))):
        if group := [row for row in rows if row[0] in kinds]:
            scores[f"{prefix}exact"] = 100 * fmean(row[1] for row in group)
            scores[f"{prefix}f1"] = 100 * fmean(row[2] for row in group)
            scores[f"{prefix}total"] = len(group)
    scores["AvNA"] = 100 * fmean(bool(predictions[e.id]) == bool(e.references) for e in examples)
    return scores


def format_scores(scores: Mapping[str, float]) -> str:
    """Lay out `official_scores` as a table."""
    lines = [f"{'':12}  questions      EM      F1"]
    for name, prefix in (("all", ""), ("answerable", "HasAns_"), ("unanswerable", "NoAns_")):
        if f"{prefix}total" in scores:
            total, exact, overlap = (scores[prefix + key] for key in ("total", "exact", "f1"))
            lines.append(f"{name:12}  {total:9,}  {exact:6.2f}  {overlap:6.2f}")
    return "\n".join([*lines, f"AvNA {scores['AvNA']:.2f}"])


def _word_pairs(prediction: str, example: Example) -> list[tuple[list[str], list[str]]]:
    """Give the words to compare, for each reference.

    The official script drops articles and punctuation, and so takes the grade "A" for no answer.
    Where it would leave nothing of such an answer, the words are compared as they stand.
    """
    said, pairs = compared_words(prediction), []
    for reference in example.references:
        if truth := compared_words(reference.text):
            pairs.append((said, truth))
        elif truth := _as_written(reference.text):
            pairs.append((_as_written(prediction), truth))
    # Where there is no answer, a reply of "the" or "." counts as none, as in the official script.
    return pairs or [(said or re.findall(r"\bA\b", prediction), [])]


def _as_written(text: str) -> list[str]:
    return text.lower().strip(" .,;:()\"'").split()
