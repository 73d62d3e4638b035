"""Markdown, as the page that it renders to."""

from markdown_it import MarkdownIt

from readspan.documents.document import Document
from readspan.documents.formats.html import parse_markup
from readspan.documents.formats.plain import check_length, decode

# Line breaks are kept, to be judged as in plain text: people write one fact a line.
_RENDERER = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100}).enable(
    ["table", "strikethrough"]
)


def parse(data: bytes) -> Document:
    source = decode(data)
    check_length(len(source))
    return parse_markup(_RENDERER.render(source))
