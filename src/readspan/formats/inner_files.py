"""Read a file that stands in another, as an attachment does. If it fails, the other goes on."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace

from readspan.errors import UnreadableError
from readspan.formats.document import Document
from readspan.formats.kinds import problem_of
from readspan.formats.parsing import EMPTY, guarded, parse

DEEPEST = 10
_depth = ContextVar("depth", default=0)


def parse_inner(data: bytes, kind: str, name: str) -> Document:
    def read() -> Document:
        if problem := problem_of(name, kind, len(data)):
            raise UnreadableError(problem)
        return parse(data, kind)

    return read_inner(read, name)


def read_inner(read: Callable[[], Document], name: str) -> Document:
    """Give what was read, or else a document without text whose warning says why."""
    before = _depth.set(_depth.get() + 1)
    try:
        if _depth.get() > DEEPEST:
            raise UnreadableError(f"too deeply nested: the limit is {DEEPEST} files in files")
        with guarded():
            document = read()
    except UnreadableError as error:
        document = Document("", [], warning="" if str(error) == EMPTY else str(error))
    finally:
        _depth.reset(before)
    return replace(document, warning=document.warning and f"{name}: {document.warning}")


def listed(warnings: list[str]) -> str:
    """Join the warnings of inner files into one, which names at most ten."""
    named = list(dict.fromkeys(filter(None, warnings)))
    text = "; ".join(named[:10]) + f"; and {len(named) - 10:,} more" * (len(named) > 10)
    return f"partly read: {text}" if text and _depth.get() == 0 else text
