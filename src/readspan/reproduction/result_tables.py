"""Lay out a study's results in Markdown, beside the report's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from readspan.datasets.examples import Example
from readspan.evaluation.comparison import compare, interval
from readspan.evaluation.metrics import f1, official_scores
from readspan.models.manifest import Model
from readspan.reproduction.reported import DEV, FINDINGS, MEMBERS, SYSTEMS, TEST

_VERDICTS = {"better": "holds", "worse": "reversed", "undecided": "undecided"}


@dataclass(frozen=True)
class System:
    model: Model
    dev: dict[str, str]  # Answers, by the question's id.
    test: dict[str, str]
    probes: dict[str, float]


@dataclass(frozen=True)
class StudyResults:
    quick: bool
    dev: Sequence[Example]
    test: Sequence[Example]
    rows: dict[str, System]
    # Dev answers of each method and of the best member, fitted on the other half of the articles.
    crossed: dict[str, dict[str, str]]
    best_member: str  # Its key in `crossed`.


def format_results(results: StudyResults) -> str:
    kind = (
        "These are quick runs of the report's networks, trained another way: not a reproduction."
        if results.quick
        else "These runs follow the report's recipes, but for any budget or settings given."
    )
    intervals = "Intervals are 95%, from a bootstrap over dev's paragraphs."
    parts = ["# Results", f"{kind} {intervals}"]
    for title, lay_out in (
        ("Scores", _scores),
        ("Runs", _runs),
        ("Ensembles, fitted on half of dev's articles and scored on the others", _methods),
        ("The report's findings", _findings),
        ("Model-written probes: the best span is right", _probes),
    ):
        parts += [f"## {title}", lay_out(results)]
    return "\n\n".join(parts) + "\n"


def _scores(results: StudyResults) -> str:
    header = ["system", "dev EM / F1", "F1's interval", "AvNA", "the report's dev"]
    rows = []
    for name, row in results.rows.items():
        rows.append([name, *_dev_cells(results, row.dev), _pair(DEV.get(name))])
        if results.test:
            test = official_scores(results.test, row.test)
            rows[-1] += [_pair((test["exact"], test["f1"])), _pair(TEST.get(name))]
    shares = (network.share for network in results.rows["ensemble"].model.networks)
    weights = ", ".join(f"{name} {share:.2f}" for name, share in zip(MEMBERS, shares, strict=True))
    tested = ["test EM / F1", "the report's test"] if results.test else []
    return f"{_table(header + tested, rows)}\n\nThe ensemble's weights: {weights}."


def _runs(results: StudyResults) -> str:
    rows = []
    for name in SYSTEMS:
        stages = results.rows[name].model.networks[0].training
        seen = sum(stage["steps"] * stage["run"]["batch_size"] for stage in stages)
        minutes = sum(stage["minutes"] for stage in stages)
        peak = max(stage["peak_megabytes"] or 0 for stage in stages)
        memory = f"{peak / 1000:.1f} GB" if peak else ""
        rate = f"{seen / (60 * minutes):.0f}" if minutes else ""
        hardware = "; ".join(dict.fromkeys(stage["hardware"] for stage in stages))
        rows.append([name, f"{seen:,}", f"{minutes:.0f}", rate, memory, hardware])
    return _table(["system", "examples seen", "minutes", "a second", "memory", "hardware"], rows)


def _methods(results: StudyResults) -> str:
    rows = [[name, *_dev_cells(results, answers)] for name, answers in results.crossed.items()]
    return _table(["method", "dev EM / F1", "F1's interval", "AvNA"], rows)


def _findings(results: StudyResults) -> str:
    answers = {name: row.dev for name, row in results.rows.items()} | results.crossed
    combining = "The ensemble beats its best member", "weighted", results.best_member
    rows = []
    for claim, one, other in (*FINDINGS, combining):
        found = compare(results.dev, answers[one], answers[other])["f1"]
        gap = f"{found.difference:+.2f} ({found.low:+.2f} to {found.high:+.2f})"
        rows.append([claim, f"{one} less {other}", gap, _VERDICTS[found.verdict]])
    return _table(["finding", "measured as", "F1", "here"], rows)


def _probes(results: StudyResults) -> str:
    kinds = list(results.rows["ensemble"].probes)
    rows = [[name, *(f"{r.probes[k]:.0f}%" for k in kinds)] for name, r in results.rows.items()]
    return _table(["system", *kinds], rows)


def _dev_cells(results: StudyResults, answers: dict[str, str]) -> list[str]:
    scores = official_scores(results.dev, answers)
    low, high = interval(results.dev, [f1(answers[e.id], e) for e in results.dev])
    pair = _pair((scores["exact"], scores["f1"]))
    return [pair, f"{low:.1f} to {high:.1f}", f"{scores['AvNA']:.2f}"]


def _pair(scores: tuple[float, float] | None) -> str:
    return f"{scores[0]:.2f} / {scores[1]:.2f}" if scores else ""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
