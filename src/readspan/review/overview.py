"""How a review stands: each cell's state, each field's counts, and what to check next."""

from collections import Counter
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from readspan.extraction.filling import given_by_person
from readspan.extraction.findings import Finding
from readspan.review.session import File, Session

State = Literal["waiting", "likely", "doubtful", "settled", "stale"]
_SPOT_CHECK_EVERY = 4


@dataclass(frozen=True)
class SheetCell:
    file: File
    name: str
    state: State
    finding: Finding


def cell_of(file: File, name: str) -> SheetCell:
    stored, settled = file.row.finding(name), file.settled(name)
    if settled is not None:
        state: State = "stale" if file.row.is_stale(name) else "settled"
        return SheetCell(file, name, state, replace(stored or Finding(), text=settled))
    if stored is None:
        return SheetCell(file, name, "waiting", Finding(score=0.0))
    return SheetCell(file, name, "doubtful" if stored.is_flagged else "likely", stored)


def in_detail(session: Session, cell: SheetCell) -> Finding:
    """Add what the sheet does not store: where the value stands, and the other candidates."""
    found, document = cell.file.found.get(cell.name, Finding()), cell.file.document
    places = found.places
    if document and cell.finding.text != found.text:
        field = session.fields[cell.name]
        places = () if field.columns else given_by_person(document, field, cell.finding.text).places
    return replace(cell.finding, places=places, candidates=found.candidates)


def cells_of(session: Session) -> list[SheetCell]:
    return [cell_of(file, name) for file in session.files.values() for name in session.fields]


def count_cells(cells: list[SheetCell], name: str) -> dict[str, float]:
    """Count a field's cells by state. Summed scores estimate how many unchecked ones are right."""
    own = [cell for cell in cells if cell.name == name]
    unchecked = [cell.finding.score for cell in own if cell.state in ("likely", "doubtful")]
    states = Counter(cell.state for cell in own)
    counts = {"settled": states["settled"], "doubtful": states["doubtful"] + states["stale"]}
    return counts | {"unchecked": len(unchecked), "right": sum(unchecked)}


def most_worth_checking(cells: list[SheetCell]) -> list[SheetCell]:
    """Sort the cells to check: settled ones whose file has changed, then the lowest scores."""
    order = {"stale": 0, "doubtful": 1, "likely": 2}
    unsettled = (cell for cell in cells if cell.state in order)
    ranked = sorted(unsettled, key=lambda cell: (order[cell.state], cell.finding.score))
    settled = sum(cell.state == "settled" for cell in cells)
    # Only a cell that is chosen by chance can show a mistake that is made with confidence.
    if ranked and ranked[0].state != "stale" and (settled + 1) % _SPOT_CHECK_EVERY == 0:
        ranked.insert(0, ranked.pop(Random(settled).randrange(len(ranked))))
    return ranked
