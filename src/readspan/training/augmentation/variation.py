"""Vary an item each time it is drawn: shorter to train faster, and closer to what people type."""

from collections import defaultdict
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
    Lexicon,
    Words,
    matched_rarity,
    part_numbers,
    sentence_numbers,
)
from readspan.text.marks import IN_HEADING, IN_TITLE
from readspan.text.vectors import NO_VECTOR
from readspan.training.augmentation.editing import Editor, flagged_runs, is_plain_word
from readspan.training.augmentation.retelling import Reteller
from readspan.training.augmentation.titles import (
    as_keywords,
    drop_titles,
    give_title,
    is_title,
    swap_titles,
)
from readspan.training.items import Item
from readspan.training.recipe import Recipe

# How often a crop keeps one sentence, two and three.
_CROPS = (1,) * 3 + (2,) * 13 + (3,) * 4
# A natural question keeps a context of fewer tokens whole: a crop could drop the tempting value.
_SHORT = 110
_RARE = 0.4
_DRAWS = 12
_LEAST_SIBLINGS = 12
# SQuAD's unanswerable questions are written to mislead, which people who ask of their own text
# seldom do. So these are retold less often than the rest.
_RETOLD_UNANSWERABLE = 0.25
_DO = "do does did"
_AUXILIARIES = f"{_DO} is are was were has have had can could will would"
# Shares of negations.
_CONTRACTED, _NEVER = 0.25, 0.2


class Augmenter:
    """Applies each variation at the recipe's rate. `items` supplies other articles' text."""

    def __init__(self, items: Sequence[Item], lexicon: Lexicon, recipe: Recipe) -> None:
        self._items, self._reteller, self._recipe = items, Reteller(lexicon), recipe
        self._articles: dict[str, dict[int, Item]] = defaultdict(dict)
        for item in items if recipe.sibling_contexts else ():
            self._articles[item.article][id(item.context)] = item

    def vary(self, item: Item, progress: float, rng: Generator) -> Item:
        recipe, items, reteller = self._recipe, self._items, self._reteller

        def happens(rate: float) -> bool:
            return rng.random() < rate

        is_honest = item.span is not None or item.is_natural
        if item.rivals and happens(recipe.other_windows):
            # Any window may come up, and those most like the question far more often.
            rival = item.rivals[int((len(item.rivals) + 1) ** rng.random()) - 1]
            item = replace(
                item, context=rival.words, lower_case_context=rival.lower_case, span=None
            )
        elif self._articles and not item.in_document and happens(recipe.sibling_contexts):
            item = with_sibling(item, list(self._articles[item.article].values()), rng)
        if happens(recipe.retold * (1 if item.span else _RETOLD_UNANSWERABLE)):
            item = reteller.retell(item, rng)
        if happens(recipe.lower_case_contexts):
            item = replace(item, context=item.lower_case_context, question=item.lower_case_question)
        elif happens(recipe.lower_case_questions):
            item = replace(item, question=item.lower_case_question)

        if happens(recipe.unrelated_contexts):
            if other := unrelated(item, items, rng):
                item = replace(item, context=other.context, span=None)
        elif happens(recipe.cut_answers):
            item = cut_answer(item)
        elif happens(recipe.swapped_names):
            item = swap_name(item, rng)
        elif happens(recipe.negated) and not (item.in_document or item.is_natural):
            item, is_honest = negate(item, reteller, rng), False
        if recipe.text_version > 1 and (is_honest or item.in_document):
            item = self._as_in_a_folder(item, rng)

        if happens(recipe.crop_early if progress < recipe.crop_until else recipe.crop_late):
            if not (item.is_natural and len(item.context) < _SHORT):
                item = crop(item, _CROPS[rng.integers(len(_CROPS))], rng)
        elif happens(recipe.padded_contexts):
            other = unrelated(item, items, rng)
            if other and not (is_title(item.context).any() or other.in_document):
                item = pad(item, other.context, recipe.window, before=happens(0.5))
        return hide_words(item, recipe.hidden_words, rng)

    def _as_in_a_folder(self, item: Item, rng: Generator) -> Item:
        """Vary a naturally worded question. SQuAD's adversarial ones are left as they are."""
        recipe = self._recipe
        if rng.random() < recipe.keyword_questions:
            item = as_keywords(item, self._reteller, rng)
        if not item.in_document:
            return give_title(item, self._reteller) if rng.random() < recipe.given_titles else item
        if item.span and rng.random() < recipe.dropped_titles:
            return drop_titles(item)
        if item.span and rng.random() < recipe.swapped_titles:
            others = (self._items[at] for at in rng.integers(len(self._items), size=_DRAWS))
            return swap_titles(item, next((other for other in others if other.in_document), item))
        return item


