"""`readspan train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.console import warn
from readspan.cli.options import (
    BlankOption,
    ColumnOption,
    DocumentsOption,
    FieldsOption,
    MinutesOption,
    QuickOption,
    SetOption,
    SkipOption,
    StepsOption,
)
from readspan.datasets.loading import LoadOptions
from readspan.errors import ReadspanError, require_extra
from readspan.evaluation.contexts import before_and_after, reader_of, replies_on_folders
from readspan.evaluation.folders import folder_scores, format_folder_scores
from readspan.evaluation.metrics import format_scores


def train(
    recipe: Annotated[
        str,
        typer.Argument(
            metavar="RECIPE",
            help="fine-tune, compact, compact-wide, bidaf, bidaf-char, qanet, qanet-conv, "
            "qanet-2h, qanet-3h, qanet-8h, or a TOML file.",
        ),
    ],
    data: Annotated[
        list[Path], typer.Option("--train", help="The questions to learn from. It may be repeated.")
    ],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    dev: Annotated[
        list[Path] | None,
        typer.Option(help="Questions to calibrate on; repeatable. Default: some of --train."),
    ] = None,
    vectors: Annotated[
        Path | None,
        typer.Option(help="A GloVe file, or a table made from one. Default: the bundled one."),
    ] = None,
    start_from: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="Continue from this model's network."),
    ] = None,
    documents: DocumentsOption = None,
    fields: FieldsOption = None,
    quick: QuickOption = False,
    steps: StepsOption = None,
    minutes: MinutesOption = None,
    overrides: SetOption = None,
    columns: ColumnOption = None,
    skip_invalid: SkipOption = False,
    blank: BlankOption = False,
) -> None:
    """Train a model. The same command resumes a run that was stopped."""
    options = LoadOptions.of(columns, skip_invalid, blank)
    if fields:
        if recipe != "fine-tune" or dev or vectors or documents:
            raise ReadspanError(
                "--fields goes with fine-tune, without --dev, --vectors or --documents."
            )
        if quick or steps or minutes or overrides:
            warn("Learning fields leaves the network as it is, so its settings do not apply.")
        from readspan.cli.corrections import learn_from_sheets
        from readspan.models.inventory import model_in_use

        learn_from_sheets(data, fields, model_in_use(start_from), out, options)
        return
    require_extra("train", "Training", "torch", "onnx", "tensorboard")

    from readspan.training.job import Job
    from readspan.training.recipe import load_recipe
    from readspan.training.schedule import Budget

    settings = load_recipe(recipe, overrides or [], quick=quick)
    settings = replace(settings, start_from=start_from or settings.start_from)
    if settings.start_from and any(each.strip().startswith("network") for each in overrides or []):
        raise ReadspanError(f"{settings.start_from} keeps its own network: drop --set network.")
    budget = Budget.of(steps, minutes)

    from readspan.training import run  # Torch takes seconds to import, so it comes last.
    from readspan.training.monitor import plain_console

    console = plain_console()
    job = Job(settings, data, out, dev or (), vectors, budget, options, documents)
    result = run.train(job, console)
    if result is None:
        return
    if result.parent:
        print(before_and_after(result.parent, result.model, result.dev))
    elif result.dev.examples:
        print(format_scores(result.model.scores))
    if result.dev.sets and not result.parent:
        replies = replies_on_folders(reader_of(result.model), result.dev.sets)
        print(format_folder_scores(folder_scores(replies)))
    console.print(f"The model is in {out}.")
