"""Variations for documents: titles given, dropped and swapped, and questions as keywords."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from readspan.text import marks
from readspan.text.lexicon import NEGATION, STARTS_SENTENCE, STEM, Words
from readspan.training.augmentation.editing import Editor
from readspan.training.items import Item

_TELLING = 0.4
_LONGEST_TITLE = 14
_UNTYPED = (
    "what which is are was were do does did the a an i my we our you your it of to can have has s"
)
_ASKING = "who when where why how"


def is_title(words: Words) -> NDArray[np.bool_]:
    """Mark the titles and headings that are lent to a window."""
    marked = words["marks"]
    lent: NDArray[np.bool_] = (marked & marks.LENT > 0) & (marked & marks.IN_LABEL == 0)
    return lent


def give_title(item: Item, editor: Editor) -> Item:
    """Put the article's name above a context, as a file's name stands above a passage."""
    name = item.article.rpartition("/")[2].replace("_", " ").replace("-", " ")
    if not name.strip():
        return item
    title = editor.encode(name)[:_LONGEST_TITLE].copy()
    title["marks"] = marks.LENT | marks.IN_TITLE
    title["marks"][0] |= marks.STARTS_LINE | marks.STARTS_BLOCK
    title["marks"][-1] |= marks.ENDS_LINE | marks.ENDS_BLOCK
    return _under(item, title)


def drop_titles(item: Item) -> Item:
    return _under(item, item.context[:0])


def swap_titles(item: Item, other: Item) -> Item:
    """Make the question unanswerable: it names this document, and the passage is another's."""
    own, foreign = is_title(item.context), other.context[is_title(other.context)]
    asked = item.question["forms"][item.question["rarity"] > _TELLING, STEM]
    is_name = own & (item.context["marks"] & marks.IN_TITLE > 0)
    named = np.intersect1d(asked, item.context["forms"][is_name, STEM])
    foreign = foreign[foreign["marks"] & marks.IN_TITLE > 0]
    rest = np.concatenate([foreign, item.context[~is_name]])
    if not len(foreign) or not len(named) or np.isin(named, rest["forms"][:, STEM]).any():
        return item
    return replace(item, context=rest, span=None)


def as_keywords(item: Item, editor: Editor, rng: Generator) -> Item:
    """Leave out the little words, as people do in a search box."""
    question = item.question
    is_left_out = editor.among(question, _UNTYPED) & (question["flags"][:, NEGATION] == 0)
    is_left_out &= (rng.random(len(question)) < 0.9) | ~editor.among(question, _ASKING).any()
    if is_left_out.sum() > len(question) - 2:
        return item
    question = question[~is_left_out]
    question["flags"][0, STARTS_SENTENCE] = 1
    return replace(item, question=question)


def _under(item: Item, title: Words) -> Item:
    is_old = is_title(item.context)
    moved = len(title) - int(is_old.sum())
    span = item.span and (item.span[0] + moved, item.span[1] + moved)
    return replace(item, context=np.concatenate([title, item.context[~is_old]]), span=span)
