"""A file's text, with its blocks and its pages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from readspan.text.blocks import Block, Pages

# Control characters and soft hyphens, which a converted file's text is better without.
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\ufffe\uffff]")
# A word that was recognised less surely than this should be checked against the picture.
DOUBTFUL = 0.95


@dataclass(frozen=True)
class Document:
    text: str
    blocks: Sequence[Block]
    pages: Pages = field(default_factory=Pages)
    warning: str = ""  # What part of the file could not be read, if any.


def tidy(text: str) -> str:
    """Put text on one line, with single spaces."""
    return " ".join(_UNPRINTED.sub("", text).split())
