"""A text's content words as numbers, so that many texts are compared with a question at once."""

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np

from readspan.models.opening import bundled_lexicon
from readspan.text.stems import content_words, stem_of

TERM = np.dtype([("row", np.int32), ("stem", np.uint32), ("onset", np.uint32)])
_PACKED, _NO_TERM = struct.Struct("=iII"), bytes(TERM.itemsize)
# Words that begin with the same few letters are often kin: "payable" and "payment", "Sep" and
# "September".
_ONSET = 3
_MOST_PRODUCTS = 200_000  # OpenBLAS uses one thread for up to 262,144 multiplications.


@lru_cache(4096)
def terms_of(text: str) -> bytes:
    """Give a term that matches nothing, so that no text is empty, and then one for each word."""
    return _NO_TERM + b"".join(map(_term, content_words(text)))


def as_terms(words: Sequence[str]) -> np.ndarray:
    return np.frombuffer(b"".join(map(_term, words)), TERM)


@lru_cache(2**16)
def _term(word: str) -> bytes:
    stem, onset = stem_of(word).encode(errors="replace"), word[:_ONSET].encode(errors="replace")
    return _PACKED.pack(bundled_lexicon().table.row_of(word, word), crc32(stem), crc32(onset))


def unit_vectors(rows: np.ndarray) -> np.ndarray:
    vectors = bundled_lexicon().table.lookup(rows)
    vectors *= 1 / (np.sqrt(np.vecdot(vectors, vectors))[:, None] + 1e-6)
    return vectors


def in_blocks(rows: Any, matrix: Any) -> Any:
    """Give `rows @ matrix`, in NumPy or torch.

    One large product would wake BLAS's threads, which then spin on the cores that the reader needs.
    """
    if not isinstance(rows, np.ndarray):
        return rows @ matrix
    flat, step = rows.reshape(-1, len(matrix)), _MOST_PRODUCTS // matrix.size + 1
    blocks = [flat[at : at + step] @ matrix for at in range(0, len(flat), step)]
    return (np.concatenate(blocks) if blocks[1:] else blocks[0]).reshape(*rows.shape[:-1], -1)
