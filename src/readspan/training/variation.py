"""Vary an item each time it is drawn: shorter to train faster, and closer to what people type."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from readspan.text.lexicon import (
    CAPITALISED,
    JOINED,
    NEGATION,
    NUMBER,
    STEM,
    WITHOUT_VECTOR,
    Words,
    sentence_numbers,
)
from readspan.text.vectors import NO_VECTOR
from readspan.training.editing import CONTENT_RARITY, Editor
from readspan.training.items import Item, flagged_runs, likeness
from readspan.training.recipe import Recipe
from readspan.training.retelling import Reteller

# How often a crop keeps one sentence, two and three.
_CROPS = (1,) * 3 + (2,) * 13 + (3,) * 4
_RARE = 0.4
_DRAWS = 12
# SQuAD's unanswerable questions are written to mislead, which people who ask of their own text
# seldom do. So these are retold less often than the rest.
_RETOLD_UNANSWERABLE = 0.25
_DO = "do does did"
_AUXILIARIES = f"{_DO} is are was were has have had can could will would"
# Shares of negations.
_CONTRACTED, _NEVER = 0.25, 0.2


def vary(
    item: Item,
    items: Sequence[Item],
    reteller: Reteller,
    recipe: Recipe,
    progress: float,
    chance: Generator,
) -> Item:
    """Apply each variation at its rate; `items` supplies other articles' text."""

    def happens(rate: float) -> bool:
        return chance.random() < rate

    if item.rivals and happens(recipe.other_windows):
        # Any window may come up, and those most like the question far more often.
        rival = item.rivals[int((len(item.rivals) + 1) ** chance.random()) - 1]
        item = replace(item, context=rival.words, lower_case_context=rival.lower_case, span=None)
    if happens(recipe.retold * (1 if item.span else _RETOLD_UNANSWERABLE)):
        item = reteller.retell(item, chance)
    if happens(recipe.lower_case_contexts):
        item = replace(item, context=item.lower_case_context, question=item.lower_case_question)
    elif happens(recipe.lower_case_questions):
        item = replace(item, question=item.lower_case_question)

    if happens(recipe.unrelated_contexts):
        if other := unrelated(item, items, chance):
            item = replace(item, context=other.context, span=None)
    elif happens(recipe.cut_answers):
        item = cut_answer(item)
    elif happens(recipe.swapped_names):
        item = swap_name(item, chance)
    elif happens(recipe.negated):
        item = negate(item, reteller, chance)

    if happens(recipe.crop_early if progress < recipe.crop_until else recipe.crop_late):
        item = crop(item, _CROPS[chance.integers(len(_CROPS))], chance)
    elif happens(recipe.padded_contexts) and (other := unrelated(item, items, chance)):
        item = pad(item, other.context, recipe.window, before=happens(0.5))
    return hide_words(item, recipe.hidden_words, chance)


def unrelated(item: Item, items: Sequence[Item], chance: Generator) -> Item | None:
    """Draw text that does not answer the question. Another article might: leases are all alike."""
    most = likeness(item.question, item.context) / 2
    for index in chance.integers(len(items), size=_DRAWS):
        other = items[int(index)]
        if other.article != item.article and likeness(item.question, other.context) < most:
            return other
    return None


def crop(item: Item, sentences: int, chance: Generator) -> Item:
    """Keep the answer's sentence, and those that share the most rare stems with the question."""
    numbers = sentence_numbers(item.context)
    places, asked = np.nonzero(_stems(item.context)[:, None] == _stems(item.question))
    found = np.zeros((numbers[-1] + 1, len(item.question)), np.float32)
    found[numbers[places], asked] = item.question["rarity"][asked]
    # A little noise, so that an example meets different rivals in different epochs.
    merit = found.sum(axis=1) + 0.5 * chance.random(len(found))
    if item.span:
        first, last = numbers[list(item.span)]
        merit[first : last + 1] = np.inf
        sentences = max(sentences, last - first + 1)
    kept = np.zeros(len(merit), bool)
    kept[np.argsort(-merit)[:sentences]] = True
    return _keep(item, kept[numbers])


