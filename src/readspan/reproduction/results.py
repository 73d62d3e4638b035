"""From the six finished runs to the ensembles, the tables and the plots."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from readspan.datasets.examples import Example, split_articles
from readspan.errors import ReadspanError
from readspan.evaluation.contexts import answer_examples, reader_of
from readspan.evaluation.metrics import official_scores
from readspan.files import write_atomically
from readspan.fitting.calibrating import calibrated
from readspan.fitting.combining import EnsembleBuilder, Method
from readspan.models.manifest import MANIFEST, Model
from readspan.models.opening import Opener
from readspan.reproduction.curves import plot_curves
from readspan.reproduction.probes import probe_scores
from readspan.reproduction.reported import AS_REPORTED, MEMBERS, SYSTEMS, WEIGHTS
from readspan.reproduction.result_tables import StudyResults, System, format_results

RESULTS, CURVES = "results.md", "curves.png"
ENSEMBLES = {
    Method.weighted: "ensemble",
    Method.mean: "ensemble-mean",
    Method.vote: "ensemble-vote",
}


def write_results(
    runs: Path,
    out: Path,
    dev: list[Example],
    test: list[Example],
    notify: Callable[[str], None],
    *,
    quick: bool,
) -> str:
    """Give the tables of the models in `runs`, and write them, the plots and the ensembles."""
    models = {name: Model.open(runs / name) for name in SYSTEMS}
    plot_curves(models, out / CURVES)
    builder = EnsembleBuilder([models[name] for name in MEMBERS])
    opener, crossed = builder.opener, {}
    for method, name in ENSEMBLES.items():
        notify(f"Building {name}.")
        models[name] = _ensemble(builder, method, dev, out / name)
        crossed[method.value] = _crossed(partial(builder.combine, method), dev, opener)
    notify(f"Building {AS_REPORTED}.")
    models[AS_REPORTED] = _ensemble(builder, Method.weighted, dev, out / AS_REPORTED, WEIGHTS)
    notify("Scoring.")
    rows = {
        name: System(
            model,
            _answers(model, dev, opener),
            _answers(model, test, opener),
            probe_scores(reader_of(model, opener)),
        )
        for name, model in models.items()
    }
    best = max(MEMBERS, key=lambda name: official_scores(dev, rows[name].dev)["f1"])
    alone = f"{best} alone"
    crossed[alone] = _crossed(partial(calibrated, opener.opened(models[best])), dev, opener)
    tables = format_results(StudyResults(quick, dev, test, rows, crossed, alone))
    write_atomically(out / RESULTS, tables.encode())
    return tables


def _ensemble(
    builder: EnsembleBuilder,
    method: Method,
    dev: list[Example],
    out: Path,
    weights: Sequence[float] | None = None,
) -> Model:
    if (out / MANIFEST).exists():
        earlier = Model.open(out)
        if builder.has_the_networks_of(earlier):
            return earlier
        raise ReadspanError(f"{out} is an ensemble of other runs. Delete it to build it again.")
    return builder.write(method, dev, out, weights)


def _crossed(
    fit: Callable[[list[Example]], Model], dev: list[Example], opener: Opener
) -> dict[str, str]:
    """Answer each half of dev's articles with weights and a threshold fitted on the other."""
    first, second = split_articles(dev)
    return _answers(fit(first), second, opener) | _answers(fit(second), first, opener)


def _answers(model: Model, examples: Sequence[Example], opener: Opener) -> dict[str, str]:
    answers = answer_examples(reader_of(model, opener), examples)
    return {example.id: answer.text for example, answer in zip(examples, answers, strict=True)}
