"""`readspan train`."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.options import BlankOption, ColumnOption, SkipOption
from readspan.datasets.loading import LoadOptions
from readspan.errors import ReadspanError, require_extra
from readspan.reading.evaluation import before_and_after
from readspan.scoring.metrics import format_scores


def train(
    recipe: Annotated[
        str,
        typer.Argument(metavar="RECIPE", help="fine-tune, compact, compact-wide or a TOML file."),
    ],
    data: Annotated[Path, typer.Option("--train", help="The questions to learn from.")],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    dev: Annotated[
        Path | None,
        typer.Option(help="The questions to calibrate on. Default: some of --train, held out."),
    ] = None,
    vectors: Annotated[
        Path | None,
        typer.Option(help="A GloVe text file, or a table made from one. Default: the bundled one."),
    ] = None,
    start_from: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="Continue from this model's network."),
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Train for this many batches.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Train for this long.")] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting of the recipe."),
    ] = None,
    columns: ColumnOption = None,
    skip_invalid: SkipOption = False,
    blank: BlankOption = False,
) -> None:
    """Train a model. The same command resumes a run that was stopped."""
    if steps is not None and minutes is not None:
        raise ReadspanError("Give --steps or --minutes, not both.")
    if minutes is not None and not 0 < minutes < math.inf:
        raise ReadspanError(f"--minutes must be above 0, not {minutes}.")
    require_extra("train", "Training", "torch", "onnx", "tensorboard")

    from rich.console import Console

    from readspan.training.job import Job
    from readspan.training.recipe import load_recipe
    from readspan.training.schedule import Budget

    settings = load_recipe(recipe, overrides or [])
    settings = replace(settings, start_from=start_from or settings.start_from)
    if settings.start_from and any(each.strip().startswith("network") for each in overrides or []):
        raise ReadspanError(f"{settings.start_from} keeps its own network: drop --set network.")
    budget = Budget(steps, minutes) if steps or minutes else None
    options = LoadOptions.of(columns, skip_invalid, blank)

    from readspan.training import run  # Torch takes seconds to import, so it comes last.

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    result = run.train(Job(settings, data, out, dev, vectors, budget, options), console)
    if result.parent:
        print(before_and_after(result.parent, result.model, result.dev))
    else:
        print(format_scores(result.model.scores))
    console.print(f"The model is in {out}.")
