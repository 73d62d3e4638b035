"""A question's words, and how much of them a text has."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from readspan.documents.index.store import Index
from readspan.documents.ranking.expectations import expected_answer
from readspan.models.opening import bundled_lexicon
from readspan.text.stems import content_words, stems_of

# Cosines between word vectors count for nothing up to this.
_UNRELATED = 0.35
_MOST_ALIKE = 0.999  # Only the same stem gives 1.


class Asked:
    """Each word is weighed by how rare it is in English and in the collection."""

    def __init__(self, question: str, index: Index) -> None:
        table = bundled_lexicon().table
        self.words, self.size = content_words(question), index.size()
        self._stems = np.array(stems_of(self.words), object)
        self.counts = np.array([index.count(word) for word in self.words])
        rows = np.array([table.row_of(word, word) for word in self.words], np.int32)
        in_english = np.clip((np.log(np.where(rows, rows, 1e6)) - 4) / 6, 0.05, 1)
        weights = in_english * (1 + np.log((self.size + 1) / (np.maximum(self.counts, 1) + 0.5)))
        self.weights = weights / (weights.sum() or 1)
        capitalised = set(re.findall(r"(?<=\s)[^\W\d_]+", question)) - set(self.words)
        names = {word.lower() for word in capitalised if not question.istitle()}
        self.is_name = np.array([word in names for word in self.words], bool) | (in_english > 0.99)
        self.is_number = np.array([word[0].isdigit() for word in self.words], bool)
        self.fits = expected_answer(question)
        self.in_file = cache(lambda path: np.array(index.file_has(path, self.words), bool))
        self._vectors = _unit_vectors(self.words)
        self._of_texts: dict[str, np.ndarray] = {}

    def share(self, *texts: str) -> float:
        return float(self.weights @ self.in_any(texts))

    def in_any(self, texts: Sequence[str]) -> np.ndarray:
        return np.array(self.likeness(texts).max(axis=0) == 1)

    def likeness(self, texts: Sequence[str]) -> np.ndarray:
        """Give (texts, question): how like each of its words the likest of a text's is."""
        self.read(texts)
        return np.array([self._of_texts[text] for text in texts])

    def read(self, texts: Iterable[str]) -> None:
        """Work out the likeness of many texts at once, which is quicker than one by one."""
        new = {text: content_words(text) for text in texts if text not in self._of_texts}
        if not new:
            return
        words = list(dict.fromkeys(word for each in new.values() for word in each))
        cosines = _unit_vectors(words) @ self._vectors.T
        alike = np.clip((cosines - _UNRELATED) / (1 - _UNRELATED), 0, _MOST_ALIKE)
        alike[np.array(stems_of(words), object)[:, None] == self._stems] = 1
        places = {word: at for at, word in enumerate(words)}
        for text, own in new.items():
            self._of_texts[text] = alike[[places[word] for word in own]].max(axis=0, initial=0)


def _unit_vectors(words: Sequence[str]) -> np.ndarray:
    table = bundled_lexicon().table
    vectors = table.lookup(np.array([table.row_of(word, word) for word in words], np.int32))
    return np.array(vectors / (np.sqrt(np.einsum("wd,wd->w", vectors, vectors))[:, None] + 1e-6))
