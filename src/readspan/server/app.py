"""The routes."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import Body, FastAPI, Response
from starlette.exceptions import HTTPException

from readspan import __version__
from readspan.documents.collection import Documents
from readspan.documents.filters import Filters
from readspan.documents.watching import Watched
from readspan.errors import ReadspanError
from readspan.integrations.pipeline import QuestionAnsweringPipeline
from readspan.reader import Reader
from readspan.reading.answer import reply_record
from readspan.server import schemas
from readspan.server.guards import Rules
from readspan.server.scheduling import Scheduler
from readspan.server.site import guarded_app, json_reply
from readspan.server.uploads import Uploads, uploaded_entries, uploaded_page
from readspan.server.viewing import Viewer, id_of
from readspan.text.limits import check_pair


def build_app(reader: Reader, documents: Documents | None, rules: Rules) -> FastAPI:
    problems: Any = {"4XX": {"model": schemas.Problem}, 503: {"model": schemas.Problem}}
    app = guarded_app(rules, "index.html", responses=problems)
    scheduler, uploads, viewer = Scheduler(rules.most_requests), Uploads(), Viewer()
    pipeline = QuestionAnsweringPipeline(reader)
    watched = Watched(lambda: documents) if documents else None

    async def reply_with(work: Callable[[], Any]) -> Response:
        return json_reply(await scheduler.run(work))

    def answer(asked: schemas.TextQuestion) -> dict[str, Any]:
        spans = reader.answers(asked.question, asked.context, asked.top_k or 1)
        return reply_record(reader.decide(spans), spans if asked.top_k else None)

    def answer_each(questions: list[schemas.TextQuestion]) -> list[dict[str, Any]]:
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

    @app.post("/answer", response_model=schemas.TextReply)
    async def answer_one(body: schemas.TextQuestion) -> Response:
        """Answer a question from a context, or say that it has no answer."""
        return await reply_with(lambda: answer(body))

    @app.post("/answer/many", response_model=list[schemas.TextReply])
    async def answer_many(
        body: Annotated[list[schemas.TextQuestion], Body(max_length=schemas.MOST_QUESTIONS)],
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

    async def of_served(body: schemas.Narrowed) -> Response:
        return json_reply(await scheduler.run_on(served, partial(_consult, body)))

    async def of_sent(body: schemas.Narrowed, files: list[schemas.Upload]) -> Response:
        entries = await uploads.run(partial(uploaded_entries, files))

        def work() -> dict[str, Any]:
            with Documents.from_entries(entries, reader) as sent:
                return _consult(body, sent) | {"files": sent.files, "problems": sent.problems}

        return await reply_with(work)

    @app.post("/documents/answer", response_model=schemas.DocumentsReply)
    async def answer_from_documents(body: schemas.DocumentsQuestion) -> Response:
        """Answer a question from the files given with `--documents`."""
        return await of_served(body)

    @app.post("/documents/each", response_model=schemas.EachReply)
    async def answer_from_each_document(body: schemas.EachQuestion) -> Response:
        """Give each file's own answer, for all those that have one."""
        return await of_served(body)

    @app.post("/documents/search", response_model=schemas.SearchReply)
    async def search_documents(body: schemas.Search) -> Response:
        """List every place that has all the words, or a "quoted phrase"."""
        return await of_served(body)

    @app.post("/documents/files", response_model=schemas.ServedFiles)
    async def list_documents() -> Response:
        """List the files given with `--documents`. It is a POST so that it needs the token."""

        def work(current: Documents) -> dict[str, Any]:
            ids = [id_of(current.sources[name]) for name in current.files]
            return {"files": current.files, "problems": current.problems, "ids": ids}

        return json_reply(await scheduler.run_on(served, work))

    @app.post("/documents/view", include_in_schema=False)
    async def view_document(body: schemas.ServedPage) -> Response:
        sources = documents.sources.values() if documents else ()
        return json_reply(await viewer.page_of(sources, body))

    @app.post("/files/answer", response_model=schemas.FilesReply)
    async def answer_from_files(body: schemas.FilesQuestion) -> Response:
        """Answer a question from files sent with it, in base64. They are kept nowhere."""
        check_pair(body.question, "")
        return await of_sent(body, body.files)

    @app.post("/files/each", response_model=schemas.FilesEachReply)
    async def answer_from_each_file(body: schemas.FilesEachQuestion) -> Response:
        """Like `/documents/each`, for files sent with it."""
        return await of_sent(body, body.files)

    @app.post("/files/search", response_model=schemas.FilesSearchReply)
    async def search_files(body: schemas.FilesSearch) -> Response:
        """Like `/documents/search`, for files sent with it."""
        return await of_sent(body, body.files)

    @app.post("/files/view", include_in_schema=False)
    async def view_file(body: schemas.UploadedPage) -> Response:
        return json_reply(await uploads.run(partial(uploaded_page, body)))

    @app.get("/health")
    async def health() -> schemas.Health:
        return schemas.Health(
            status="ok",
            version=__version__,
            calibrated=reader.is_calibrated,
            documents=documents is not None,
            most_bytes=rules.most_bytes,
            most_files=schemas.MOST_FILES,
        )

    return app


def _consult(body: schemas.Narrowed, documents: Documents) -> dict[str, Any]:
    filters = Filters(since=body.since, until=body.until, only=body.only)
    if isinstance(body, schemas.Search):
        found = documents.search(body.words, **filters)
        places = [place.as_record() for place in found[: body.most]]
        return {"places": places, "total": len(found)} | found.notes.as_record()
    if isinstance(body, schemas.EachQuestion):
        each = documents.answer_each(body.question, **filters)
        return {"answers": each.as_records()} | each.notes.as_record()
    assert isinstance(body, schemas.DocumentsQuestion)
    return documents.ask(body.question, body.top_k, **filters).as_record()
