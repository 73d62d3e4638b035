"""Retell an encyclopaedia's example as people write: in the first person, and asked loosely.

Wikipedia hardly ever says "I" or "you", and no question about it says "the author". A network that
has never met them takes each for a sign that the question is about something else.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from readspan.text.lexicon import CAPITALISED, STARTS_SENTENCE, STEM, Lexicon
from readspan.training.augmentation.editing import (
    Edit,
    Editor,
    flagged_runs,
    is_plain_word,
    runs_of,
)
from readspan.training.items import Item


@dataclass(frozen=True)
class _Voice:
    subject: str
    object: str
    possessive: str
    pronouns: dict[str, str]  # The third person's, and what each becomes.
    called: tuple[str, ...]  # What a question may call whoever speaks.


_ROLES = ("author", "writer", "user", "poster", "person", "speaker", "reviewer", "customer")
_ONE = _Voice(
    *("I", "me", "my"),
    {"he": "I", "she": "I", "him": "me", "his": "my", "her": "my", "himself": "myself"},
    ("I", "I", "you", "he", "she", "they", "this person", *(f"the {role}" for role in _ROLES)),
)
_MANY = _Voice(
    *("we", "us", "our"),
    {"they": "we", "them": "us", "their": "our", "its": "our"},
    ("we", "we", "you", "they", "they", "the company", "the author", "the sender"),
)
_POSSESSIVES = {"I": "my", "we": "our", "you": "your", "he": "his", "she": "her", "they": "their"}
_OWNS = "0's"  # A clitic is a token only after a word.
_PREPOSITIONS = "to for with by of from on about against"
_OPENERS = (
    *("I think", "I guess", "I know", "I heard", "I feel like", "I'm pretty sure", "I've found"),
    *("I mean,", "Honestly,", "So", "Also", "But", "Well,", "Yeah,", "Anyway,", "You know,"),
    *("My friend says", "If you ask me,", "I don't know why, but", "It's weird, but"),
)
_ASIDES = (
    *("Hi all,", "Thanks!", "Hope that helps.", "I'm not sure what to do.", "Any ideas?"),
    *("I really like it.", "That's just my opinion.", "Let me know if you can't.", "Sorry..."),
    *("It doesn't bother me.", "You should try it.", "I didn't expect that!", "What do you think?"),
)
_FRAMES = tuple(f"according to the {role}" for role in _ROLES)
# Shares of sentences, and of questions.
_OPENED, _INTERRUPTED = 0.3, 0.15
_FRAMED, _REWORDED = 0.15, 0.5
# A reworded word becomes one of its nearest few among the commonest words.
_NEIGHBOURS, _COMMON_WORDS = 4, 12_000


class Reteller(Editor):
    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon)
        self._neighbours = lru_cache(None)(self._nearest)
        rows = np.arange(1, min(len(lexicon.table.words), _COMMON_WORDS) + 1, dtype=np.int32)
        common = lexicon.table.lookup(rows)
        self._common = common / (np.linalg.norm(common, axis=1, keepdims=True) + 1e-6)

    def retell(self, item: Item, rng: Generator) -> Item:
        """Keep the label: the answer's words stay, but for their pronouns."""
        if item.in_document:
            return self.edited(item, self._reworded(item, rng), [])
        asked, told = self._first_person(item, rng)
        item = self.edited(item, asked, told)
        return self.edited(item, self._loosely(item, rng), _chatter(item, rng))

    def _first_person(self, item: Item, rng: Generator) -> tuple[list[Edit], list[Edit]]:
        """Make the speaker of someone whom both sides name, and who is not the answer."""
        question, context = item.question, item.context
        answer = context[item.span[0] : item.span[1] + 1] if item.span else context[:0]
        is_place = np.roll(self.among(question, "in at"), 1)
        names = [
            run
            for run in flagged_runs(question, CAPITALISED)
            for last in [question["forms"][run.stop - 1, STEM]]
            if not is_place[run.start]
            and last in context["forms"][:, STEM]
            and not np.isin(question["forms"][run, STEM], answer["forms"][:, STEM]).any()
        ]
        if not names:
            return [], []
        name = names[rng.integers(len(names))]
        is_group = bool(self.among(question, "the")[name.start - 1])
        if not is_group and not self.among(context, "he she his her").any():
            return [], []
        voice = _MANY if is_group else _ONE
        called, stop = _pick(voice.called, rng), name.stop
        if called in _POSSESSIVES and self.among(question[stop : stop + 1], _OWNS).any():
            called, stop = _POSSESSIVES[called], stop + 1
        asked = [(slice(name.start - is_group, stop), called)]

        is_name = np.isin(context["forms"][:, STEM], question["forms"][name, STEM])
        is_name &= context["flags"][:, CAPITALISED] > 0
        follows = np.roll(self.among(context, _PREPOSITIONS), 1)
        has_article = np.roll(self.among(context, "the"), 1)
        owns = np.append(self.among(context, _OWNS), False)
        told: list[Edit] = []
        for run in runs_of(is_name):
            first = run.start - int(run.start > 0 and has_article[run.start])
            word = voice.object if follows[first] else voice.subject
            word = voice.possessive if owns[run.stop] else word
            told.append((slice(first, run.stop + int(owns[run.stop])), word))
        for old, new in voice.pronouns.items():
            places = np.flatnonzero(self.among(context, old) & ~is_name).tolist()
            told += [(slice(at, at + 1), new) for at in places]
        return asked, told

    def _loosely(self, item: Item, rng: Generator) -> list[Edit]:
        """Reword the question, or say whose view is asked for."""
        edits = self._reworded(item, rng)
        if rng.random() < _FRAMED:
            at = len(item.question) * int(rng.integers(2))
            edits.append((slice(at, at), _pick(_FRAMES, rng)))
        return edits

    def _reworded(self, item: Item, rng: Generator) -> list[Edit]:
        """Put one word of an answerable question another way."""
        question, edits = item.question, []
        is_open = np.isin(question["forms"][:, STEM], item.context["forms"][:, STEM])
        is_open &= is_plain_word(question)
        if item.span and is_open.sum() > 1 and rng.random() < _REWORDED:
            at = int(rng.choice(np.flatnonzero(is_open)))
            if others := self._neighbours(int(question["row"][at])):
                edits.append((slice(at, at + 1), _pick(others, rng)))
        return edits

    def _nearest(self, row: int) -> tuple[str, ...]:
        table = self._lexicon.table
        nearness = self._common @ table.lookup(np.array([row], np.int32))[0]
        stem = self.encode(table.words[row - 1])["forms"][0, STEM]
        nearest = (table.words[index] for index in np.argsort(-nearness)[: 3 * _NEIGHBOURS])
        others = [w for w in nearest if w.isalpha() and self.encode(w)["forms"][0, STEM] != stem]
        return tuple(others[:_NEIGHBOURS])


def _chatter(item: Item, rng: Generator) -> list[Edit]:
    """Open some sentences as a speaker would, and put an aside before others."""
    first, last = item.span or (0, 0)
    edits = []
    for at in np.flatnonzero(item.context["flags"][:, STARTS_SENTENCE]).tolist():
        draw = rng.random()
        if draw < _OPENED + _INTERRUPTED and not first < at <= last:
            edits.append((slice(at, at), _pick(_OPENERS if draw < _OPENED else _ASIDES, rng)))
    return edits


def _pick(texts: tuple[str, ...], rng: Generator) -> str:
    return texts[rng.integers(len(texts))]
