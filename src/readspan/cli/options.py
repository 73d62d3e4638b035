"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DataArgument = Annotated[
    Path,
    typer.Argument(metavar="DATA", help="Questions in JSON, JSONL, Parquet, CSV, TSV or XLSX."),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="ROLE=NAME", help="Name the question, context or answer column."
    ),
]
SkipOption = Annotated[
    bool, typer.Option("--skip-invalid", help="Leave out the rows that cannot be used.")
]
BlankOption = Annotated[
    bool,
    typer.Option("--blank-is-no-answer", help="Take a blank answer as none, not as unlabelled."),
]
ChosenModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="MODEL",
        help="fast, accurate, best, a model folder or a Hugging Face model. "
        "Default: READSPAN_MODEL; else best once it is fetched; else fast.",
    ),
]
ModelOption = Annotated[
    str,
    typer.Option(
        "--model",
        metavar="MODEL",
        help="fast, accurate, best, a model folder or a Hugging Face model.",
    ),
]
MinScoreOption = Annotated[
    float | None,
    typer.Option(
        "--min-score",
        help="Answer when the best span scores this much; 0 always answers. "
        "Without it, the model's own rule decides.",
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's cluster."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
QuickOption = Annotated[
    bool, typer.Option("--quick", help="Train the report's networks in a way that suits a CPU.")
]
StepsOption = Annotated[int | None, typer.Option(min=1, help="Train for this many batches.")]
MinutesOption = Annotated[float | None, typer.Option(help="Train for this long.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting of the recipe."),
]
DocumentsOption = Annotated[
    Path | None,
    typer.Option(
        "--documents",
        metavar="PATH",
        help="The folder of questions that name files. Default: docs, beside the questions.",
    ),
]
FieldsOption = Annotated[
    Path | None, typer.Option(help="The fields file, where the data is a corrected sheet.")
]
SinceOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Only documents of this date or later.")
]
UntilOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Only documents of this date or earlier.")
]
OnlyOption = Annotated[
    list[str] | None,
    typer.Option(metavar="GLOB", help="Only files or folders so named, as in '*.pdf'."),
]
UnreadOption = Annotated[
    bool, typer.Option("--show-unread", help="Name every file that was not read, and say why.")
]
