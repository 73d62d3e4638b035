"""Items from questions on a folder: the answer's passage, with retrieval's wrong ones as rivals."""

from collections.abc import Callable, Iterator
from functools import cache

from readspan.datasets.document_questions import QuestionSet
from readspan.documents.labelled import LabelledFolder
from readspan.documents.locating import holds_answer
from readspan.text.blocks import Context
from readspan.training.items import EncodedWindow, Item, ItemMaker, holding

_RIVALS = 12


def document_items(
    questions: QuestionSet, maker: ItemMaker, invalid: Callable[[str], None]
) -> Iterator[Item]:
    folder = LabelledFolder(questions)

    @cache
    def windows(context: Context) -> list[EncodedWindow]:
        return maker.windows(context)

    for question in folder.usable(invalid, placed=True):
        hits = folder.index_for(question).search(question.question, _RIVALS)
        rivals = [
            window
            for hit in hits
            if not holds_answer(question, hit.passage)
            for window in windows(hit.passage.context)[:1]
        ]
        span = None
        if place := folder.locate(question):
            found = holding(place.start, place.end, windows(place.passage.context))
            if found is None:
                invalid(f"{questions.source}, {question.place}: no window holds the whole answer.")
                continue
            window, span = found
        elif rivals:
            window = rivals[0]
        else:
            continue
        article = f"{questions.folder} {question.file}"
        yield maker.item(question.question, window, span, article, rivals, in_document=True)
