"""Ask a question of a text, and get the exact words that answer it, or "no answer"."""

import readspan.offline  # noqa: F401  First, before any dependency is imported.
from readspan.documents.collection import Documents
from readspan.documents.search import DocumentAnswer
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
