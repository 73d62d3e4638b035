import itertools
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from readspan import Answer, Reader, ReadspanError
from readspan.models.manifest import Model
from readspan.models.opening import Opener
from readspan.text.blocks import Context
from readspan.text.tokens import find_tokens
from readspan.text.versions.prose import split_windows

QUESTION = "When did the bridge open?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."
FILLER = "Bees gather nectar from many flowers. "

pieces = st.sampled_from(
    [
        *("The", "bridge", "opened", "in", "1890", ".", ",", "Ada's", "e\u0301te\u0301", "İ", "ﬁ"),
        *("👩\u200d🔬", "👍🏽", "𝒳", "\r\n", " ", "   ", "\t", "\u00a0", "\u200b", "\0", "\ud83d"),
        *(BRIDGE, FILLER * 30),
    ]
)
contexts = st.lists(pieces | st.text(max_size=5), max_size=25).map("".join)
questions = st.sampled_from([QUESTION, "who", "?", "What is 👍🏽 for?", "Where do bees go"])


@pytest.mark.parametrize("model", ["fast", "accurate"])
def test_a_bundled_model_answers_and_abstains(model):
    reader = Reader.load(model)
    answer = reader.answer(QUESTION, BRIDGE)
    assert (answer.text, answer.start, answer.end) == ("1890", 47, 51)
    assert answer.best_guess == answer

    none = reader.answer("Who won the election in Peru?", BRIDGE)
    assert not none
    assert (none.text, none.start, none.end) == ("", 0, 0)
    assert none.score == none.no_answer_probability > 0.5
    assert none.best_guess == reader.answers("Who won the election in Peru?", BRIDGE)[0]
    assert pickle.loads(pickle.dumps(none)).best_guess == none.best_guess


@given(questions, contexts)
def test_spans_are_slices_ranked_apart_and_stable_in_k(reader, question, context):
    five = reader.answers(question, context, top_k=5)
    assert reader.answers(question, context, top_k=3) == five[:3]
    assert reader.answer(question, context).best_guess == (five[0] if five else None)
    for span in five:
        assert context[span.start : span.end] == span.text == span.text.strip() != ""
        assert 0 <= span.score <= 1 - span.no_answer_probability + 1e-9
    assert [span.score for span in five] == sorted((span.score for span in five), reverse=True)
    for one, other in itertools.combinations(five, 2):
        assert one.end <= other.start or other.end <= one.start


@settings(max_examples=8)
@given(st.lists(st.tuples(questions, contexts), min_size=1, max_size=12), st.integers(0, 99))
def test_an_answer_is_the_same_alone_in_any_batch_and_from_many_threads(reader, pairs, seed):
    alone = {pair: reader.answer(*pair) for pair in pairs}
    mixed = random.Random(seed).choices(pairs, k=80)
    expected = [alone[pair] for pair in mixed]
    assert list(reader.answer_many(mixed)) == expected
    fresh = Reader.load()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda pair: fresh.answer(*pair), mixed)) == expected


def test_a_short_context_gives_fewer_spans(reader):
    assert [span.text for span in reader.answers(QUESTION, "1890", top_k=5)] == ["1890"]


@pytest.mark.parametrize(("before", "after"), [(0, 400), (400, 0), (200, 200)])
def test_an_answer_is_found_anywhere_in_a_long_context(reader, before, after):
    context = FILLER * before + "Mary Somerville designed the new bridge. " + FILLER * after
    answer = reader.answer("Who designed the new bridge?", context)
    assert (answer.text, answer.start) == ("Mary Somerville", len(FILLER) * before)


def test_the_window_with_the_question_s_rare_words_weighs_most():
    backend = Opener().open(Model.open("accurate")).backend
    context = "It did, when the day came. " * 80 + BRIDGE + FILLER * 120
    windows = list(backend.windows(QUESTION, Context(context)))
    heaviest = max(windows, key=lambda window: window.matched_rarity())
    assert heaviest.offsets[0, 0] < context.index(BRIDGE) < heaviest.offsets[-1, 1]
    assert windows[-1].matched_rarity() < windows[0].matched_rarity() < heaviest.matched_rarity()


