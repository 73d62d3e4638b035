"""`readspan ensemble`."""

from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.console import warn
from readspan.cli.options import BlankOption, ColumnOption, SkipOption
from readspan.datasets.loading import LoadOptions, Use, read_examples
from readspan.errors import ReadspanError
from readspan.evaluation.metrics import format_scores
from readspan.fitting.combining import EnsembleBuilder, Method
from readspan.models.manifest import Model


def ensemble(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Two or more models.")],
    dev: Annotated[
        list[Path], typer.Option(help="Questions to weigh and calibrate on; repeatable.")
    ],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    method: Method = Method.weighted,
    weights: Annotated[
        str | None,
        typer.Option(metavar="W,W,...", help="One a model. Default: searched for on dev."),
    ] = None,
    columns: ColumnOption = None,
    skip_invalid: SkipOption = False,
    blank: BlankOption = False,
) -> None:
    """Combine models by a mean of their probabilities, or by a vote."""
    try:
        given = None if weights is None else [float(weight) for weight in weights.split(",")]
    except ValueError as error:
        raise ReadspanError(f"--weights takes numbers such as 2,1, not {weights!r}.") from error
    builder = EnsembleBuilder([Model.open(name) for name in models])
    options = LoadOptions.of(columns, skip_invalid, blank)
    examples = [each for path in dev for each in read_examples(path, Use.SCORING, options, warn)]
    model = builder.write(method, examples, out, given)
    print(format_scores(model.scores))
    shares = ", ".join(f"{network.share:.2f}" for network in model.networks)
    weighing = "" if model.voters else f" Its networks weigh {shares}."
    warn(f"The model is in {out}.{weighing}")
