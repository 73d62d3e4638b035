"""What the two servers share: the guards, the page's files, and JSON for replies and errors."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from readspan import __version__
from readspan.errors import ReadspanError
from readspan.server.guards import Guards, Rules

_PAGE = Path(__file__).parent / "page"
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'"


def guarded_app(rules: Rules, page: str, **settings: Any) -> FastAPI:
    """Begin an application that shows this HTML file at its root."""
    app = FastAPI(title="readspan", version=__version__, redoc_url=None, **settings)
    app.add_middleware(Guards, rules=rules)
    for kind in (ReadspanError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    for file in (_PAGE / page, *_PAGE.glob("*.js"), *_PAGE.glob("*.css")):
        app.get("/" if file.name == page else f"/{file.name}", include_in_schema=False)(_sent(file))
    return app


def json_reply(content: Any, status: int = 200, headers: Any = None) -> Response:
    # Escaped to ASCII, since a context or a file's name can hold what UTF-8 cannot.
    return Response(json.dumps(content), status, headers, "application/json")


def _sent(file: Path) -> Callable[[], Response]:
    content, headers = file.read_bytes(), {"Content-Security-Policy": _POLICY}
    return lambda: Response(content, headers=headers, media_type=_MEDIA_TYPES[file.suffix])


async def _explain(_: Request, error: Exception) -> Response:
    """Reply `{"error": cause}`, which is where Hugging Face's clients look."""
    if isinstance(error, HTTPException):
        return json_reply({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        return json_reply({"error": "; ".join(map(_cause, error.errors()[:5])) + "."}, 422)
    if isinstance(error, OSError):
        return json_reply({"error": f"{error.filename}: {error.strerror}."}, 503)
    return json_reply({"error": str(error)}, 422)


def _cause(fault: dict[str, Any]) -> str:
    place, facts = ".".join(map(str, fault["loc"][1:]))[:100], fault.get("ctx", {})
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON: {facts['error']}"
    if fault["type"] == "too_long":
        return f"Send at most {facts['max_length']} {place or 'questions'} at a time"
    return f"{place or 'body'}: {fault['msg']}"
