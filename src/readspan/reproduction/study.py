"""The whole study: its data, its six runs, and their results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from readspan.datasets.examples import split_articles, texts_of
from readspan.datasets.loading import Use, read_examples
from readspan.datasets.public import GLOVE, TRAIN, Downloads
from readspan.errors import ReadspanError
from readspan.files import write_atomically
from readspan.models.manifest import MANIFEST, VECTORS
from readspan.reproduction.reported import SYSTEMS
from readspan.reproduction.results import write_results
from readspan.reproduction.runs import train_all
from readspan.text.glove import TABLE_SUFFIX, read_table
from readspan.training.job import Job
from readspan.training.plan import plan_run
from readspan.training.recipe import load_recipe
from readspan.training.run import finished_model
from readspan.training.schedule import Budget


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
        name: Job(recipe, [train], study.out / name, [dev_file], vectors, study.budget)
        for name, recipe in recipes.items()
    }
    for name, job in list(jobs.items()):
        if (job.out / MANIFEST).exists():
            finished_model(job.out, plan_run(jobs.pop(name), lambda _: None).run)
            notify(f"{name} has already finished.")
    train_all(jobs, study.jobs, notify)
    return write_results(study.out, study.out, dev, test, notify, quick=study.quick)
