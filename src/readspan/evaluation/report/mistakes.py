"""The list of mistakes, each with the true and the predicted span marked in its context."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element

from readspan.datasets.placing import Stretch
from readspan.evaluation.analysis import Cause, Judged, Mistake
from readspan.evaluation.predictions import Prediction
from readspan.evaluation.report.markup import tag

# A longer context is shown only this far around each span, in characters.
_WHOLE, _AROUND = 1_200, 300


def list_mistakes(judged: Sequence[Judged]) -> Iterator[Element]:
    """List the most confident first.

    Each filter is a link to an empty element above the list. The browser scrolls there, and the
    style sheet hides the mistakes without that class, so no script is needed.
    """
    wrong = sorted((j for j in judged if j.mistake), key=lambda j: -(j.prediction.score or 0))
    kinds = {kind.name: str(kind) for kind in (*Cause, *Mistake)}
    names = sorted({file for each in wrong for file in _files(each)})
    files = {name: f"file-{number}" for number, name in enumerate(names)}
    classes = [
        ["all", *(k.name for k in (j.cause, j.mistake) if k), *(files[f] for f in _files(j))]
        for j in wrong
    ]
    counts = Counter(name for each in classes for name in each)

    def links(labels: Iterable[tuple[str, str]]) -> Iterator[Element]:
        shown = ((name, label) for name, label in labels if counts[name])
        return (tag("a", f"{label} ({counts[name]:,})", href=f"#{name}") for name, label in shown)

    if any(each.prediction.score is not None for each in wrong):
        yield tag("p", "Every reply that is not an exact match, by its score, the highest first.")
    yield tag("style", *map(_filter_rule, counts))
    if files:
        by_file = tag("div", *links((name, file) for file, name in files.items()), class_="links")
        yield tag("details", tag("summary", "Show one file's mistakes"), by_file)
    yield from (tag("div", id=name) for name in counts)
    yield tag("nav", *links({"all": "all", **kinds}.items()), aria_label="Kind", class_="links")
    yield tag("main", *map(_mistake, wrong, classes))


def _filter_rule(name: str) -> str:
    return (
        f"#{name}:target ~ main article:not(.{name}) {{ display: none; }}\n"
        f"body:has(#{name}:target) [href='#{name}'] {{ border-color: currentColor; }}\n"
    )


def _files(judged: Judged) -> list[str]:
    folder = judged.folder
    return sorted(filter(None, {folder.file, folder.guess_file})) if folder else []


def _mistake(judged: Judged, classes: Sequence[str]) -> Element:
    example, prediction, folder = judged.example, judged.prediction, judged.folder
    file, guess_file = (folder.file, folder.guess_file) if folder else (None, None)
    truths = " | ".join(dict.fromkeys(reference.text for reference in example.references))
    lines = [_line("Gold", "gold", truths or "no answer", file)]
    if guess := prediction.withheld:
        lines.append(_line("Predicted", "", _scored(prediction), None))
        lines.append(_line("Best guess", "guess", _scored(guess), guess_file))
    else:
        lines.append(_line("Predicted", "predicted", _scored(prediction), guess_file))
    about = [judged.cause, judged.mistake, f"F1 {100 * judged.f1:.0f}", f"id {example.id}"]
    return tag(
        "article",
        tag("small", ", ".join(filter(None, [*about, example.article if folder else ""]))),
        tag("h3", example.question),
        *lines,
        *_quotations(judged),
        class_=" ".join(classes),
    )


def _line(name: str, style: str, text: str, file: str | None) -> Element:
    place = tag("cite", f" in {file}") if file else ""
    return tag("p", tag("b", name, class_=style), " ", text, place)


def _scored(prediction: Prediction) -> str:
    score = "" if prediction.score is None else f" (score {prediction.score:.2f})"
    return (prediction.text or "no answer") + score


def _quotations(judged: Judged) -> Iterator[Element]:
    """Quote the context and, where a folder's guess came from another passage, that one too."""
    predicted, style = judged.span, "predicted"
    if (guess := judged.prediction.withheld) and guess.start is not None:
        predicted, style = (guess.start, guess.start + len(guess.text)), "guess"
    golds = judged.example.spans
    gold = min(golds, key=lambda g: abs(g[0] - predicted[0]) if predicted else 0, default=None)
    quoted = [(judged.example.context, {"gold": gold, style: predicted})]
    if judged.folder and (elsewhere := judged.folder.guess_passage) is not None:
        quoted = [(judged.example.context, {"gold": gold}), (elsewhere, {style: predicted})]
    for text, marks in quoted:
        if text:
            yield tag("blockquote", *_excerpt(text, marks), dir="auto")


def _excerpt(context: str, marks: Mapping[str, Stretch | None]) -> Iterator[Element | str]:
    spans = [span for span in marks.values() if span]
    reach = len(context) if len(context) <= _WHOLE else _AROUND
    shown = [(max(a - reach, 0), min(b + reach, len(context))) for a, b in spans or [(0, 0)]]
    edges = sorted({0, len(context), *(edge for span in [*spans, *shown] for edge in span)})
    for start, end in pairwise(edges):
        if styles := [name for name, span in marks.items() if span and span[0] <= start < span[1]]:
            yield tag("mark", context[start:end], class_=" ".join(styles))
        else:
            yield context[start:end] if any(a <= start < b for a, b in shown) else " […] "
