"""Bring an older `model.json` up to today's format as it is loaded. The file stays as it is."""

from typing import Any


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """Format 1 only lacks settings that have defaults."""
    if manifest["format"] < 3 and (cascade := manifest.get("cascade")):
        return manifest | {"calibration": _without_judge(manifest["calibration"], cascade["judge"])}
    return manifest


def _without_judge(calibration: dict[str, Any], judge: dict[str, Any]) -> dict[str, Any]:
    """Format 2 scored a context by the transformer and the networks together, with a judge.

    Now the transformer reads alone. The judge's weights become its calibration, as if the networks
    had agreed with it half of the time.
    """

    def weights(named: dict[str, float]) -> list[float]:
        agreed = named.get("quick_span", 0) + named.get("is_quick_s_best", 0)
        answerable = named.get("answerable", 0) + named.get("quick_answerable", 0) / 2
        return [named.get("bias", 0) + agreed / 2, answerable, named.get("span", 0), 0]

    right = weights(judge["right"])
    other = [judge["right"].get("bias", 0) + judge["right"].get("is_runner_up", 0), *right[1:]]
    fitted = {"answerable": weights(judge["answerable"]), "best_span": right, "other_span": other}
    return calibration | fitted
