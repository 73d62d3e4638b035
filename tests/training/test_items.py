from dataclasses import replace

import numpy as np
import pytest

from readspan import ReadspanError
from readspan.datasets.examples import Example, Reference
from readspan.text.windows import Windowing
from readspan.training.augmentation.editing import Editor
from readspan.training.augmentation.variation import (
    Augmenter,
    crop,
    cut_answer,
    negate,
    swap_name,
    unrelated,
)
from readspan.training.batches import POOL_BATCHES, BatchStream
from readspan.training.items import ItemMaker, widened
from readspan.training.recipe import Recipe

CONTEXT = "It rained in Lima. Bees like clover. Then Ada Byron moved to New York. Cats sleep."
MOVED = Example("a", "Where did Ada Byron move?", CONTEXT, (Reference("New York", 61),), "one")
OTHER = Example("b", "Who sang?", "Nobody knows. The hall was dark.", (), "two")


def make_items(examples, lexicon, windowing):
    return ItemMaker(lexicon, windowing).items(examples)


@pytest.fixture
def items(lexicon):
    return make_items([MOVED, OTHER], lexicon, Windowing())


def test_an_item_is_the_answer_s_window_with_the_others_as_rivals(lexicon, spell):
    example = Example("a", "u", " ".join("abcdefghijklmnopqrstuvwxyz12"), (Reference("j k", 18),))
    # The windows start at a, g, m and s. The first holds half of the answer, and teaches nothing.
    (item,) = make_items([example], lexicon, Windowing(10, 4, 4))
    assert (spell(item.context)[0], item.span) == ("g", (3, 4))
    assert [spell(rival.words)[0] for rival in item.rivals] == ["m", "s"]
    (item,) = make_items([replace(example, question="z", answers=())], lexicon, Windowing(10, 4, 4))
    assert (spell(item.context)[0], item.span, len(item.rivals)) == ("s", None, 3)
    with pytest.raises(ReadspanError, match="no window holds the whole answer"):
        make_items(
            [replace(example, answers=(Reference("a b c", 0),))], lexicon, Windowing(2, 1, 1)
        )


@pytest.mark.parametrize(
    ("tokens", "expected"), [(5, (320, 64, 30)), (50, (320, 64, 50)), (200, (400, 200, 200))]
)
def test_windows_widen_to_the_longest_answer(tokens, expected):
    example = Example("a", "?", "word " * 300, (Reference(("word " * tokens).strip(), 0),))
    assert widened(Windowing(), [example], 1) == Windowing(*expected)


def test_a_text_that_answers_the_same_question_is_never_taken_as_unrelated(lexicon, items, spell):
    alike = replace(MOVED, context=CONTEXT.replace("New York", "Old Town"), article="three")
    pool, rng = [*items, *make_items([alike], lexicon, Windowing())], np.random.default_rng(0)
    drawn = [unrelated(items[0], pool, rng) for _ in range(50)]
    assert {item.article for item in drawn if item} == {"two"}


def test_a_varied_item_still_points_at_its_answer(lexicon, items, spell):
    recipe = Recipe(
        retold=0.3, hidden_words=0, padded_contexts=0.5, crop_early=0.5, unrelated_contexts=0.1
    )
    augmenter, rng = Augmenter(items, lexicon, recipe), np.random.default_rng(0)
    varied = [augmenter.vary(items[0], 0.0, rng) for _ in range(300)]
    spans = {item.span for item in varied}
    assert None in spans
    assert len(spans) > 3
    assert {spell(i.context[i.span[0] : i.span[1] + 1]) for i in varied if i.span} == {"new york"}


def test_crops_and_unanswerable_variants(items, spell):
    rng = np.random.default_rng(0)
    assert spell(crop(items[0], 1, rng).context) == "then ada byron moved to new york ."
    cut, swapped = cut_answer(items[0]), swap_name(items[0], rng)
    assert spell(cut.context) == "it rained in lima . bees like clover . cats sleep ."
    assert spell(swapped.question) == "where did lima move"
    assert cut.span is swapped.span is None


@pytest.mark.parametrize(
    ("question", "context", "denied"),
    [
        ("Where did Ada move", "Ada moved to Lima.", {"did ada not move", "did ada never move"}),
        ("Where was Ada born", "Ada was born in Lima.", {"was not ada born", "was never ada born"}),
        ("Where did Ada not move", "Ada moved to Lima.", set()),
        ("Where did Ada move", "Ada never moved to Lima.", set()),
        ("Where to", "Ada moved to Lima.", set()),
    ],
)
def test_only_a_plain_question_of_a_plain_sentence_is_negated(
    lexicon, spell, question, context, denied
):
    example = Example("a", question, context, (Reference("Lima", context.index("Lima")),))
    (item,) = make_items([example], lexicon, Windowing())
    editor, rng = Editor(lexicon), np.random.default_rng(0)
    negated = [negate(item, editor, rng) for _ in range(40)]
    assert {each.span for each in negated} == {None if denied else item.span}
    assert {f"where {words}" for words in denied} <= {spell(each.question) for each in negated}


def test_a_pool_holds_every_item_equally_often_in_batches_of_like_length(lexicon):
    examples = [Example("", "?", "word " * (1 + n), (), "one") for n in range(64)]
    stream = BatchStream(make_items(examples, lexicon, Windowing()), lexicon, Recipe(batch_size=4))
    batches = [[len(i.context) for i in stream.items_of(n, 0.0)] for n in range(POOL_BATCHES)]
    assert np.bincount(np.ravel(batches)).tolist() == [0] + [8] * 64
    assert max(max(batch) - min(batch) for batch in batches) <= 1
