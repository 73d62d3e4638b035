"""Count the right, wrong and flagged cells of a sheet."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from readspan.extraction.asking import letters, plain_words
from readspan.extraction.fields import Field
from readspan.extraction.learned import SAME_F1
from readspan.text.comparing import words_f1
from readspan.values.meanings import readings

# Each share, by the counts that it divides.
_SHARES = {
    "found": ("right", "true"),
    "precision": ("right", "given"),
    "cells_right": ("filled and right", "filled"),
    "errors_flagged": ("flagged errors", "errors"),
    "flagged": ("flagged", "cells"),
}


def likeness(field: Field, found: str, truth: str) -> float:
    """Compare two values, from 0 to 1: by meaning if they can be parsed, else by word F1."""
    if field.type != "text" and (meant := readings(field.type, truth, field.day_first)):
        read = {value.meaning for value in readings(field.type, found, field.day_first)}
        return float(any(value.meaning in read for value in meant))
    if letters(found) == letters(truth):
        return 1.0
    return words_f1(plain_words(found), plain_words(truth))


def count_right(field: Field, found: Sequence[str], truths: Sequence[str]) -> int:
    """Count the true values that were found, each by a value of its own."""
    left = list(found)
    for truth in truths:
        best = max(left, key=lambda each: likeness(field, each, truth), default=None)
        if best is not None and likeness(field, best, truth) >= SAME_F1:
            left.remove(best)
    return len(found) - len(left)


def count_cell(
    field: Field, found: Sequence[str], truths: Sequence[str], *, is_flagged: bool
) -> Counter[str]:
    right = count_right(field, found, truths)
    is_error = right < max(len(found), len(truths))
    values = {"true": len(truths), "given": len(found), "right": right}
    cells = {"cells": 1, "filled": bool(found), "filled and right": bool(found) and not is_error}
    flags = {"errors": is_error, "flagged": is_flagged, "flagged errors": is_error and is_flagged}
    return Counter(values | cells | flags)


def as_scores(counts: dict[str, Counter[str]]) -> dict[str, Any]:
    """Give percentages over all the fields, and over each."""

    def shares(each: Counter[str]) -> dict[str, float | None]:
        return {"true_values": each["true"]} | {
            name: 100 * each[part] / each[whole] if each[whole] else None
            for name, (part, whole) in _SHARES.items()
        }

    by_field = {name: shares(each) for name, each in counts.items()}
    return {**shares(sum(counts.values(), Counter())), "fields": by_field}


def format_sheet_scores(scores: dict[str, Any]) -> str:
    width = max(map(len, ["all", *scores["fields"]]))
    lines = [" " * width + "  true values  " + "  ".join(_SHARES).replace("_", " ")]
    for name, each in [("all", scores), *scores["fields"].items()]:
        cells = (("" if each[k] is None else f"{each[k]:.0f}%").rjust(len(k)) for k in _SHARES)
        lines.append(f"{name:{width}}  {each['true_values']:11,}  {'  '.join(cells)}".rstrip())
    return "\n".join(lines)
