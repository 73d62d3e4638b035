"""Fetch SQuAD 2.0 and GloVe into a cache, and make the report's dev and test halves."""

import json
import logging
import os
import zipfile
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from platformdirs import user_cache_path

from readspan.errors import ReadspanError, require_extra
from readspan.files import read_json, write_atomically

# Names a folder on a server that has the three files, for networks that cannot reach their homes.
MIRROR_VARIABLE = "READSPAN_MIRROR"
_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_GLOVE = "https://huggingface.co/stanfordnlp/glove/resolve/main"
_SECONDS_SILENT = 30

# The report scored on these articles of the official dev set, and tested on the others.
DEV_TITLES = frozenset(
    {
        *("1973_oil_crisis", "Computational_complexity_theory", "European_Union_law", "Force"),
        *("French_and_Indian_War", "Harvard_University", "Huguenot", "Immune_system"),
        *("Imperialism", "Islamism", "Normans", "Packet_switching", "Scottish_Parliament"),
        *("Steam_engine", "Warsaw", "Yuan_dynasty"),
    }
)

# Given a label, it opens a bar: a function of the bytes fetched and their total.
ProgressBar: TypeAlias = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]


@dataclass(frozen=True)
class PublicFile:
    home: str
    name: str
    sha256: str | None  # None for a zip file with no published one: it has checksums inside.


TRAIN = PublicFile(
    _SQUAD, "train-v2.0.json", "68dcfbb971bd3e96d5b46c7177b16c1a4e7d4bdef19fb204502738552dede002"
)
DEV = PublicFile(
    _SQUAD, "dev-v2.0.json", "80a5225e94905956a6446d296ca1093975c4d3b3260f1d6c8f68bc2ab77182d8"
)
GLOVE = PublicFile(_GLOVE, "glove.840B.300d.zip", None)


class Downloads:
    def __init__(self, progress_bar: ProgressBar, folder: Path | None = None) -> None:
        self._progress_bar = progress_bar
        self._folder = (folder or user_cache_path("readspan", appauthor=False) / "data").resolve()

    def fetch(self, source: PublicFile) -> Path:
        """Give the cached file, or download it. A download is kept only if it is whole."""
        require_extra("train", "Downloading", "pooch")
        import pooch

        path = self._folder / source.name
        url = f"{os.environ.get(MIRROR_VARIABLE, '').rstrip('/') or source.home}/{source.name}"
        if source.sha256 is None and path.exists() and not zipfile.is_zipfile(path):
            raise ReadspanError(f"{path} is not a whole zip file. Delete it to fetch it again.")

        def download(url: str, partial: str, _: Any) -> None:
            with self._progress_bar(source.name) as show:
                get = pooch.HTTPDownloader(progressbar=_Bar(show), timeout=_SECONDS_SILENT)
                get(url, partial, None)
            if source.sha256 is None:
                with zipfile.ZipFile(partial) as archive:
                    if archive.testzip():
                        raise zipfile.BadZipFile

        self._folder.mkdir(parents=True, exist_ok=True)
        pooch.get_logger().setLevel(logging.ERROR)
        try:
            pooch.retrieve(url, source.sha256, source.name, self._folder, downloader=download)
        except (OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise ReadspanError(
                f"Cannot fetch {url}: {_cause(error)}. Fetch it another way, and save it as {path}."
            ) from error
        return path

    def fetch_halves(self) -> tuple[Path, Path]:
        """Give the report's dev set and its test set."""
        official = read_json(self.fetch(DEV))
        halves = self._folder / "report-dev.json", self._folder / "report-test.json"
        for path, is_dev in zip(halves, (True, False), strict=True):
            articles = [a for a in official["data"] if (a["title"] in DEV_TITLES) == is_dev]
            write_atomically(path, json.dumps({**official, "data": articles}).encode())
        return halves


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.RequestException):
        return "the server cannot be reached, or the download was cut"
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return "what came does not match its checksum"


class _Bar:
    """The part of tqdm's interface that pooch uses."""

    def __init__(self, show: Callable[[int, int], None]) -> None:
        self._show, self._done, self.total = show, 0, 0

    def update(self, size: int) -> None:
        self._done += size
        self._show(min(self._done, self.total or self._done), self.total or self._done)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        """The bar closes with its `with` block."""
