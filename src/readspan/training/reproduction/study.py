"""The whole study: six runs, three ensembles, and their answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from readspan.datasets.downloads import GLOVE, TRAIN, Downloads
from readspan.datasets.examples import Example, split_articles, texts_of
from readspan.datasets.loading import Use, read_examples
from readspan.errors import ReadspanError
from readspan.files import write_atomically
from readspan.reading.ensemble import Committee, Method
from readspan.reading.evaluation import answer_examples, reader_of
from readspan.reading.model import MANIFEST, VECTORS, Model
from readspan.reading.opening import Opener
from readspan.text.glove import TABLE_SUFFIX, read_table
from readspan.training.job import Job
from readspan.training.plan import plan_run
from readspan.training.recipe import load_recipe
from readspan.training.reproduction.curves import plot_curves
from readspan.training.reproduction.probes import probe_scores
from readspan.training.reproduction.reported import MEMBERS, SYSTEMS
from readspan.training.reproduction.runs import train_all
from readspan.training.reproduction.tables import Results, Row, format_results
from readspan.training.run import finished_model
from readspan.training.schedule import Budget

RESULTS, CURVES = "results.md", "curves.png"
ENSEMBLES = {
    Method.weighted: "ensemble",
    Method.mean: "ensemble-mean",
    Method.vote: "ensemble-vote",
}


@dataclass(frozen=True)
class Study:
    out: Path
    quick: bool = False
    train: Path | None = None
    dev: Path | None = None
    test: Path | None = None
    vectors: Path | None = None
    budget: Budget | None = None
    overrides: Sequence[str] = ()
    jobs: int = 1


def reproduce(study: Study, downloads: Downloads, notify: Callable[[str], None]) -> str:
    """Do what is not yet done, write the tables and the plots, and give the tables."""
    recipes = {name: load_recipe(name, study.overrides, quick=study.quick) for name in SYSTEMS}
    train = study.train or downloads.fetch(TRAIN)
    dev_file, test_file = (study.dev, None) if study.dev else downloads.fetch_halves()
    dev = read_examples(dev_file, Use.SCORING)
    test_file = study.test or test_file
    test = read_examples(test_file, Use.SCORING) if test_file else []
    if not all(split_articles(dev)):
        raise ReadspanError(f"{dev_file} has one context, and comparing ensembles takes two.")

    is_exact = any(recipe.exact_vectors for recipe in recipes.values())
    vectors = study.vectors or (downloads.fetch(GLOVE) if is_exact else None)
    if vectors and vectors.suffix != TABLE_SUFFIX:
        notify(f"Reading {vectors}.")
        texts = texts_of([*read_examples(train, Use.TRAINING), *dev, *test]) if is_exact else None
        table, vectors = read_table(vectors, texts), study.out / VECTORS
        write_atomically(vectors, table.to_bytes())

    jobs = {
        name: Job(recipe, train, study.out / name, dev_file, vectors, study.budget)
        for name, recipe in recipes.items()
    }
    for name, job in list(jobs.items()):
        if (job.out / MANIFEST).exists():
            finished_model(job.out, plan_run(jobs.pop(name), lambda _: None).run)
            notify(f"{name} has already finished.")
    train_all(jobs, study.jobs, notify)
    models = {name: Model.open(study.out / name) for name in SYSTEMS}
    plot_curves(models, study.out / CURVES)
    tables = format_results(_measure(study, models, dev, test, notify))
    write_atomically(study.out / RESULTS, tables.encode())
    return tables


def _measure(
    study: Study,
    models: dict[str, Model],
    dev: list[Example],
    test: list[Example],
    notify: Callable[[str], None],
) -> Results:
    committee = Committee([models[name] for name in MEMBERS])
    opener, ensembles, crossed = committee.opener, {}, {}
    for method, name in ENSEMBLES.items():
        notify(f"Building {name}.")
        ensembles[name] = _ensemble(committee, method, dev, study.out / name)
        # No question is answered with weights or a threshold that were fitted on its article.
        first, second = split_articles(dev)
        crossed[method.value] = {
            **_answers(committee.combine(method, first), second, opener),
            **_answers(committee.combine(method, second), first, opener),
        }
    notify("Scoring.")
    rows = {
        name: Row(
            model,
            _answers(model, dev, opener),
            _answers(model, test, opener),
            probe_scores(reader_of(model, opener)),
        )
        for name, model in (models | ensembles).items()
    }
    return Results(study.quick, dev, test, rows, crossed)


def _ensemble(committee: Committee, method: Method, dev: list[Example], out: Path) -> Model:
    if (out / MANIFEST).exists():
        earlier = Model.open(out)
        if committee.has_the_networks_of(earlier):
            return earlier
        raise ReadspanError(f"{out} is an ensemble of other runs. Delete it to build it again.")
    return committee.write(method, dev, out)


def _answers(model: Model, examples: Sequence[Example], opener: Opener) -> dict[str, str]:
    answers = answer_examples(reader_of(model, opener), examples)
    return {example.id: answer.text for example, answer in zip(examples, answers, strict=True)}
