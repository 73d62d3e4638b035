"""Turn a folder's questions into lessons: the answer's passage, and hard negatives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from readspan.datasets.document_questions import QuestionSet
from readspan.evaluation.labelled_folder import LabelledFolder
from readspan.evaluation.locating import holds_answer
from readspan.text.blocks import Context

_RIVALS = 12


@dataclass(frozen=True)
class Lesson:
    question: str
    context: Context
    span: tuple[int, int] | None  # The answer's characters.
    rivals: list[Context]  # Passages without the answer, those most like the question first.
    is_soft: bool = False  # An adapter learns what its base model says, in place of the span.
    article: str = ""
    place: str = ""  # In its file of labels.


def lessons_of(questions: QuestionSet, invalid: Callable[[str], None]) -> Iterator[Lesson]:
    folder = LabelledFolder(questions)
    for asked in folder.usable(invalid, placed=True):
        hits = folder.index_for(asked).search(asked.question, _RIVALS)
        rivals = [hit.passage.context for hit in hits if not holds_answer(asked, hit.passage)]
        if found := folder.locate(asked):
            context, span = found.passage.context, (found.start, found.end)
        elif rivals:
            context, span = rivals[0], None
        else:
            continue
        article, place = f"{questions.folder} {asked.file}", f"{questions.source}, {asked.place}"
        yield Lesson(asked.question, context, span, rivals, article=article, place=place)
