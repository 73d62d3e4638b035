"""From a file's bytes to its text, whatever its kind."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from readspan.errors import UnreadableError
from readspan.formats.document import Document, tidy
from readspan.formats.plain import check_length
from readspan.parallel.processes import OUT_OF_MEMORY, passing_error
from readspan.text.tokens import find_tokens

EMPTY = "empty: it has no text"
# Compiled libraries report a lack of memory in their own words.
_NO_MEMORY = re.compile(r"(?i)bad.alloc|(?:out of|insufficient) memory|memory alloc|to allocate")
_SHORTAGES = (errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOSPC)


def parse(data: bytes, kind: str) -> Document:
    """Parse a file, or raise `UnreadableError`. Only plain text is safe to parse in threads."""
    if not data:
        raise UnreadableError(EMPTY)
    with guarded():
        # Imported by kind, since the parsers together take longer to load than to answer.
        document: Document = import_module(f"readspan.formats.{kind}").parse(data)
    check_length(len(document.text))
    if next(find_tokens(document.text), None) is None:
        raise UnreadableError(EMPTY)
    return document


@contextmanager
def guarded() -> Iterator[None]:
    """Turn a parser's error into the reason that its file was not read."""
    try:
        yield
    except UnreadableError:
        raise
    except Exception as error:  # Parsers raise errors of every class on a broken file.
        cause = tidy(str(error))[:200] or repr(error)
        if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
            raise passing_error(OUT_OF_MEMORY) from error
        if isinstance(error, ImportError) or getattr(error, "errno", None) in _SHORTAGES:
            raise passing_error(f"not read: {cause}") from error
        raise UnreadableError(f"damaged: {cause}") from error
