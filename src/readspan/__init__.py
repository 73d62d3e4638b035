"""Ask a question of a text, and get the exact words that answer it, or "no answer"."""

from importlib import import_module
from typing import TYPE_CHECKING

import readspan.offline  # noqa: F401  First, before any dependency is imported.

if TYPE_CHECKING:
    from readspan.documents.collection import Documents
    from readspan.documents.document_answer import DocumentAnswer
    from readspan.errors import ReadspanError
    from readspan.integrations.pipeline import QuestionAnsweringPipeline, pipeline
    from readspan.reader import Reader
    from readspan.reading.answer import Answer

__all__ = [
    "Answer",
    "DocumentAnswer",
    "Documents",
    "QuestionAnsweringPipeline",
    "Reader",
    "ReadspanError",
    "__version__",
    "pipeline",
]
__version__ = "0.1.0"

# Each is imported when it is first used, so that a command starts with only what it needs.
_MODULES = {
    "Answer": "reading.answer",
    "DocumentAnswer": "documents.document_answer",
    "Documents": "documents.collection",
    "QuestionAnsweringPipeline": "integrations.pipeline",
    "Reader": "reader",
    "ReadspanError": "errors",
    "pipeline": "integrations.pipeline",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'readspan' has no attribute {name!r}")
        return getattr(import_module(f"readspan.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
