"""`readspan calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.console import warn
from readspan.cli.options import BlankOption, ColumnOption, DocumentsOption, SkipOption
from readspan.datasets.labelled_data import check_documents_used, read_labelled
from readspan.datasets.loading import LoadOptions, Use
from readspan.models.opening import open_model
from readspan.models.storing import check_no_model, store_model
from readspan.outputs import claim_folder


def calibrate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="Any model that --model takes.")],
    dev: Annotated[
        list[Path], typer.Option(help="Questions that it did not train on. It may be repeated.")
    ],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    documents: DocumentsOption = None,
    columns: ColumnOption = None,
    skip_invalid: SkipOption = False,
    blank: BlankOption = False,
) -> None:
    """Fit a model's scores, its rule for abstaining and its ranker to your labels."""
    from readspan.evaluation.contexts import before_and_after
    from readspan.fitting.refitting import refitted

    options = LoadOptions.of(columns, skip_invalid, blank)
    with claim_folder(out):
        check_no_model(out)
        data, opened = read_labelled(dev, Use.SCORING, options, documents, warn), open_model(model)
        check_documents_used(documents, data)
        stored = store_model(refitted(opened.model, data, options.on_invalid(warn)), out)
    print(before_and_after(opened.model, stored, data))
    warn(f"The model is in {out}. It was fitted on the questions that these scores are for.")
