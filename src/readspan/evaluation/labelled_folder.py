"""A folder with labelled questions: what retrieval finds for each, and where its answer stands."""

from collections.abc import Callable
from pathlib import PurePosixPath

from readspan.datasets.document_questions import DocumentQuestion, QuestionSet
from readspan.documents.index.store import Entry, Index
from readspan.documents.index.updating import update_index
from readspan.documents.passages import Passage
from readspan.documents.sources import Source, find_sources
from readspan.errors import ReadspanError
from readspan.evaluation.locating import Occurrence, locate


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
        index, path = Index(), self.path_of(question) or ""
        index.change([Entry(path, "", "", self.passages_of(path))])
        return index

    def locate(self, question: DocumentQuestion) -> Occurrence | None:
        """Find the label in its file or, if it names none, wherever a search for it leads."""
        if path := self.path_of(question):
            return locate(question, [(path, passage) for passage in self.passages_of(path)])
        hits = self._index.search(" ".join(question.answers), 50)
        return locate(question, [(hit.path, hit.passage) for hit in hits])
