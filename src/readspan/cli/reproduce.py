"""`readspan reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.console import progress_bar, warn
from readspan.cli.options import MinutesOption, QuickOption, SetOption, StepsOption
from readspan.errors import require_extra
from readspan.outputs import claim_folder


def reproduce(
    out: Annotated[Path, typer.Option(help="The folder for the models, tables and plots.")],
    quick: QuickOption = False,
    train: Annotated[
        Path | None, typer.Option(help="The questions to learn from. Default: SQuAD 2.0's.")
    ] = None,
    dev: Annotated[
        Path | None, typer.Option(help="The questions to score on. Default: the report's.")
    ] = None,
    test: Annotated[
        Path | None,
        typer.Option(help="More to score on. Default: the report's, unless --dev is given."),
    ] = None,
    vectors: Annotated[
        Path | None,
        typer.Option(help="A GloVe file or a table. Default: 840B; with --quick, the bundled."),
    ] = None,
    steps: StepsOption = None,
    minutes: MinutesOption = None,
    overrides: SetOption = None,
    jobs: Annotated[int, typer.Option(min=1, help="Train this many systems at once.")] = 1,
) -> None:
    """Train the report's six systems and its ensembles, and compare. It resumes if stopped."""
    require_extra("train", "Reproducing", "torch", "onnx", "tensorboard", "matplotlib")

    from readspan.datasets.public import Downloads
    from readspan.reproduction import results, study
    from readspan.training.schedule import Budget

    budget = Budget.of(steps, minutes)
    asked = study.Study(out, quick, train, dev, test, vectors, budget, overrides or [], jobs)
    with claim_folder(out):
        print(study.reproduce(asked, Downloads(progress_bar), warn), end="")
    warn(f"The tables are in {out / results.RESULTS}, and the plots in {out / results.CURVES}.")
