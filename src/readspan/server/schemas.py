"""The bodies of requests and replies, which also make the OpenAPI description."""

from typing import Annotated

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from readspan.text.limits import LONGEST_CONTEXT, LONGEST_QUESTION

MOST_QUESTIONS = 1_000
MOST_CANDIDATES = 100
MOST_FILES = 200

TopK = Annotated[int, Field(ge=1, le=MOST_CANDIDATES)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class InferenceInputs(BaseModel):
    question: str
    context: str


class InferenceParameters(_Strict):
    top_k: TopK | None = None
    handle_impossible_answer: bool | None = None
    align_to_words: bool | None = None
    max_answer_len: Annotated[int, Field(ge=1, le=512)] | None = None
    doc_stride: Annotated[int, Field(ge=0)] | None = None
    max_seq_len: Annotated[int, Field(ge=16)] | None = None
    max_question_len: int | None = None
    batch_size: int | None = None


class Inference(BaseModel):
    inputs: InferenceInputs
    parameters: InferenceParameters | None = None


class _Asked(_Strict):
    question: str
    top_k: TopK | None = Field(None, description="Also list this many best spans.")


class TextQuestion(_Asked):
    context: str


class Narrowed(_Strict):
    since: str | None = Field(None, description="A year, month or day, such as 2024-03.")
    until: str | None = None
    only: str | list[str] | None = Field(None, description="Globs of files' names.")


class DocumentsQuestion(Narrowed, _Asked):
    pass


class EachQuestion(Narrowed):
    question: str


class Search(Narrowed):
    words: str
    most: int | None = Field(None, ge=0, description="List only this many places.")


class Upload(_Strict):
    name: Annotated[str, Field(min_length=1, max_length=500)]
    content: Base64Bytes


_Uploads = Annotated[list[Upload], Field(min_length=1, max_length=MOST_FILES)]


class FilesQuestion(DocumentsQuestion):
    files: _Uploads


class FilesEachQuestion(EachQuestion):
    files: _Uploads


class FilesSearch(Search):
    files: _Uploads


class WantedPage(_Strict):
    page: Annotated[int, Field(ge=1)] | None = None
    at: Annotated[int, Field(ge=0, le=LONGEST_CONTEXT)] | None = None
    find: Annotated[str, Field(max_length=LONGEST_QUESTION)] = ""


class ServedPage(WantedPage):
    id: str


class UploadedPage(WantedPage):
    file: Upload


class AnswerSpan(BaseModel):
    answer: str = Field(description='"" for no answer.')
    score: float
    start: int = Field(description="In Unicode code points.")
    end: int


class TextReply(AnswerSpan):
    no_answer_probability: float
    best_guess: AnswerSpan | None
    candidates: list[AnswerSpan] = Field([], description="With top_k.")


class _InFile(BaseModel):
    file: str | None
    page: int | None
    sentence: str
    title: str = Field(description="The document's, or a message's subject.")
    date: str | None = Field(description="The document's: an ISO year, month or day.")
    scanned: bool = Field(description="Whether its words were recognised in a picture.")


class DocumentSpan(_InFile, AnswerSpan):
    highlight: tuple[int, int] = Field(description="The answer's place in the sentence.")
    heading: str = Field(description="The nearest above the answer.")
    label: str = Field(description="The value's label, or its column's heading.")
    passage: str
    passage_highlight: tuple[int, int]


class SearchPlace(_InFile):
    highlights: list[tuple[int, int]] = Field(description="The words' places in the sentence.")
    start: int
    end: int


class NotedReply(BaseModel):
    respelled: dict[str, str] = Field(description="From typed words to those that were used.")
    unread: int = Field(description="Files that were not read, or not wholly.")
    undated: int = Field(description="Files that a filter left out for having no date.")
    apart: list[str] = Field(description="Files that have a search's words, but not together.")
    notes: list[str] = Field(description="All of that, in sentences.")


class DocumentsReply(NotedReply, DocumentSpan):
    no_answer_probability: float
    best_guess: DocumentSpan | None
    candidates: list[DocumentSpan] = Field([], description="With top_k.")
    ties: list[DocumentSpan] = Field(description="Where several files answer about equally.")
    places: list[SearchPlace] | None = Field(description="Where the question is a search.")


class EachReply(NotedReply):
    answers: list[DocumentsReply]


class SearchReply(NotedReply):
    places: list[SearchPlace]
    total: int


class Files(BaseModel):
    files: list[str] = Field(description="Those that were read.")
    problems: dict[str, str] = Field(description="Why each was not read, or not wholly.")


class ServedFiles(Files):
    ids: list[str] = Field(description="One for each of `files`, by which the page opens it.")


class FilesReply(DocumentsReply, Files):
    pass


class FilesEachReply(EachReply, Files):
    pass


class FilesSearchReply(SearchReply, Files):
    pass


class Health(BaseModel):
    status: str
    version: str
    calibrated: bool = Field(description="Whether scores are probabilities of being right.")
    documents: bool = Field(description="Whether a folder is served.")
    most_bytes: int = Field(description="Of a request's body.")
    most_files: int = Field(description="In one request.")


class Problem(BaseModel):
    error: str
