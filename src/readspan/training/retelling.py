"""Retell an encyclopaedia's example as people write: in the first person, and asked loosely.

Wikipedia hardly ever says "I" or "you", and no question about it says "the author". A network that
has never met them takes each for a sign that the question is about something else.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from readspan.text.lexicon import (
    CAPITALISED,
    JOINED,
    LOWER_CASE,
    STARTS_SENTENCE,
    STEM,
    Lexicon,
    Words,
)
from readspan.text.tokens import Tokens, find_tokens
from readspan.training.items import Item, flagged_runs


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
_CONTENT_RARITY = 0.25

# The tokens to take out, and the text to put there.
_Edit = tuple[slice, str]


class Reteller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._encode = lru_cache(None)(self._encoded)
        self._neighbours = lru_cache(None)(self._nearest)
        rows = np.arange(1, min(len(lexicon.table.words), _COMMON_WORDS) + 1, dtype=np.int32)
        common = lexicon.table.lookup(rows)
        self._common = common / (np.linalg.norm(common, axis=1, keepdims=True) + 1e-6)

    def retell(self, item: Item, chance: Generator) -> Item:
        """Keep the label: the answer's words stay, but for their pronouns."""
        asked, told = self._first_person(item, chance)
        item = self._edited(item, asked, told)
        return self._edited(item, self._loosely(item, chance), _chatter(item, chance))

    def _first_person(self, item: Item, chance: Generator) -> tuple[list[_Edit], list[_Edit]]:
        """Make the speaker of someone whom both sides name, and who is not the answer."""
        question, context = item.question, item.context
        answer = context[item.span[0] : item.span[1] + 1] if item.span else context[:0]
        is_place = np.roll(self._among(question, "in at"), 1)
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
        name = names[chance.integers(len(names))]
        is_group = bool(self._among(question, "the")[name.start - 1])
        if not is_group and not self._among(context, "he she his her").any():
            return [], []
        voice = _MANY if is_group else _ONE
        called, stop = _pick(voice.called, chance), name.stop
        if called in _POSSESSIVES and self._among(question[stop : stop + 1], _OWNS).any():
            called, stop = _POSSESSIVES[called], stop + 1
        asked = [(slice(name.start - is_group, stop), called)]

        is_name = np.isin(context["forms"][:, STEM], question["forms"][name, STEM])
        is_name &= context["flags"][:, CAPITALISED] > 0
        follows = np.roll(self._among(context, _PREPOSITIONS), 1)
        has_article = np.roll(self._among(context, "the"), 1)
        owns = np.append(self._among(context, _OWNS), False)
        told: list[_Edit] = []
        edges = np.flatnonzero(np.diff(is_name, prepend=False, append=False)).tolist()
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            first = start - int(start > 0 and has_article[start])
            word = voice.object if follows[first] else voice.subject
            told.append(
                (slice(first, stop + int(owns[stop])), voice.possessive if owns[stop] else word)
            )
        for old, new in voice.pronouns.items():
            places = np.flatnonzero(self._among(context, old) & ~is_name).tolist()
            told += [(slice(at, at + 1), new) for at in places]
        return asked, told

    def _loosely(self, item: Item, chance: Generator) -> list[_Edit]:
        """Put one word of an answerable question another way, or say whose view is asked for."""
        question, edits = item.question, []
        is_open = np.isin(question["forms"][:, STEM], item.context["forms"][:, STEM])
        is_open &= (question["rarity"] > _CONTENT_RARITY) & ~question["flags"][:, : JOINED - 1].any(
            1
        )
        if item.span and is_open.sum() > 1 and chance.random() < _REWORDED:
            at = int(chance.choice(np.flatnonzero(is_open)))
            if others := self._neighbours(int(question["row"][at])):
                edits.append((slice(at, at + 1), _pick(others, chance)))
        if chance.random() < _FRAMED:
            at = len(question) * int(chance.integers(2))
            edits.append((slice(at, at), _pick(_FRAMES, chance)))
        return edits

    def _edited(self, item: Item, asked: list[_Edit], told: list[_Edit]) -> Item:
        question, lower_question, _ = self._spliced(item.question, item.lower_case_question, asked)
        context, lower_context, moved = self._spliced(item.context, item.lower_case_context, told)
        return replace(
            item,
            question=question,
            context=context,
            span=item.span and (int(moved[item.span[0]]), int(moved[item.span[1]])),
            lower_case_question=lower_question,
            lower_case_context=lower_context,
        )

    def _spliced(
        self, words: Words, lower_case: Words, edits: list[_Edit]
    ) -> tuple[Words, Words, NDArray[np.intp]]:
        """Edit a text in both its cases, and give each old token's new place."""
        words = words.copy()
        parts, lower_parts, moved, done = [], [], np.arange(len(words)), 0
        for old, text in sorted(edits, key=lambda edit: (edit[0].start, edit[0].stop)):
            if old.start < done:
                continue
            opens = old.start < len(words) and words["flags"][old.start, STARTS_SENTENCE]
            new = self._encode(text[0].upper() + text[1:] if opens else text).copy()
            lower_new = self._encode(text.lower()).copy()
            new["flags"][0, STARTS_SENTENCE] = lower_new["flags"][0, STARTS_SENTENCE] = opens
            if opens and old.start == old.stop and not new["is_stop"][-1]:
                lower_case = lower_case.copy()
                lower_case["flags"][old.start, STARTS_SENTENCE] = 0
                words["flags"][old.start, STARTS_SENTENCE] = 0
                if words["rarity"][old.start] < _CONTENT_RARITY:
                    words[old.start] = lower_case[old.start]
            parts += [words[done : old.start], new]
            lower_parts += [lower_case[done : old.start], lower_new]
            moved[old] = moved[old][:1]
            moved[old.stop :] += len(new) - (old.stop - old.start)
            done = old.stop
        return (
            np.concatenate([*parts, words[done:]]),
            np.concatenate([*lower_parts, lower_case[done:]]),
            moved,
        )

    def _among(self, words: Words, listed: str) -> NDArray[np.bool_]:
        forms = self._encode(listed)["forms"][:, LOWER_CASE]
        found: NDArray[np.bool_] = (words["forms"][:, LOWER_CASE, None] == forms).any(axis=1)
        return found

    def _encoded(self, text: str) -> Words:
        return self._lexicon.encode(Tokens.of(list(find_tokens(text))))

    def _nearest(self, row: int) -> tuple[str, ...]:
        table = self._lexicon.table
        nearness = self._common @ table.lookup(np.array([row], np.int32))[0]
        stem = self._encode(table.words[row - 1])["forms"][0, STEM]
        nearest = (table.words[index] for index in np.argsort(-nearness)[: 3 * _NEIGHBOURS])
        others = [w for w in nearest if w.isalpha() and self._encode(w)["forms"][0, STEM] != stem]
        return tuple(others[:_NEIGHBOURS])


def _chatter(item: Item, chance: Generator) -> list[_Edit]:
    """Open some sentences as a speaker would, and put an aside before others."""
    first, last = item.span or (0, 0)
    edits = []
    for at in np.flatnonzero(item.context["flags"][:, STARTS_SENTENCE]).tolist():
        draw = chance.random()
        if draw < _OPENED + _INTERRUPTED and not first < at <= last:
            edits.append((slice(at, at), _pick(_OPENERS if draw < _OPENED else _ASIDES, chance)))
    return edits


def _pick(texts: tuple[str, ...], chance: Generator) -> str:
    return texts[chance.integers(len(texts))]
