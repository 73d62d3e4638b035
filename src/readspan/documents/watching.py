"""Keep the documents of a long-running process up to date with their files."""

import threading
import time
from collections.abc import Callable

from readspan.documents.collection import Documents

_SECONDS_BETWEEN_LOOKS = 5


class Watched:
    def __init__(self, open_documents: Callable[[], Documents]) -> None:
        self._open, self._lock = open_documents, threading.Lock()
        self._documents: Documents | None = None
        self._looked_at = 0.0

    def current(self) -> Documents:
        """Open them on the first call. Later ones look for changes, every few seconds at most."""
        with self._lock:
            if self._documents is None:
                self._documents = self._open()
            elif time.monotonic() - self._looked_at > _SECONDS_BETWEEN_LOOKS:
                self._documents.refresh()
            else:
                return self._documents
            self._looked_at = time.monotonic()
            return self._documents
