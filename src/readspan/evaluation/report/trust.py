"""Whether scores mean what they say, and which minimum score to choose."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from readspan.evaluation import analysis
from readspan.evaluation.analysis import Judged
from readspan.evaluation.report.charts import Series, chart
from readspan.evaluation.report.markup import table, tag

# With fewer replies than this, a curve or a calibration error is mostly chance.
FEW = 100
_GOALS = 0.7, 0.8, 0.85, 0.9, 0.95

_Replies = Sequence[tuple[float, bool]]


def describe_trust(judged: Sequence[Judged]) -> Iterator[Element]:
    spans, nones = (analysis.scored_replies(judged, spans=kind) for kind in (True, False))
    if not spans and not nones:
        yield tag("p", "A predictions file has no scores. Evaluate a model to see this part.")
        return
    guesses, total = analysis.scored_guesses(judged), len(judged)
    yield tag(
        "p",
        "With --min-score, the reader answers when its best span scores at least that much. "
        "A higher one gives fewer answers, and more of them should be right.",
    )
    steps = [[f"{step / 10:.1f}", *_kept(guesses, step / 10, total)] for step in range(10)]
    tables = [table(["--min-score", "answered", "right"], steps)]
    if total < FEW:
        yield tag("section", *tables)
        yield tag("p", f"Charts need {FEW} questions.")
        return
    goals = (_reaching(goal, guesses, total) for goal in _GOALS)
    yield tag("section", *tables, table(["To be right for", "--min-score", "answered"], goals))
    yield tag(
        "p",
        "A score that can be trusted lies on the diagonal, and its error is the mean distance "
        "from there.",
    )
    reliability = [_reliability("spans", spans), _reliability("no answer", nones)]
    coverage = [
        Series("best spans, as --min-score falls", analysis.coverage(guesses)),
        Series("all replies", analysis.coverage(spans + nones)),
    ]
    yield tag(
        "section",
        chart("Reliability", "score", "right", reliability, diagonal=True),
        chart("Accuracy against coverage", "questions kept", "right", coverage, diagonal=False),
    )


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part:,} of {whole:,})" if whole else "–"


def _kept(guesses: _Replies, min_score: float, total: int) -> list[str]:
    kept, right = analysis.kept_at(guesses, min_score)
    return [_share(kept, total), _share(right, kept)]


def _reaching(goal: float, guesses: _Replies, total: int) -> list[str]:
    """Give the lowest minimum score at which this share of ten answers or more is right."""
    for step in range(100):
        kept, right = analysis.kept_at(guesses, step / 100)
        if kept >= 10 and right >= goal * kept:
            return [f"{goal:.0%}", f"{step / 100:.2f}", _share(kept, total)]
    return [f"{goal:.0%}", "none does", "–"]


def _reliability(name: str, replies: _Replies) -> Series:
    """Give a reliability curve. Bins of under five replies are left out as noise."""
    error = f"error {analysis.calibration_error(replies):.3f}" if len(replies) >= FEW else "few"
    points = [(each.score, each.right) for each in analysis.reliability(replies) if each.count >= 5]
    return Series(f"{name} ({len(replies):,}), {error}", points)