def test_a_schema_of_an_answer_has_only_its_public_fields():
    public = {"text", "start", "end", "score", "no_answer_probability"}
    assert set(TypeAdapter(Answer).json_schema()["properties"]) == public


def test_an_answer_is_found_as_the_last_word(reader):
    assert reader.answer(QUESTION, FILLER * 100 + BRIDGE[:-1]).text == "1890"


def test_an_answer_is_found_across_every_edge_of_a_window(reader):
    windowing = reader.finder.windowing
    first = next(split_windows(Context(FILLER * 200), windowing))
    edges = (windowing.size - windowing.overlap, first.own.stop, len(first.tokens))
    for place in (edge + shift for edge in edges for shift in range(-3, 2)):
        sentences, words = divmod(place - 6, 7)
        lead = "Very " * words + FILLER * sentences + "The new bridge was designed by "
        assert len(list(find_tokens(lead))) == place
        context = lead + "Mary Fairfax Somerville. " + FILLER * 80
        answer = reader.answer("Who designed the new bridge?", context)
        assert answer.text == "Mary Fairfax Somerville", place


@pytest.mark.parametrize("context", ["", " \r\n\t\u00a0", "\ufeff"])
def test_a_blank_context_has_no_answer(reader, context):
    assert Reader.load(min_score=0).answer(QUESTION, context) == Answer("", 0, 0, 1.0, 1.0)
    assert reader.answer(QUESTION, context).best_guess is None
    assert reader.answers(QUESTION, context) == []


def test_min_score_replaces_the_model_s_rule(reader):
    score = reader.answer(QUESTION, BRIDGE).score
    assert Reader.load(min_score=score).answer(QUESTION, BRIDGE).text == "1890"
    assert not Reader.load(min_score=score + 1e-6).answer(QUESTION, BRIDGE)
    assert Reader.load(min_score=0).answer("Who won the election in Peru?", BRIDGE)
    for bad in (-0.1, 30, float("nan")):
        with pytest.raises(ReadspanError, match="from 0 to 1"):
            Reader.load(min_score=bad)


def test_input_past_a_limit_is_refused(reader):
    with pytest.raises(ReadspanError, match="question is empty"):
        reader.answer(" \n", BRIDGE)
    with pytest.raises(ReadspanError, match="1,001 characters; the limit is 1,000"):
        reader.answer("x" * 1001, BRIDGE)
    with pytest.raises(ReadspanError, match="10,000,001 characters"):
        reader.answer(QUESTION, "x" * 10_000_001)
    with pytest.raises(ReadspanError, match="top_k"):
        reader.answers(QUESTION, BRIDGE, top_k=0)
    with pytest.raises(TypeError, match="context must be a str, not bytes"):
        reader.answer(QUESTION, BRIDGE.encode())


def test_input_at_the_limits_is_read_whole(reader):
    assert reader.answers("?x" * 500, BRIDGE)
    assert reader.answer(QUESTION, BRIDGE.rjust(10_000_000)).end == 9_999_999


def test_answer_many_is_lazy(reader):
    drawn = itertools.count()
    answers = reader.answer_many((QUESTION, BRIDGE) for _ in drawn)
    assert next(answers).text == "1890"
    assert next(drawn) < 1000


def test_answer_many_gives_the_answers_before_a_bad_pair(reader):
    answers = reader.answer_many([(QUESTION, BRIDGE)] * 40 + [("", BRIDGE)])
    assert [next(answers).text for _ in range(40)] == ["1890"] * 40
    with pytest.raises(ReadspanError, match="question is empty"):
        next(answers)
    with pytest.raises(TypeError, match="pairs"):
        list(reader.answer_many([{"question": QUESTION, "context": BRIDGE}]))
