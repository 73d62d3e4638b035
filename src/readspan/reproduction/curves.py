"""Plot the runs' loss and dev scores against the examples seen."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from readspan.files import replacing
from readspan.models.manifest import Model

_PANELS = {
    "loss": "Training loss",
    "exact": "EM, on a sample of dev",
    "f1": "F1, on a sample of dev",
    "AvNA": "AvNA, on a sample of dev",
}


def plot_curves(models: Mapping[str, Model], path: Path) -> None:
    figure = Figure(figsize=(9, 6), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(2, 2).flat, _PANELS.items(), strict=True):
        for name, model in models.items():
            curve = _curve(model)
            axes.plot([p["examples"] for p in curve], [p[key] for p in curve], ".-", label=name)
        axes.set(title=title, xlabel="examples seen")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
    figure.legend(handles=figure.axes[0].lines, loc="outside upper center", ncols=len(models))
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=100)


def _curve(model: Model) -> list[dict[str, float]]:
    """Join the curves of a run and of those that continued it."""
    points: list[dict[str, float]] = []
    for stage in model.networks[0].training:
        before = points[-1]["examples"] if points else 0
        points += [{**point, "examples": before + point["examples"]} for point in stage["curve"]]
    return points