def cut_answer(item: Item) -> Item:
    """Make the question unanswerable by taking out its sentence, unless the answer recurs."""
    if not item.span:
        return item
    numbers, (first, last) = sentence_numbers(item.context), item.span
    kept = (numbers < numbers[first]) | (numbers > numbers[last])
    answer = item.context[first : last + 1]
    if not kept.any() or _stems(answer)[answer["rarity"].argmax()] in _stems(item.context)[kept]:
        return item
    return _keep(replace(item, span=None), kept)


def swap_name(item: Item, chance: Generator) -> Item:
    """Make the question unanswerable by changing a name or number in it for another sentence's."""
    if not item.span:
        return item
    numbers = sentence_numbers(item.context)
    in_sentence = set(_stems(item.context)[numbers == numbers[item.span[0]]].tolist())
    used = in_sentence | set(_stems(item.question).tolist())
    swaps = [
        (old, new)
        for flag in (CAPITALISED, NUMBER)
        for old in flagged_runs(item.question, flag)
        if in_sentence.issuperset(_stems(item.question[old]).tolist())
        for new in flagged_runs(item.context, flag)
        if used.isdisjoint(_stems(item.context[new]).tolist())
    ]
    if not swaps:
        return item
    old, new = swaps[chance.integers(len(swaps))]
    name = item.context[new].copy()
    name["flags"][0, JOINED] = item.question["flags"][old.start, JOINED]
    question = np.concatenate([item.question[: old.start], name, item.question[old.stop :]])
    return replace(item, question=question, span=None)


def negate(item: Item, editor: Editor, chance: Generator) -> Item:
    """Make the question unanswerable by denying in it what the answer's sentence affirms."""
    if not item.span:
        return item
    numbers, question = sentence_numbers(item.context), item.question
    sentence = item.context[numbers == numbers[item.span[0]]]
    verbs = np.flatnonzero(editor.among(question, _AUXILIARIES))
    if not len(verbs) or any(words["flags"][:, NEGATION].any() for words in (question, sentence)):
        return item
    verb = int(verbs[0])
    # "Was not built" stands together, and "did the king not build" has its subject between.
    is_plain = (question["rarity"] > CONTENT_RARITY) & ~question["flags"][:, : JOINED - 1].any(1)
    later = verb + 1 + np.flatnonzero(is_plain[verb + 1 :])
    if not len(later) or chance.random() < _CONTRACTED:
        edit = slice(verb, verb + 1), "didn't"  # The lexicon reads all such words alike.
    else:
        at = int(chance.choice(later[:2])) if editor.among(question, _DO)[verb] else verb + 1
        edit = slice(at, at), "never" if chance.random() < _NEVER else "not"
    return replace(editor.edited(item, [edit], []), span=None)


def pad(item: Item, other: Words, window: int, *, before: bool) -> Item:
    """Fill the window with unrelated text."""
    other = other[: window - len(item.context)]
    if not before:
        return replace(item, context=np.concatenate([item.context, other]))
    span = item.span and (item.span[0] + len(other), item.span[1] + len(other))
    return replace(item, context=np.concatenate([other, item.context]), span=span)


def hide_words(item: Item, rate: float, chance: Generator) -> Item:
    """Take the vectors from some rare words, on both sides alike, as if the table lacked them."""
    is_hidden = chance.random(251) < rate

    def hide(words: Words) -> Words:
        hidden = is_hidden[_stems(words) % len(is_hidden)] & (words["rarity"] > _RARE)
        words = words.copy()
        words["row"][hidden] = NO_VECTOR
        words["rarity"][hidden] = 1
        words["flags"][hidden, WITHOUT_VECTOR] = 1
        return words

    return replace(item, question=hide(item.question), context=hide(item.context))


def _keep(item: Item, kept: NDArray[np.bool_]) -> Item:
    dropped = int((~kept[: item.span[0]]).sum()) if item.span else 0
    span = item.span and (item.span[0] - dropped, item.span[1] - dropped)
    return replace(item, context=item.context[kept], span=span)


def _stems(words: Words) -> NDArray[np.uint32]:
    return words["forms"][:, STEM]