def with_sibling(item: Item, article: Sequence[Item], rng: Generator) -> Item:
    """Ask the question of another paragraph of its article, which is on its subject."""
    if not item.span or len(article) < _LEAST_SIBLINGS:
        return item
    answer = item.context[item.span[0] : item.span[1] + 1]
    rarest, own = (
        _stems(answer)[answer["rarity"].argmax()],
        matched_rarity(item.question, item.context),
    )
    drawn = (article[at] for at in rng.integers(len(article), size=_LEAST_SIBLINGS // 2))
    alike = [
        (matched_rarity(item.question, o.context), o)
        for o in drawn
        if rarest not in _stems(o.context)
    ]
    # One that has as much of the question as its own paragraph may well answer it.
    merit, other = max((e for e in alike if e[0] < own), key=lambda e: e[0], default=(0, item))
    if not merit:
        return item
    return replace(
        item, context=other.context, lower_case_context=other.lower_case_context, span=None
    )


def unrelated(item: Item, items: Sequence[Item], rng: Generator) -> Item | None:
    """Draw text that does not answer the question. Another article might: leases are all alike."""
    most = matched_rarity(item.question, item.context) / 2
    for index in rng.integers(len(items), size=_DRAWS):
        other = items[int(index)]
        if other.article != item.article and matched_rarity(item.question, other.context) < most:
            return other
    return None


def crop(item: Item, sentences: int, rng: Generator) -> Item:
    """Keep the answer's sentence, and those that share the most rare stems with the question."""
    numbers = part_numbers(item.context)
    places, asked = np.nonzero(_stems(item.context)[:, None] == _stems(item.question))
    found = np.zeros((numbers[-1] + 1, len(item.question)), np.float32)
    found[numbers[places], asked] = item.question["rarity"][asked]
    # A little noise, so that an example meets different rivals in different epochs.
    merit = found.sum(axis=1) + 0.5 * rng.random(len(found))
    # Titles and headings stay, as they do for the skimmer.
    is_heading = item.context["marks"] & (IN_TITLE | IN_HEADING) > 0
    merit[numbers[is_heading]] = -np.inf
    if item.span:
        first, last = numbers[list(item.span)]
        merit[first : last + 1] = np.inf
        sentences = max(sentences, last - first + 1)
    kept = np.zeros(len(merit), bool)
    kept[np.argsort(-merit)[:sentences]] = True
    return _keep(item, kept[numbers] | is_heading)


def cut_answer(item: Item) -> Item:
    """Make the question unanswerable by taking out its sentence, unless the answer recurs."""
    if not item.span:
        return item
    numbers, (first, last) = part_numbers(item.context), item.span
    kept = (numbers < numbers[first]) | (numbers > numbers[last])
    answer = item.context[first : last + 1]
    if (
        not (kept & ~is_title(item.context)).any()
        or _stems(answer)[answer["rarity"].argmax()] in _stems(item.context)[kept]
    ):
        return item
    return _keep(replace(item, span=None), kept)


def swap_name(item: Item, rng: Generator) -> Item:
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
    old, new = swaps[rng.integers(len(swaps))]
    name = item.context[new].copy()
    name["flags"][0, JOINED] = item.question["flags"][old.start, JOINED]
    question = np.concatenate([item.question[: old.start], name, item.question[old.stop :]])
    return replace(item, question=question, span=None)


def negate(item: Item, editor: Editor, rng: Generator) -> Item:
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
    later = verb + 1 + np.flatnonzero(is_plain_word(question[verb + 1 :]))
    if not len(later) or rng.random() < _CONTRACTED:
        edit = slice(verb, verb + 1), "didn't"  # The lexicon reads all such words alike.
    else:
        at = int(rng.choice(later[:2])) if editor.among(question, _DO)[verb] else verb + 1
        edit = slice(at, at), "never" if rng.random() < _NEVER else "not"
    return replace(editor.edited(item, [edit], []), span=None)


def pad(item: Item, other: Words, window: int, *, before: bool) -> Item:
    """Fill the window with unrelated text."""
    other = other[: max(window - len(item.context), 0)]
    if not before:
        return replace(item, context=np.concatenate([item.context, other]))
    span = item.span and (item.span[0] + len(other), item.span[1] + len(other))
    return replace(item, context=np.concatenate([other, item.context]), span=span)


def hide_words(item: Item, rate: float, rng: Generator) -> Item:
    """Take the vectors from some rare words, on both sides alike, as if the table lacked them."""
    is_hidden = rng.random(251) < rate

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
