"""Bring an older `model.json` up to today's format as it is loaded. The file stays as it is."""

from typing import Any

# The evidence that rankers of format 2 also weighed, with its mean value for a best guess.
_RETIRED_EVIDENCE = {
    **{"absent_from_collection": 0.14, "absent_from_file": 0.29, "name_absent_from_file": 0.18},
    **{"in_sentence": 0.24, "in_label": 0.04, "in_heading": 0.15, "nearby": 0.56},
    **{"alike_nearby": 0.63, "repeats_question": 0.08, "rarest_missing": 0.23, "log_words": 1.31},
    **{"rest_in_span": 0.12, "rest_close_by": 0.25, "rest_in_sentence": 0.31, "rest_nearby": 0.41},
    **{"rest_in_label": 0.06, "rest_in_lead": 0.06, "rest_in_heading": 0.1, "is_pronoun": 0.0},
    **{"is_value": 0.19, "is_whole_value": 0.13, "is_heading": 0.03, "is_code": 0.02},
    **{"is_list": 0.08, "is_expected_kind": 0.33, "is_other_kind": 0.03, "fits_finely": 0.14},
    **{"is_yes_or_no": 0.07, "is_clause_for_yes_or_no": 0.07},
}


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """Format 1 only lacks settings that have defaults."""
    if manifest["format"] != 2:
        return manifest
    manifest = manifest | {"ranker": _without_retired_evidence(manifest["ranker"])}
    if cascade := manifest["cascade"]:
        quick = _without_retired_evidence(cascade["quick_ranker"])
        manifest["cascade"] = cascade | {"quick_ranker": quick}
        manifest["calibration"] = _without_judge(manifest["calibration"], cascade["judge"])
    return manifest


def _without_retired_evidence(ranker: dict[str, Any] | None) -> dict[str, Any] | None:
    """Drop the weights of features that no longer exist, adding their mean effect to the biases."""
    if ranker is None:
        return None

    def added(weights: dict[str, float]) -> float:
        return sum(weights.get(name, 0) * mean for name, mean in _RETIRED_EVIDENCE.items())

    def folded(weights: dict[str, float]) -> dict[str, float]:
        bias = weights.get("bias", 0) + weights.get("merit", 0) * added(ranker["order"])
        return weights | {"bias": bias + added(weights)}

    return ranker | {name: folded(ranker[name]) for name in ("right", "answerable")}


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
