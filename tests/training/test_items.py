from dataclasses import replace

import numpy as np
import pytest

from readspan import ReadspanError
from readspan.datasets.examples import Example, Reference
from readspan.text.windows import Windowing
from readspan.training.batches import POOL_BATCHES, BatchStream
from readspan.training.items import make_items
from readspan.training.recipe import Recipe
from readspan.training.variation import crop, cut_answer, swap_name, vary

CONTEXT = "It rained in Lima. Bees like clover. Then Ada Byron moved to New York. Cats sleep."
MOVED = Example("a", "Where did Ada Byron move?", CONTEXT, (Reference("New York"),), "one")
OTHER = Example("b", "Who sang?", "Nobody knows. The hall was dark.", (), "two")


@pytest.fixture
def items(lexicon):
    return make_items([MOVED, OTHER], lexicon, Windowing())


@pytest.fixture
def spell(lexicon):
    return lambda words: " ".join(lexicon.table.words[row - 1] for row in words["row"])


def test_each_window_of_a_long_context_is_labelled_or_left_out(lexicon):
    example = Example("a", "?", " ".join("abcdefghijklmnopqrstuv"), (Reference("j k"),))
    # The windows start at a, g and m. The first holds only half of the answer.
    assert [i.span for i in make_items([example], lexicon, Windowing(10, 4, 4))] == [(3, 4), None]
    with pytest.raises(ReadspanError, match="no window holds the whole answer"):
        make_items([replace(example, answers=(Reference("a b c"),))], lexicon, Windowing(2, 1, 1))


def test_a_varied_item_still_points_at_its_answer(items, spell):
    recipe = Recipe(hidden_words=0, padded_contexts=0.5, crop_early=0.5, unrelated_contexts=0.1)
    chance = np.random.default_rng(0)
    varied = [vary(items[0], items, recipe, 0.0, chance) for _ in range(300)]
    spans = {item.span for item in varied}
    assert None in spans
    assert len(spans) > 3
    assert {spell(i.context[i.span[0] : i.span[1] + 1]) for i in varied if i.span} == {"new york"}


def test_crops_and_unanswerable_variants(items, spell):
    chance = np.random.default_rng(0)
    assert spell(crop(items[0], 1, chance).context) == "then ada byron moved to new york ."
    cut, swapped = cut_answer(items[0]), swap_name(items[0], chance)
    assert spell(cut.context) == "it rained in lima . bees like clover . cats sleep ."
    assert spell(swapped.question) == "where did lima move"
    assert cut.span is swapped.span is None


def test_a_pool_holds_every_item_equally_often_in_batches_of_like_length(lexicon):
    examples = [Example("", "?", "word " * (1 + n), (), "one") for n in range(64)]
    stream = BatchStream(make_items(examples, lexicon, Windowing()), Recipe(batch_size=4))
    batches = [[len(i.context) for i in stream.items_of(n, 0.0)] for n in range(POOL_BATCHES)]
    assert np.bincount(np.ravel(batches)).tolist() == [0] + [8] * 64
    assert max(max(batch) - min(batch) for batch in batches) <= 1
