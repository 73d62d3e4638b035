"""The routes."""

import json
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from readspan import __version__
from readspan.documents.answering import decide, find_answers
from readspan.documents.collection import Documents
from readspan.documents.watching import Watched
from readspan.errors import ReadspanError
from readspan.integrations.pipeline import QuestionAnsweringPipeline
from readspan.reader import Reader
from readspan.reading.answer import reply_record
from readspan.server import schemas
from readspan.server.guards import Guards, Rules
from readspan.server.scheduling import Scheduler
from readspan.server.uploads import Uploads
from readspan.text.limits import check_pair

_PAGE = Path(__file__).parent / "page"
_SCRIPTS = ("page", "elements", "requests", "result")
_PAGE_FILES = {
    "/": ("index.html", "text/html"),
    **{f"/{name}.js": (f"{name}.js", "text/javascript") for name in _SCRIPTS},
    "/page.css": ("page.css", "text/css"),
}
_PAGE_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'"


def build_app(reader: Reader, documents: Documents | None, rules: Rules) -> FastAPI:
    problems: Any = {"4XX": {"model": schemas.Problem}, 503: {"model": schemas.Problem}}
    app = FastAPI(title="readspan", version=__version__, responses=problems, redoc_url=None)
    app.add_middleware(Guards, rules=rules)
    for kind in (ReadspanError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    for route, (name, media_type) in _PAGE_FILES.items():
        app.get(route, include_in_schema=False)(_serving(name, media_type))
    scheduler, uploads = Scheduler(rules.most_requests), Uploads()
    pipeline = QuestionAnsweringPipeline(reader)
    watched = Watched(lambda: documents) if documents else None

    async def reply_with(work: Callable[[], Any]) -> Response:
        return _json(await scheduler.run(work))

    def answer(asked: schemas.Question) -> dict[str, Any]:
        spans = reader.answers(asked.question, asked.context, asked.top_k or 1)
        return reply_record(reader.decide(spans), spans if asked.top_k else None)

    def answer_each(questions: list[schemas.Question]) -> list[dict[str, Any]]:
        replies: list[dict[str, Any]] = []
        try:
            replies.extend(map(answer, questions))
        except ReadspanError as error:
            raise ReadspanError(f"Item {len(replies)}: {error}") from error
        return replies

    @app.post("/", response_model=schemas.AnswerSpan | list[schemas.AnswerSpan])
    async def inference(body: schemas.Inference) -> Response:
        """Hugging Face's inference protocol for question answering."""
        parameters = body.parameters.model_dump() if body.parameters else {}
        inputs = body.inputs
        return await reply_with(lambda: pipeline(inputs.question, inputs.context, **parameters))

    @app.post("/answer", response_model=schemas.Reply)
    async def answer_one(body: schemas.Question) -> Response:
        """Answer a question from a context, or say that it has no answer."""
        return await reply_with(lambda: answer(body))

    @app.post("/answer/many", response_model=list[schemas.Reply])
    async def answer_many(
        body: Annotated[list[schemas.Question], Body(max_length=schemas.MOST_QUESTIONS)],
    ) -> Response:
        """Answer a list of questions, in order."""
        return await reply_with(lambda: answer_each(body))

    def served() -> Documents:
        if watched is None:
            raise HTTPException(404, "No documents are served. Start with --documents PATH.")
        try:
            return watched.current()
        except OSError as error:
            raise HTTPException(503, f"Cannot read the documents: {error.strerror}.") from error

    @app.post("/documents/answer", response_model=schemas.DocumentsReply)
    async def answer_from_documents(body: schemas.DocumentsQuestion) -> Response:
        """Answer a question from the files given with `--documents`."""

        def work(current: Documents) -> dict[str, Any]:
            spans = current.answers(body.question, body.top_k or 1)
            return reply_record(decide(reader, spans), spans if body.top_k else None)

        return _json(await scheduler.run_on(served, work))

    @app.post("/documents/files", response_model=schemas.Files)
    async def list_documents() -> Response:
        """List the files given with `--documents`. It is a POST so that it needs the token."""
        current = await scheduler.run_on(served, lambda current: current)
        return _json({"files": current.files, "problems": current.problems})

    @app.post("/files/answer", response_model=schemas.FilesReply)
    async def answer_from_files(body: schemas.FilesQuestion) -> Response:
        """Answer a question from files sent with it, in base64. They are kept nowhere."""
        check_pair(body.question, "")
        index = await uploads.index(body.files)

        def work() -> dict[str, Any]:
            with closing(index):
                spans = find_answers(reader, index, body.question, body.top_k or 1)
                stored = index.files().items()
            return reply_record(decide(reader, spans), spans if body.top_k else None) | {
                "files": [name for name, (_, _, passages) in stored if passages],
                "problems": {name: problem for name, (_, problem, _) in stored if problem},
            }

        return await reply_with(work)

    @app.get("/health")
    async def health() -> schemas.Health:
        return schemas.Health(
            status="ok",
            version=__version__,
            calibrated=reader.is_calibrated,
            documents=documents is not None,
            most_bytes=rules.most_bytes,
        )

    return app


def _serving(name: str, media_type: str) -> Callable[[], Response]:
    content, headers = (_PAGE / name).read_bytes(), {"Content-Security-Policy": _PAGE_POLICY}
    return lambda: Response(content, headers=headers, media_type=media_type)


def _json(content: Any, status: int = 200, headers: Any = None) -> Response:
    # Escaped to ASCII, since a context or a file's name can hold what UTF-8 cannot.
    return Response(json.dumps(content), status, headers, "application/json")


async def _explain(_: Request, error: Exception) -> Response:
    """Reply `{"error": cause}`, which is where Hugging Face's clients look."""
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code, error.headers)
    if not isinstance(error, RequestValidationError):
        return _json({"error": str(error)}, 422)
    causes = [
        f"The body is not valid JSON: {cause['ctx']['error']}"
        if cause["type"] == "json_invalid"
        else f"{'.'.join(map(str, cause['loc'][1:]))[:100] or 'body'}: {cause['msg']}"
        for cause in error.errors()[:5]
    ]
    return _json({"error": "; ".join(causes) + "."}, 422)
