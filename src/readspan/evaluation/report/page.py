"""Put the report together."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any
from xml.etree.ElementTree import Element, tostring

from readspan.evaluation import analysis
from readspan.evaluation.analysis import Judged
from readspan.evaluation.folders import SHARES, format_share
from readspan.evaluation.report.markup import counted, table, tag
from readspan.evaluation.report.mistakes import list_mistakes
from readspan.evaluation.report.trust import FEW, describe_trust

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_TERMS = {
    "EM": "Exact match: the share of replies that equal a label, but for case, punctuation and "
    "articles.",
    "F1": "How far a reply's words overlap with the label's: 100 for the same, 0 for none. "
    "Where there is no answer, it is 100 for saying so and otherwise 0.",
    "F1, answerable": "The same, over only the questions that have an answer.",
    "right": "A span with an F1 of at least 50, or no answer where there is none.",
    "score": "The reader's own probability that its reply is right.",
    "best guess": "The best span, where the reader said no answer.",
    "gold": "The label: the true answer.",
    "false answer": "An answer to a question that has none.",
    "missed answer": "No answer to a question that has one.",
    "wrong edges": "A span that overlaps the label, but starts or ends elsewhere.",
}
_FOLDER_TERMS = {
    "best guess, found": "The share of answerable questions whose best span is right, and of "
    "those for which it is also given.",
    "precision": "The share of given answers that are right.",
    "unanswerable answered": "The share of questions without an answer that got one.",
    "not retrieved": "The answer is in no passage that the search handed to the reader.",
    "misread": "The reader had the answer's passage, and another span came first.",
    "right guess withheld": "The best span is right, but the reply was no answer.",
}
# A folder's shares in two tables, since one would be too wide for a phone.
_FOLDER_TABLES = ("best_guess", "found", "lost_by_retrieval"), ("precision", "strays")


def render_report(
    title: str,
    judged: Sequence[Judged],
    remarks: Sequence[str] = (),
    folder_scores: Mapping[str, Any] | None = None,
) -> bytes:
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
        tag("style", Path(__file__).with_name("report.css").read_text("utf-8")),
    )
    body = tag(
        "body",
        tag("h1", title),
        *(tag("p", remark) for remark in remarks),
        *_cautions(judged),
        _terms(_TERMS | (_FOLDER_TERMS if folder_scores else {})),
        *(_folder_figures(folder_scores) if folder_scores else ()),
        tag("section", _scores("Questions", kinds), _confusion(judged)),
        tag("h2", "Scores by group"),
        tag("section", *groups),
        tag("h2", "Can the scores be trusted?"),
        *describe_trust(judged),
        tag("h2", "Mistakes"),
        *list_mistakes(judged),
    )
    page = tostring(tag("html", head, body, lang="en"), "unicode", method="html")
    return f"<!doctype html>\n{page}\n".encode(errors="replace")


def _cautions(judged: Sequence[Judged]) -> Iterator[Element]:
    if len(judged) < FEW:
        yield tag(
            "p",
            f"Caution: with {counted(len(judged), 'question')}, these figures are rough. "
            f"One question moves a share by {100 / len(judged):.0f} points. Label at least {FEW} "
            "before you choose a minimum score.",
            class_="caution",
        )
    if unplaced := sum(bool(j.example.references and not j.example.spans) for j in judged):
        yield tag(
            "p",
            f"For {counted(unplaced, 'question')}, the label is not in its context, so no reader "
            "can match it exactly. readspan data check names them.",
            class_="caution",
        )


def _terms(meanings: Mapping[str, str]) -> Element:
    terms = (
        part for term, meaning in meanings.items() for part in (tag("dt", term), tag("dd", meaning))
    )
    return tag("details", tag("summary", "What the terms mean"), tag("dl", *terms))


def _folder_figures(scores: Mapping[str, Any]) -> Iterator[Element]:
    """Give the figures that `evaluate` prints."""
    kinds = [("all", scores), *scores["kinds"].items()]

    def shares(keys: Sequence[str]) -> Element:
        rows = (
            [kind, f"{each['total']:,}", *(format_share(each[key]) or "–" for key in keys)]
            for kind, each in kinds
        )
        return table(["Kind", "count", *(SHARES[key] for key in keys)], rows)

    yield tag("section", *map(shares, _FOLDER_TABLES))
    yield tag("p", f"Calibration error of the best guesses: {scores['calibration_error']:.3f}")
    yield tag("h2", "Word by word")


def _scores(title: str, groups: Mapping[str, Sequence[Judged]]) -> Element:
    def mean(values: Sequence[float]) -> str:
        return f"{100 * fmean(values):.1f}" if values else "–"

    rows = (
        [
            name,
            f"{len(group):,}",
            mean([each.exact for each in group]),
            mean([each.f1 for each in group]),
            mean([each.f1 for each in group if each.example.references]),
        ]
        for name, group in groups.items()
        if group
    )
    return table([title, "count", "EM", "F1", "F1, answerable"], rows)


def _confusion(judged: Sequence[Judged]) -> Element:
    counts = Counter((bool(j.example.references), bool(j.prediction.text)) for j in judged)
    rows = (
        [name, f"{counts[truth, True]:,}", f"{counts[truth, False]:,}"]
        for name, truth in (("has an answer", True), ("has none", False))
    )
    return table(["Answering or not", "answered", "said no answer"], rows)
