"""The list of mistakes, each with the true and the predicted span marked in its context."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element

from readspan.scoring.analysis import Judged, Mistake
from readspan.scoring.report.markup import tag

# A longer context is shown only this far around each span, in characters.
_WHOLE, _AROUND = 1_200, 300


def list_mistakes(judged: Sequence[Judged]) -> list[Element]:
    """List the most confident first. The style sheet does the filtering, so no script is needed."""
    wrong = sorted((j for j in judged if j.mistake), key=lambda j: -(j.prediction.score or 0))
    counts = Counter(each.mistake for each in wrong)
    choices = [
        tag(
            "label",
            tag("input", type="radio", name="kind", id="all", checked=""),
            f"all ({len(wrong):,})",
        ),
        *(
            tag(
                "label",
                tag("input", type="radio", name="kind", id=kind.name),
                f"{kind} ({counts[kind]:,})",
            )
            for kind in Mistake
        ),
    ]
    return [tag("fieldset", tag("legend", "Kind"), *choices), *map(_mistake, wrong)]


def filter_rules() -> str:
    return "".join(
        f"body:has(#{kind.name}:checked) article:not(.{kind.name}) {{ display: none; }}\n"
        for kind in Mistake
    )


def _mistake(judged: Judged) -> Element:
    assert judged.mistake
    example, prediction = judged.example, judged.prediction
    score = "" if prediction.score is None else f", score {prediction.score:.2f}"
    truths = dict.fromkeys(reference.text for reference in example.references)
    guess = f" (best guess: {prediction.withheld.text})" if prediction.withheld else ""
    return tag(
        "article",
        tag("small", f"{judged.mistake}{score}, F1 {judged.f1:.2f}, id {example.id}"),
        tag("h3", example.question),
        tag("p", tag("b", "Gold", class_="gold"), " ", " | ".join(truths) or "no answer"),
        tag(
            "p",
            tag("b", "Predicted", class_="predicted"),
            " ",
            prediction.text or "no answer",
            guess,
        ),
        tag("blockquote", *_excerpt(judged), dir="auto"),
        class_=judged.mistake.name,
    )


def _excerpt(judged: Judged) -> Iterator[Element | str]:
    context, predicted = judged.example.context, judged.span
    golds = judged.example.spans
    if predicted and golds:
        golds = [min(golds, key=lambda gold: abs(gold[0] - predicted[0]))]
    marks = {"gold": golds[0] if golds else None, "predicted": predicted}
    spans = [span for span in marks.values() if span]
    reach = len(context) if len(context) <= _WHOLE else _AROUND
    shown = [(max(a - reach, 0), min(b + reach, len(context))) for a, b in spans or [(0, 0)]]
    edges = sorted({0, len(context), *(edge for span in [*spans, *shown] for edge in span)})
    for start, end in pairwise(edges):
        if styles := [name for name, span in marks.items() if span and span[0] <= start < span[1]]:
            yield tag("mark", context[start:end], class_=" ".join(styles))
        else:
            yield context[start:end] if any(a <= start < b for a, b in shown) else " […] "
