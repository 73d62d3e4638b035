"""Draw a page of a PDF or of a picture, and say where its words are."""

import struct
import zlib
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from readspan.errors import UnreadableError
from readspan.formats.parsing import guarded
from readspan.formats.pdf.tracing import Traced

DRAWN_KINDS = ("pdf", "picture")
_PIXELS = 2_000_000  # A4 is then about 1,200 wide.

# Left, top, right and bottom, as fractions of the picture from its top left corner.
Area = tuple[float, float, float, float]


class PlacedWord(NamedTuple):
    start: int  # In the document's text.
    end: int
    text: str
    box: Area


@dataclass(frozen=True)
class Drawing:
    png: bytes
    width: int
    height: int
    pages: int  # How many the document has.
    words: tuple[PlacedWord, ...]  # In the order of the text.


def draw_page(data: bytes, kind: str, page: int) -> Drawing:
    """Draw a page, counted from 1. Like a parser, this is safe only in a process of its own."""
    if kind not in DRAWN_KINDS:
        raise UnreadableError("cannot be drawn: it is neither a PDF nor a picture")
    with guarded():
        traced = _traced(data, kind)
        if not 1 <= page <= len(traced.pages):
            raise UnreadableError(f"cannot be drawn: it has no page {page}")
        pixels = import_module(f"readspan.formats.{kind}").draw(data, page, _PIXELS)
    words, to_picture = [], traced.pages[page - 1].to_picture
    for start, end, word in traced.words({page}):
        box = to_picture.on_rect(word.left, word.bottom, word.right, word.top)
        left, top, right, bottom = (round(min(max(edge, 0), 1), 4) for edge in box)
        text = traced.document.text[start:end]
        words.append(PlacedWord(start, end, text, (left, top, right, bottom)))
    return Drawing(_png(pixels), pixels.shape[1], pixels.shape[0], len(traced.pages), tuple(words))


@lru_cache(2)  # Turning a page does not parse the file again.
def _traced(data: bytes, kind: str) -> Traced:
    traced: Traced = import_module(f"readspan.formats.{kind}").trace(data)
    return traced


def _png(pixels: NDArray[np.uint8]) -> bytes:
    """Encode (height, width, RGB). No base dependency writes pictures."""
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # A zero first means no filter.
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(rows.tobytes(), 3),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
