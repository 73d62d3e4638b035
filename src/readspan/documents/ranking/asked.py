"""A question's words, as the matcher sees them."""

import re
from collections.abc import Sequence

import numpy as np

from readspan.documents.index.store import Index
from readspan.documents.ranking.terms import as_terms, unit_vectors
from readspan.text.stems import content_words


class Asked:
    """Each word is weighed by how rare it is in English and in the collection."""

    def __init__(self, question: str, index: Index) -> None:
        self.question, self.size, self._index = question, index.size(), index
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
        self.vectors = unit_vectors(rows)

    def in_files(self, paths: Sequence[str]) -> np.ndarray:
        """Say whether each of these files has each word: (paths, words)."""
        having = self._index.files_having(self.words, paths)
        return np.array([[path in files for files in having] for path in paths], np.float32)
