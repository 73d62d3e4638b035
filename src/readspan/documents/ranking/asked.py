"""A question's words, and how much of them a text has."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate

import numpy as np

from readspan.documents.index.store import Index
from readspan.documents.ranking.expectations import expected_answer
from readspan.documents.ranking.terms import as_terms, row_by_row, terms_of, unit_vectors
from readspan.text.stems import content_words

# Cosines between word vectors count for nothing up to this.
_UNRELATED = 0.35
_MOST_ALIKE = 0.999  # Only the same stem gives 1.


class Asked:
    """Each word is weighed by how rare it is in English and in the collection."""

    def __init__(self, question: str, index: Index) -> None:
        self.question, self.size = question, index.size()
        # "Who is it?" has only stop words, and then stands as one word that no text has.
        self.words = content_words(question) or [question.encode(errors="replace").decode()]
        self.terms = as_terms(self.words)
        self.counts = np.array([index.count(word) for word in self.words])
        rows = self.terms["row"]
        self.rarities = np.clip((np.log(np.where(rows, rows, 1e6)) - 4) / 6, 0.05, 1)
        in_collection = np.log((self.size + 1) / (np.maximum(self.counts, 1) + 0.5))
        self.weights = self.rarities * (1 + in_collection)
        self.weights /= self.weights.sum()
        capitalised = set(re.findall(r"(?<=\s)[^\W\d_]+", question)) - set(self.words)
        names = {word.lower() for word in capitalised if not question.istitle()}
        self.is_name = np.array([word in names for word in self.words]) | (self.rarities > 0.99)
        self.is_number = np.array([word[0].isdigit() for word in self.words])
        self.fits = expected_answer(question)
        self.in_file = cache(lambda path: np.array(index.file_has(path, self.words)))
        self.vectors = unit_vectors(rows)
        self._of_texts: dict[str, np.ndarray] = {}

    def likeness(self, texts: Sequence[str]) -> np.ndarray:
        """Give (texts, question): how like each of its words the likest of a text's is."""
        self.read(texts)
        return np.array([self._of_texts[text] for text in texts])

    def read(self, texts: Iterable[str]) -> None:
        """Work out the likeness of many texts at once, which is quicker than one by one."""
        new = {text: terms_of(text) for text in texts if text not in self._of_texts}
        if not new:
            return
        terms = np.concatenate(list(new.values()))
        rows, places = np.unique(terms["row"], return_inverse=True)
        cosines = row_by_row(unit_vectors(rows), self.vectors.T)[places]
        alike = np.clip((cosines - _UNRELATED) / (1 - _UNRELATED), 0, _MOST_ALIKE)
        alike[terms["stem"][:, None] == self.terms["stem"]] = 1
        starts = [0, *accumulate(map(len, new.values()))][:-1]
        self._of_texts.update(zip(new, np.maximum.reduceat(alike, starts), strict=True))
