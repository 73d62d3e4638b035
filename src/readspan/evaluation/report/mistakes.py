"""The list of mistakes, each with the true and the predicted span marked in its context."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element

from readspan.evaluation.analysis import Judged, Mistake
from readspan.evaluation.predictions import Prediction
from readspan.evaluation.report.markup import tag

# A longer context is shown only this far around each span, in characters.
_WHOLE, _AROUND = 1_200, 300


def list_mistakes(judged: Sequence[Judged]) -> list[Element]:
    """List the most confident first.

    Each kind is a link to an empty element above the list. The browser scrolls there, and the
    style sheet hides the other kinds, so no script is needed.
    """
    wrong = sorted((j for j in judged if j.mistake), key=lambda j: -(j.prediction.score or 0))
    counts = Counter(each.mistake for each in wrong)
    kinds = {"all": f"all ({len(wrong):,})"}
    kinds |= {kind.name: f"{kind} ({counts[kind]:,})" for kind in Mistake if counts[kind]}
    links = (tag("a", text, href=f"#{name}") for name, text in kinds.items())
    tops = [tag("div", id=name) for name in kinds]
    return [*tops, tag("nav", *links, aria_label="Kind"), tag("main", *map(_mistake, wrong))]


def filter_rules() -> str:
    return "".join(
        f"#{kind.name}:target ~ main article:not(.{kind.name}) {{ display: none; }}\n"
        f"#{kind.name}:target ~ nav [href='#{kind.name}'] {{ border-color: currentColor; }}\n"
        for kind in Mistake
    )


def _mistake(judged: Judged) -> Element:
    assert judged.mistake
    example, prediction, guess = judged.example, judged.prediction, judged.prediction.withheld
    truths = " | ".join(dict.fromkeys(reference.text for reference in example.references))
    lines = [("Gold", "gold", truths or "no answer")]
    if guess:
        lines += [("Predicted", "", "no answer"), ("Best guess", "guess", _scored(guess))]
    else:
        lines += [("Predicted", "predicted", _scored(prediction))]
    return tag(
        "article",
        tag("small", f"{judged.mistake}, F1 {100 * judged.f1:.0f}, id {example.id}"),
        tag("h3", example.question),
        *(tag("p", tag("b", name, class_=style), " ", text) for name, style, text in lines),
        tag("blockquote", *_excerpt(judged), dir="auto"),
        class_=judged.mistake.name,
    )


def _scored(prediction: Prediction) -> str:
    score = "" if prediction.score is None else f" (score {prediction.score:.2f})"
    return (prediction.text or "no answer") + score


def _excerpt(judged: Judged) -> Iterator[Element | str]:
    context, predicted, style = judged.example.context, judged.span, "predicted"
    if (guess := judged.prediction.withheld) and guess.start is not None:
        predicted, style = (guess.start, guess.start + len(guess.text)), "guess"
    golds = judged.example.spans
    if predicted and golds:
        golds = [min(golds, key=lambda gold: abs(gold[0] - predicted[0]))]
    marks = {"gold": golds[0] if golds else None, style: predicted}
    spans = [span for span in marks.values() if span]
    reach = len(context) if len(context) <= _WHOLE else _AROUND
    shown = [(max(a - reach, 0), min(b + reach, len(context))) for a, b in spans or [(0, 0)]]
    edges = sorted({0, len(context), *(edge for span in [*spans, *shown] for edge in span)})
    for start, end in pairwise(edges):
        if styles := [name for name, span in marks.items() if span and span[0] <= start < span[1]]:
            yield tag("mark", context[start:end], class_=" ".join(styles))
        else:
            yield context[start:end] if any(a <= start < b for a, b in shown) else " […] "
