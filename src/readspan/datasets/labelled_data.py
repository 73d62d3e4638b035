"""Files of labels of either kind: questions on contexts, and questions on folders."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from readspan.datasets.document_questions import QuestionSet, folder_of, read_question_set
from readspan.datasets.examples import Example
from readspan.datasets.loading import LoadOptions, Use, read_examples
from readspan.errors import ReadspanError


@dataclass(frozen=True)
class LabelledData:
    examples: list[Example] = field(default_factory=list)
    sets: list[QuestionSet] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.examples) + sum(len(each.questions) for each in self.sets)


def read_labelled(
    paths: Iterable[Path],
    use: Use,
    options: LoadOptions,
    documents: Path | None,
    notify: Callable[[str], None],
) -> LabelledData:
    data = LabelledData()
    for path in paths:
        if folder := folder_of(path, documents, options):
            data.sets.append(read_question_set(path, folder, options, options.on_invalid(notify)))
        else:
            data.examples.extend(read_examples(path, use, options, notify))
    return data


def check_documents_used(documents: Path | None, *data: LabelledData) -> None:
    if documents and not any(each.sets for each in data):
        raise ReadspanError("These questions have contexts of their own: drop --documents.")
