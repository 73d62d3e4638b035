"""The table of frozen word vectors, and its file."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

TABLE_FORMAT = 1
NO_VECTOR = 0

# The 16 levels with the least squared error for a standard normal value (Lloyd-Max).
_POSITIVE_LEVELS = np.array([0.1284, 0.3881, 0.6568, 0.9424, 1.2562, 1.6181, 2.0690, 2.7326])
LEVELS = np.concatenate([-_POSITIVE_LEVELS[::-1], _POSITIVE_LEVELS]).astype(np.float32)
# Both values of every byte as one 64-bit item, so that decoding is a single `take`.
_LEVEL_PAIRS = np.stack([np.repeat(LEVELS, 16), np.tile(LEVELS, 16)], axis=1).view(np.uint64)[:, 0]


@dataclass(frozen=True, eq=False)
class VectorTable:
    """Vectors, commonest word first: of lower-case words at four bits a value, or else exact.

    An exact table has the words as GloVe spells them, and their values in half precision.
    Word `i` has row `i + 1`. Row `NO_VECTOR` decodes to zeros.
    """

    words: list[str]
    codes: NDArray[Any]  # (rows, dimensions / 2) bytes, or (rows, dimensions) exact values
    scales: NDArray[np.float16] | None  # (rows,), or None in an exact table

    @classmethod
    def exact(cls, words: list[str], vectors: NDArray[np.float32]) -> "VectorTable":
        return cls(words, np.pad(vectors.astype(np.float16), ((1, 0), (0, 0))), None)

    @classmethod
    def quantise(cls, words: list[str], vectors: NDArray[np.float32]) -> "VectorTable":
        """Round (words, dimensions) vectors to the nearest of 16 levels, scaled for each word."""
        vectors = np.pad(vectors, ((1, 0), (0, vectors.shape[1] % 2)))
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        standard = vectors * (np.sqrt(vectors.shape[1]) / np.maximum(lengths, 1e-12))
        nearest = np.searchsorted((LEVELS[1:] + LEVELS[:-1]) / 2, standard).astype(np.uint8)
        scales = lengths[:, 0] / np.linalg.norm(LEVELS[nearest], axis=1)
        codes = (nearest[:, 0::2] << 4 | nearest[:, 1::2]).astype(np.uint8)
        return cls(words, codes, scales.astype(np.float16))

    @property
    def dimensions(self) -> int:
        return int(self.codes.shape[1]) * (1 if self.scales is None else 2)

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(1, len(self.words) + 1), strict=True))

    def row_of(self, word: str, lower_case: str) -> int:
        as_spelled = self.rows.get(word) if self.scales is None else None
        return as_spelled or self.rows.get(lower_case, NO_VECTOR)

    def lookup(self, rows: NDArray[np.int32]) -> NDArray[np.float32]:
        """Decode rows of any shape to vectors, along a new last axis."""
        vectors = self._unscaled(rows)
        if self.scales is not None:
            vectors *= self.scales.take(rows).astype(np.float32)[..., None]
        return vectors

    def unit_vectors(self, rows: NDArray[np.int32]) -> NDArray[np.float32]:
        vectors = self._unscaled(rows)
        vectors *= ((rows != NO_VECTOR) / (np.sqrt(np.vecdot(vectors, vectors)) + 1e-6))[:, None]
        return vectors

    def _unscaled(self, rows: NDArray[np.int32]) -> NDArray[np.float32]:
        codes = self.codes.take(rows, axis=0)
        is_exact = self.scales is None
        return codes.astype(np.float32) if is_exact else _LEVEL_PAIRS.take(codes).view(np.float32)

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(
            {
                "format": np.array([TABLE_FORMAT], np.int32),
                "words": np.frombuffer("\n".join(self.words).encode(), np.uint8),
                "codes": self.codes,
                **({} if self.scales is None else {"scales": self.scales}),
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "VectorTable":
        """Raise ValueError, with the cause, unless `data` is a table that this version reads."""
        try:
            arrays = safetensors.numpy.load(data)
            if arrays["format"][0] > TABLE_FORMAT:
                raise ValueError("it was written by a newer readspan; upgrade readspan")
            words = arrays["words"].tobytes().decode().split("\n")
            codes = arrays["codes"]
            return cls(words, codes, None if codes.dtype == np.float16 else arrays["scales"])
        except (safetensors.SafetensorError, KeyError) as error:
            raise ValueError("it is not a readspan vector table") from error
