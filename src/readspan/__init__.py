"""Ask a question of a text, and get the exact words that answer it, or "no answer"."""

from readspan.errors import ReadspanError
from readspan.reading.answer import Answer
from readspan.reading.reader import Reader

__all__ = ["Answer", "Reader", "ReadspanError", "__version__"]
__version__ = "0.1.0"
