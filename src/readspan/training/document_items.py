"""Items from questions on a folder."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from readspan.training.items import Item, ItemMaker, holding
from readspan.training.lessons import Lesson


def document_items(
    lessons: Iterable[Lesson], maker: ItemMaker, invalid: Callable[[str], None]
) -> Iterator[Item]:
    windows = cache(maker.windows)
    for lesson in lessons:
        rivals = [window for context in lesson.rivals for window in windows(context)[:1]]
        own = windows(lesson.context)
        found = holding(*lesson.span, own) if lesson.span else (own[0], None) if own else None
        if found:
            window, span = found
            yield maker.item(
                lesson.question, window, span, lesson.article, rivals, in_document=True
            )
        elif lesson.span:
            invalid(f"{lesson.place}: no window holds the whole answer.")
