"""Build a vector table from a GloVe text file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from readspan.errors import ReadspanError
from readspan.text.tokens import find_tokens, plain_spelling
from readspan.text.vectors import VectorTable

# As many 300-dimensional words as fit in 15 MB.
DEFAULT_WORDS = 93_000
TABLE_SUFFIX = ".safetensors"


def build_table(path: Path, words: int = DEFAULT_WORDS) -> VectorTable:
    """Quantise the first `words` vectors that a token can look up; GloVe lists commonest first.

    Of a word's spellings, such as "Paris" and "paris", the first is kept.
    """
    kept: dict[str, NDArray[np.float32]] = {}
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for word, vector in _entries(lines, path):
                key = plain_spelling(word).lower()
                if _is_token(key):
                    kept.setdefault(key, vector)
                if len(kept) == words:
                    break
    except UnicodeDecodeError as error:
        raise ReadspanError(f"{path} is not UTF-8 text. Unpack it, or save it as UTF-8.") from error
    if not kept:
        raise ReadspanError(f"{path} has no word vectors.")
    vectors = np.stack(list(kept.values()))
    # Without their common direction, the cosine of two unrelated words is near zero.
    return VectorTable.quantise(list(kept), vectors - vectors.mean(axis=0))


def read_table(path: Path) -> VectorTable:
    """Open a table that `readspan data vectors` wrote, or build one from a GloVe text file."""
    if path.suffix != TABLE_SUFFIX:
        return build_table(path)
    try:
        return VectorTable.from_bytes(path.read_bytes())
    except ValueError as error:
        raise ReadspanError(f"Cannot use {path}: {error}.") from error


def _entries(lines: Iterable[str], path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    dimensions = 0
    for number, line in enumerate(lines, 1):
        # Not str.split(): some GloVe words are, or contain, a no-break space.
        fields = [field for field in line.rstrip("\n").replace("\t", " ").split(" ") if field]
        is_word2vec_header = not dimensions and len(fields) == 2 and "".join(fields).isdigit()
        if not fields or is_word2vec_header:
            continue
        dimensions = dimensions or max(len(fields) - 1, 1)
        try:
            vector = np.array(fields[1:][-dimensions:], np.float32)
        except ValueError:
            vector = np.empty(0, np.float32)
        if len(vector) != dimensions or not np.isfinite(vector).all():
            raise ReadspanError(
                f"{path}, line {number}: expected a word and {dimensions} numbers, as in GloVe."
            )
        # A few GloVe words contain spaces.
        yield " ".join(fields[:-dimensions]), vector


def _is_token(key: str) -> bool:
    # After a letter, since a clitic such as 's is a token only there.
    texts = (key, "a" + key) if key.startswith("'") else (key,)
    return any(match[0] == key for text in texts for match in find_tokens(text))
