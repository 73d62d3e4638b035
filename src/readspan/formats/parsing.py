"""From a file's bytes to its text, whatever its kind."""

from importlib import import_module

from readspan.errors import UnreadableError
from readspan.formats.document import Document, tidy
from readspan.formats.plain import check_length
from readspan.text.tokens import find_tokens

EMPTY = "empty: it has no text"


def parse(data: bytes, kind: str) -> Document:
    """Raise `UnreadableError` for a file that gives no text. Only plain text is safe in threads."""
    if not data:
        raise UnreadableError(EMPTY)
    # Imported by kind, since the parsers together take longer to load than a question to answer.
    module = import_module(f"readspan.formats.{kind}")
    try:
        document: Document = module.parse(data)
    except UnreadableError:
        raise
    except MemoryError as error:
        raise UnreadableError("too large unpacked: reading it ran out of memory") from error
    except Exception as error:  # Parsers raise errors of every class on a broken file.
        raise UnreadableError(f"damaged: {tidy(str(error))[:200] or repr(error)}") from error
    check_length(len(document.text))
    if next(find_tokens(document.text), None) is None:
        raise UnreadableError(EMPTY)
    return document
