"""Markdown, as the page that it renders to."""

from markdown_it import MarkdownIt

from readspan.documents.document import Document, UnreadableError
from readspan.documents.formats.html import parse_markup
from readspan.documents.formats.plain import TOO_LONG, decode
from readspan.text.limits import LONGEST_CONTEXT

# Line breaks are kept, to be judged as in plain text: people write one fact a line.
_RENDERER = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100}).enable(
    ["table", "strikethrough"]
)


def parse(data: bytes) -> Document:
    source = decode(data)
    if len(source) > LONGEST_CONTEXT:
        raise UnreadableError(TOO_LONG)
    return parse_markup(_RENDERER.render(source))
