import pytest


@pytest.fixture
def spell(lexicon):
    return lambda words: " ".join(lexicon.table.words[row - 1] for row in words["row"])
