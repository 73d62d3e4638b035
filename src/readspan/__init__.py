"""Ask a question of a text, and get the exact words that answer it, or "no answer"."""

from readspan import offline as offline  # First, before any dependency is imported.
from readspan.documents.collection import Documents
from readspan.documents.search import DocumentAnswer
from readspan.errors import ReadspanError
from readspan.reading.answer import Answer
from readspan.reading.pipeline import pipeline
from readspan.reading.reader import Reader

__all__ = [
    "Answer",
    "DocumentAnswer",
    "Documents",
    "Reader",
    "ReadspanError",
    "__version__",
    "pipeline",
]
__version__ = "0.1.0"
