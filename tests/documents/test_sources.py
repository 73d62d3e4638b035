"""Which files are found under the paths that a user names."""

from pathlib import Path

import pytest

from readspan.documents.sources import find_sources
from readspan.errors import UnreadableError


@pytest.fixture
def folder(tmp_path):
    for name in ("docs/deep/own.txt", "docs-private/pay.txt"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(name)
    links = {"file.txt": "../docs-private/pay.txt", "all": "../docs-private", "own": "deep"}
    for name, target in (links | {"chain.txt": "file.txt"}).items():
        (tmp_path / "docs" / name).symlink_to(target)
    return tmp_path / "docs"


def texts(*paths):
    return [source.read().decode() for source in find_sources(paths) if not source.problem]


def test_a_link_out_of_the_folder_is_named_as_skipped(folder):
    skipped = [source for source in find_sources([folder]) if source.problem]
    assert {Path(source.name).name for source in skipped} == {"file.txt", "all", "chain.txt"}
    for source in skipped:
        assert "private" not in repr(source)
        with pytest.raises(UnreadableError, match="skipped: a link"):
            source.read()
    assert texts(folder) == ["docs/deep/own.txt"]


@pytest.mark.parametrize("name", ["file.txt", "all"])
def test_a_link_that_is_named_is_followed(folder, name):
    assert texts(folder / name) == ["docs-private/pay.txt"]
    assert texts(folder, folder / name) == ["docs/deep/own.txt", "docs-private/pay.txt"]
