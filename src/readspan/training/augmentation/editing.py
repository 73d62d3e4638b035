"""Change an encoded item's words, keeping its label on the same answer."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from readspan.text.lexicon import JOINED, LOWER_CASE, STARTS_SENTENCE, Lexicon, Words
from readspan.text.tokens import Tokens
from readspan.training.items import Item

# A word rarer than this has a meaning of its own.
_CONTENT_RARITY = 0.25

# The tokens to take out, and the text to put there.
Edit = tuple[slice, str]


class Editor:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.encode = lru_cache(None)(self._encoded)

    def edited(self, item: Item, asked: list[Edit], told: list[Edit]) -> Item:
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
        self, words: Words, lower_case: Words, edits: list[Edit]
    ) -> tuple[Words, Words, NDArray[np.intp]]:
        """Edit a text in both its cases, and give each old token's new place."""
        words = words.copy()
        parts, lower_parts, moved, done = [], [], np.arange(len(words)), 0
        for old, text in sorted(edits, key=lambda edit: (edit[0].start, edit[0].stop)):
            if old.start < done:
                continue
            opens = old.start < len(words) and words["flags"][old.start, STARTS_SENTENCE]
            new = self.encode(text[0].upper() + text[1:] if opens else text).copy()
            lower_new = self.encode(text.lower()).copy()
            new["flags"][0, STARTS_SENTENCE] = lower_new["flags"][0, STARTS_SENTENCE] = opens
            if old.start < old.stop:
                new["marks"][0] = lower_new["marks"][0] = words["marks"][old.start]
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

    def among(self, words: Words, listed: str) -> NDArray[np.bool_]:
        forms = self.encode(listed)["forms"][:, LOWER_CASE]
        found: NDArray[np.bool_] = (words["forms"][:, LOWER_CASE, None] == forms).any(axis=1)
        return found

    def _encoded(self, text: str) -> Words:
        return self._lexicon.encode(Tokens.in_text(text))


def runs_of(is_chosen: NDArray[np.bool_]) -> list[slice]:
    edges = np.flatnonzero(np.diff(is_chosen, prepend=False, append=False)).tolist()
    return list(map(slice, edges[::2], edges[1::2]))


def flagged_runs(words: Words, flag: int) -> list[slice]:
    """Find the runs of tokens with this flag, apart from a sentence's first token."""
    return runs_of(words["flags"][:, flag] > words["flags"][:, STARTS_SENTENCE])


def is_plain_word(words: Words) -> NDArray[np.bool_]:
    """Mark the content words that are not names, numbers or the like."""
    return (words["rarity"] > _CONTENT_RARITY) & ~words["flags"][:, : JOINED - 1].any(1)
