import pytest

from readspan.formats.parsing import parse


@pytest.fixture(scope="session")
def blocks():
    """Give the text of each block of a file, from its bytes or its text."""

    def read(data, kind):
        document = parse(data.encode() if isinstance(data, str) else data, kind)
        return [" ".join(document.text[b.start : b.end].split()) for b in document.blocks]

    return read
