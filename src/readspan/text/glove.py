"""Build a vector table from a GloVe text file, zipped or not."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Set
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
    keys, vectors = _read(path, str.lower, words, frozenset())
    # Without their common direction, the cosine of two unrelated words is near zero.
    return VectorTable.quantise(keys, vectors - vectors.mean(axis=0))


def build_exact_table(
    path: Path, texts: Iterable[str] = (), words: int = DEFAULT_WORDS
) -> VectorTable:
    """Keep the first `words` vectors as they are, and those of any rarer words of `texts`."""
    spelled = {plain_spelling(w) for w in {m[0] for text in set(texts) for m in find_tokens(text)}}
    return VectorTable.exact(*_read(path, str, words, spelled | set(map(str.lower, spelled))))


def read_table(path: Path, exact_for: Iterable[str] | None = None) -> VectorTable:
    """Open a table that `readspan data vectors` wrote, or build one from a GloVe file."""
    if path.suffix != TABLE_SUFFIX:
        return build_table(path) if exact_for is None else build_exact_table(path, exact_for)
    try:
        return VectorTable.from_bytes(path.read_bytes())
    except ValueError as error:
        raise ReadspanError(f"Cannot use {path}: {error}.") from error


def _read(
    path: Path, fold: Callable[[str], str], words: int, rarer: Set[str]
) -> tuple[list[str], NDArray[np.float32]]:
    kept: dict[str, NDArray[np.float32]] = {}
    dimensions = 0
    for number, line in enumerate(_lines(path), 1):
        line = line.rstrip("\n").replace("\t", " ").lstrip(" ")
        if len(kept) >= words:
            if not rarer:
                break
            if fold(plain_spelling(line.partition(" ")[0])) not in rarer:
                continue
        # Not str.split(): some GloVe words are, or contain, a no-break space.
        fields = [field for field in line.split(" ") if field]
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
        key = fold(plain_spelling(" ".join(fields[:-dimensions])))
        if _is_token(key):
            kept.setdefault(key, vector)
    if not kept:
        raise ReadspanError(f"{path} has no word vectors.")
    return list(kept), np.stack(list(kept.values()))


def _lines(path: Path) -> Iterator[str]:
    """Read a text file, or the one that a zip file holds."""
    try:
        source: Path | zipfile.Path = path
        if path.suffix.lower() == ".zip":
            files = [entry for entry in zipfile.Path(path).iterdir() if entry.is_file()]
            if len(files) != 1:
                raise ReadspanError(f"{path} holds {len(files)} files. Unpack it, and name one.")
            source = files[0]
        with source.open(encoding="utf-8-sig") as lines:
            yield from lines
    except UnicodeDecodeError as error:
        raise ReadspanError(f"{path} is not UTF-8 text. Unpack it, or save it as UTF-8.") from error
    except (zipfile.BadZipFile, zlib.error) as error:
        raise ReadspanError(f"{path} is not a whole zip file: {error}.") from error


def _is_token(key: str) -> bool:
    # After a letter, since a clitic such as 's is a token only there.
    texts = (key, "a" + key) if key.startswith("'") else (key,)
    return any(match[0] == key for text in texts for match in find_tokens(text))
