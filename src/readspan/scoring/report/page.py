"""Put the report together."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from xml.etree.ElementTree import Element, tostring

from readspan.datasets.examples import Example
from readspan.scoring import analysis
from readspan.scoring.analysis import Judged
from readspan.scoring.predictions import Prediction
from readspan.scoring.report.charts import Line, chart
from readspan.scoring.report.markup import table, tag
from readspan.scoring.report.mistakes import filter_rules, list_mistakes

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def render_report(
    title: str,
    examples: Sequence[Example],
    predictions: Mapping[str, Prediction],
    remarks: Sequence[str] = (),
) -> bytes:
    judged = [analysis.judge(example, predictions[example.id]) for example in examples]
    kinds = {
        "all": judged,
        "answerable": [each for each in judged if each.example.references],
        "unanswerable": [each for each in judged if not each.example.references],
    }
    groups = (_scores(name, group) for name, group in analysis.breakdowns(judged).items())
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", title),
        tag("style", Path(__file__).with_name("report.css").read_text("utf-8"), filter_rules()),
    )
    body = tag(
        "body",
        tag("h1", title),
        *(tag("p", remark) for remark in remarks),
        tag("section", _scores("Questions", kinds), _confusion(judged)),
        tag("h2", "Scores by group"),
        tag("section", *groups),
        tag("h2", "Can the scores be trusted?"),
        *_trust(judged),
        tag("h2", "Mistakes"),
        *list_mistakes(judged),
    )
    page = tostring(tag("html", head, body, lang="en"), "unicode", method="html")
    return f"<!doctype html>\n{page}\n".encode(errors="replace")


def _scores(title: str, groups: Mapping[str, Sequence[Judged]]) -> Element:
    rows = (
        [
            name,
            f"{len(group):,}",
            f"{100 * fmean(each.exact for each in group):.1f}",
            f"{100 * fmean(each.f1 for each in group):.1f}",
        ]
        for name, group in groups.items()
        if group
    )
    return table([title, "count", "EM", "F1"], rows)


def _confusion(judged: Sequence[Judged]) -> Element:
    counts = Counter((bool(j.example.references), bool(j.prediction.text)) for j in judged)
    rows = (
        [name, f"{counts[truth, True]:,}", f"{counts[truth, False]:,}"]
        for name, truth in (("has an answer", True), ("has none", False))
    )
    return table(["Answering or not", "answered", "said no answer"], rows)


def _trust(judged: Sequence[Judged]) -> Iterator[Element]:
    spans, nones = (analysis.scored_replies(judged, spans=kind) for kind in (True, False))
    if not spans and not nones:
        yield tag("p", "A predictions file has no scores. Evaluate a model to see these charts.")
        return
    yield tag(
        "p",
        "A span is right when its F1 is at least 0.5. A score that can be trusted lies on the "
        "diagonal, and its error is the mean distance from there.",
    )
    reliability = [
        Line(
            f"{name}, error {analysis.calibration_error(replies):.3f}" if replies else name,
            [(each.score, each.right) for each in analysis.reliability(replies)],
        )
        for name, replies in (("spans", spans), ("no answer", nones))
    ]
    coverage = [
        Line(
            "best spans, as --min-score falls", analysis.coverage(analysis.scored_guesses(judged))
        ),
        Line("all replies", analysis.coverage(spans + nones)),
    ]
    yield tag(
        "section",
        chart("Reliability", "score", "right", reliability, diagonal=True),
        chart("Accuracy against coverage", "questions kept", "right", coverage, diagonal=False),
    )
