"""What a document gives for one field, and the sheet's columns that hold it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from readspan.extraction.fields import Field
from readspan.values.meanings import readings

ANSWERED, NO_ANSWER, UNREADABLE = "answered", "no answer", "unreadable"
SEPARATOR = "; "


@dataclass(frozen=True)
class Finding:
    text: str = ""  # Blank where the document has no such value.
    score: float = 1.0  # The probability that it is right, filled or blank.
    is_flagged: bool = False
    page: int | None = None
    evidence: str = ""
    guess: str = ""
    value: str | int | float | None = None  # Parsed, for a typed field.
    currency: str = ""
    # The sheet does not store these: where it is in the document, and other values, best first.
    places: tuple[tuple[int, int], ...] = ()
    candidates: tuple["Finding", ...] = ()

    def as_columns(self) -> dict[str, Any]:
        """Give its cells, by the endings of their columns' names."""
        return {
            "": self.text,
            "_status": ANSWERED if self.text else NO_ANSWER,
            "_score": self.score,
            "_review": "review" if self.is_flagged else "",
            "_page": self.page,
            "_evidence": self.evidence,
            "_guess": self.guess,
            "_value": self.value,
            "_currency": self.currency,
        }

    @classmethod
    def of_columns(cls, cells: Mapping[str, Any]) -> "Finding":
        score, page, value = (cells.get(ending) for ending in ("_score", "_page", "_value"))
        return cls(
            text=str(cells.get("") or ""),
            score=float(score) if isinstance(score, int | float) else 0.0,
            is_flagged=bool(cells.get("_review")),
            page=int(page) if isinstance(page, int | float) else None,
            evidence=str(cells.get("_evidence") or ""),
            guess=str(cells.get("_guess") or ""),
            value=None if value == "" else value,
            currency=str(cells.get("_currency") or ""),
        )


def with_value(finding: Finding, field: Field, texts: Sequence[str]) -> Finding:
    """Parse a typed field's texts. Unless each has one certain meaning, flag it instead."""
    if field.type == "text" or not texts:
        return finding
    read = [readings(field.type, text, field.day_first) for text in texts]
    if any(len(each) != 1 for each in read):
        return replace(finding, is_flagged=True)
    cells = [value.cell for (value,) in read]
    return replace(
        finding,
        value=cells[0] if len(cells) == 1 else SEPARATOR.join(map(str, cells)),
        currency=SEPARATOR.join(dict.fromkeys(value.currency for (value,) in read)),
    )
