"""The routes of the review page. They serve that page alone, and may change with it."""

from dataclasses import asdict
from typing import Annotated, Any, get_args

from fastapi import Body, FastAPI, Response
from pydantic import BaseModel, Field, StringConstraints
from starlette.exceptions import HTTPException

from readspan.files import printable
from readspan.review.background import Review
from readspan.review.overview import cell_of, cells_of, count_cells, in_detail, most_worth_checking
from readspan.review.session import ConflictError, File, settings_of
from readspan.server.guards import Rules
from readspan.server.schemas import ServedPage
from readspan.server.site import guarded_app, json_reply
from readspan.server.viewing import Viewer, id_of
from readspan.values.meanings import ValueType

_NEXT_LISTED = 200


class _CellName(BaseModel):
    id: str
    field: str


class _Correction(_CellName):
    text: str | None
    places: Annotated[list[tuple[int, int]], Field(max_length=10_000)] = []
    seen: str | None = None


class _Settings(BaseModel):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
    ask: list[str]
    type: ValueType
    many: bool


class _FieldChange(BaseModel):
    seen: _Settings | None = None
    changed: _Settings | None = None


def build_review_app(review: Review, rules: Rules) -> FastAPI:
    app = guarded_app(rules, "review.html", openapi_url=None)
    viewer, session = Viewer(), review.session
    app.add_exception_handler(
        ConflictError, lambda _, error: json_reply({"error": str(error)}, 409)
    )

    def file_of(cell: _CellName) -> File:
        file = next((f for f in session.files.values() if id_of(f.source) == cell.id), None)
        if file is None or cell.field not in session.fields:
            raise HTTPException(404, "That cell is no longer in the sheet.")
        return file

    @app.post("/state")
    def state(since: Annotated[int, Body(embed=True)]) -> Response:
        with session.lock:
            return json_reply(_state(review, since))

    @app.post("/cell")
    def cell(body: _CellName) -> Response:
        review.filler.on_screen = file = file_of(body)
        cell = cell_of(file, body.field)
        finding = in_detail(session, cell)
        notes = {
            "state": cell.state,
            "is_early": file.problem is None or (file.document and body.field not in file.found),
            "is_missing": bool(file.document and finding.text and not finding.places),
        }
        return json_reply(asdict(finding) | notes)

    @app.post("/settle")
    def settle(body: _Correction) -> Response:
        file = file_of(body)
        text = session.settle(file.source.path, body.field, body.text, body.places, body.seen)
        is_unparsed = cell_of(file, body.field).finding.value is None
        is_typed = session.fields[body.field].type != "text"
        return json_reply({"text": text, "is_unclear": bool(text and is_typed and is_unparsed)})

    @app.post("/field")
    def change_field(body: _FieldChange) -> Response:
        session.change_field(**body.model_dump())
        return json_reply({})

    @app.post("/view")
    async def view(body: ServedPage) -> Response:
        return json_reply(await viewer.page_of([f.source for f in session.files.values()], body))

    return app


def _state(review: Review, since: int) -> dict[str, Any]:
    """Give the rows that have changed since that version, and if any has, the whole's counts."""
    session = review.session
    brief = {"trouble": " ".join(set(review.troubles.values())), "work": review.filler.work_left()}
    if since == session.version:
        return brief
    cells, files = cells_of(session), session.files.values()
    fields = [
        settings_of(name, field)
        | {"is_learned": name in review.filler.learned(), "columns": [*dict(field.columns)]}
        | count_cells(cells, name)
        for name, field in session.fields.items()
    ]
    return brief | {
        "version": session.version,
        "sheet": printable(session.out.name),
        "types": get_args(ValueType),
        "fields": fields,
        "ids": [id_of(file.source) for file in files],
        "rows": {
            id_of(f.source): _row(f, list(session.fields)) for f in files if f.version > since
        },
        "next": [(id_of(c.file.source), c.name) for c in most_worth_checking(cells)[:_NEXT_LISTED]],
    }


def _row(file: File, names: list[str]) -> dict[str, Any]:
    cells = (cell_of(file, name) for name in names)
    return {
        "file": printable(file.source.name),
        "name": file.source.inner_name or printable(file.source.name),
        "checksum": file.checksum,
        "problem": file.problem,
        "is_readable": file.problem is None or bool(file.document),
        "cells": {
            cell.name: {"text": cell.finding.text, "state": cell.state}
            for cell in cells
            if cell.state != "waiting"
        },
    }
