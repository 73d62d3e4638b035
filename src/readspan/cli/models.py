"""`readspan models`."""

from pathlib import Path
from typing import Annotated

import typer

from readspan.cli.console import warn
from readspan.errors import ReadspanError
from readspan.models.inventory import carry_model, describe_models, model_in_use
from readspan.models.opening import open_model
from readspan.outputs import claim_folder


def models(
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="Fetch this model now.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Also write it to a folder that needs no network.")
    ] = None,
) -> None:
    """List the models, or fetch one ahead of time."""
    if model is None:
        if out:
            raise ReadspanError("Name the model to write, as in: readspan models best --out DIR")
        print("\n".join(describe_models()))
    elif out:
        with claim_folder(out):
            carry_model(open_model(model).model, out)
        warn(f"The model is in {out}. Pass that folder to --model.")
    else:
        open_model(model)
        warn(f"{model} is at hand." + " Commands now use it." * (model == model_in_use()))
