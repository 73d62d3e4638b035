"""The routes."""

from collections.abc import Callable
from contextlib import closing
from typing import Annotated, Any

from fastapi import Body, FastAPI, Response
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
from readspan.server.guards import Rules
from readspan.server.scheduling import Scheduler
from readspan.server.site import guarded_app, json_reply
from readspan.server.uploads import Uploads
from readspan.server.viewing import Viewer, id_of
from readspan.text.limits import check_pair


def build_app(reader: Reader, documents: Documents | None, rules: Rules) -> FastAPI:
    problems: Any = {"4XX": {"model": schemas.Problem}, 503: {"model": schemas.Problem}}
    app = guarded_app(rules, "index.html", responses=problems)
    scheduler, uploads = Scheduler(rules.most_requests), Uploads()
    viewer = Viewer()
    pipeline = QuestionAnsweringPipeline(reader)
    watched = Watched(lambda: documents) if documents else None

    async def reply_with(work: Callable[[], Any]) -> Response:
        return json_reply(await scheduler.run(work))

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

        return json_reply(await scheduler.run_on(served, work))

    @app.post("/documents/files", response_model=schemas.ServedFiles)
    async def list_documents() -> Response:
        """List the files given with `--documents`. It is a POST so that it needs the token."""

        def work(current: Documents) -> dict[str, Any]:
            sources = {source.name: source for source in current._sources}
            ids = [id_of(sources[name]) for name in current.files]
            return {"files": current.files, "problems": current.problems, "ids": ids}

        return json_reply(await scheduler.run_on(served, work))

    @app.post("/documents/view", include_in_schema=False)
    async def view_document(body: schemas.ServedPage) -> Response:
        sources = await scheduler.run_on(served, lambda current: current._sources)
        return json_reply(await viewer.page_of(sources, body))

    @app.post("/files/view", include_in_schema=False)
    async def view_file(body: schemas.UploadedPage) -> Response:
        return json_reply(await uploads.page_of(body))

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
            most_files=schemas.MOST_FILES,
        )

    return app
