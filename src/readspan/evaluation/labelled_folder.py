"""A folder with labelled questions: what retrieval finds for each, and where its answer stands."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from readspan.datasets.document_questions import DocumentQuestion, QuestionSet
from readspan.documents.index.store import Entry, Hit, Index
from readspan.documents.index.updating import update_index
from readspan.documents.passages import Passage
from readspan.documents.sources import Source, find_sources
from readspan.errors import ReadspanError
from readspan.evaluation.locating import Occurrence, holds_answer, locate


@dataclass(frozen=True)
class Situation:
    """A question with the index that it is asked of."""

    question: DocumentQuestion
    index: Index
    path: str | None  # Of the file that answers, where that is known.

    def has_answer(self, hit: Hit) -> bool:
        return self.path in (None, hit.path) and holds_answer(self.question, hit.passage)


class LabelledFolder:
    """The folder of a set of questions, indexed in memory as `Documents` would index it."""

    def __init__(self, questions: QuestionSet) -> None:
        self._set, self._index = questions, Index()
        sources = find_sources([questions.folder], without=[questions.source])
        update_index(self._index, sources, None)
        self._stored = self._index.files()
        self.names = {source.path: source.inner_name for source in sources}  # Within the folder.
        # A file may be named by its path from the folder, or by any end of its whole path.
        self._named: dict[str, list[Source]] = {}
        for source in sources:
            parts = PurePosixPath(source.name.replace("\\", "/")).parts
            for at in range(len(parts)):
                self._named.setdefault("/".join(parts[at:]).casefold(), []).append(source)

    def usable(self, invalid: Callable[[str], None], *, placed: bool) -> list[DocumentQuestion]:
        """Give the questions whose file is there and, if `placed`, has the answer."""
        kept = []
        for question in self._set.questions:
            try:
                self.path_of(question)
                if placed and question.answers and not self.locate(question):
                    answer, place = question.answers[0][:80], question.file or "any file"
                    raise ReadspanError(f"the answer {answer!r} is not in a passage of {place}.")
                kept.append(question)
            except ReadspanError as error:
                invalid(f"{self._set.source}, {question.place}: {error}")
        return kept

    def path_of(self, question: DocumentQuestion) -> str | None:
        """Give the question's file as the index knows it."""
        if question.file is None:
            return None
        name = PurePosixPath(question.file.replace("\\", "/")).as_posix()
        found = self._named.get(name.casefold(), [])
        found = [source for source in found if source.inner_name == name] or found
        if len(found) != 1:
            count = "several files named" if found else "no file"
            raise ReadspanError(f"{self._set.folder} has {count} {question.file!r}.")
        _, problem, passages = self._stored[found[0].path]
        if not passages:
            raise ReadspanError(f"{question.file} cannot be read: {problem}.")
        return found[0].path

    @property
    def paths(self) -> list[str]:
        return [path for path, (_, _, passages) in self._stored.items() if passages]

    def passages_of(self, path: str) -> list[Passage]:
        return self._index.passages_of(path)

    def index_for(self, question: DocumentQuestion) -> Index:
        if not question.alone:
            return self._index
        index = Index()
        index.change([Entry(self.path_of(question) or "", "", "", self._passages(question))])
        return index

    def locate(self, question: DocumentQuestion) -> Occurrence | None:
        return locate(question, self._passages(question))

    def path_with(self, question: DocumentQuestion, passage: Passage) -> str | None:
        """Find the file of the passage in which `locate` placed a label that names no file."""
        return next((hit.path for hit in self._likely(question) if hit.passage == passage), None)

    def _likely(self, question: DocumentQuestion) -> list[Hit]:
        return self._index.search(" ".join(question.answers), 50)

    def _passages(self, question: DocumentQuestion) -> list[Passage]:
        path = self.path_of(question)
        if path is None:
            return [hit.passage for hit in self._likely(question)]
        return self.passages_of(path)


def as_labelled(folder: LabelledFolder, question: DocumentQuestion) -> Situation:
    return Situation(question, folder.index_for(question), folder.path_of(question))
