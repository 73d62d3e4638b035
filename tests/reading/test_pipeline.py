"""The shapes here are those of transformers 4.57; benchmarks/old_pipeline.py checks them on it."""

import inspect

import pytest

from readspan import ReadspanError, pipeline

WHEN, WHERE = "When did the bridge open?", "Where is the bridge?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."
ITEM = {"question": WHEN, "context": BRIDGE}


@pytest.fixture(scope="module")
def ask():
    return pipeline("question-answering")


def test_one_question_gives_one_dict_however_it_is_passed(ask, reader):
    score = reader.answers(WHEN, BRIDGE)[0].score
    replies = [ask(WHEN, BRIDGE), ask(**ITEM), ask(ITEM), ask([ITEM]), ask(WHEN, context=BRIDGE)]
    replies += [ask(question=[WHEN], context=[BRIDGE]), ask({**ITEM, "id": 1}, batch_size=8)]
    assert replies == [{"answer": "1890", "score": score, "start": 47, "end": 51}] * 7


def test_many_questions_give_a_list_and_a_generator_a_lazy_iterator(ask):
    items = [ITEM, {"question": WHERE, "context": BRIDGE}]
    expected = [ask(item) for item in items]
    assert ask(items) == ask(*items) == ask([WHEN, WHERE], [BRIDGE] * 2) == expected
    assert ask(context=BRIDGE, question=[WHEN, WHERE]) == expected
    lazy = ask(item for item in items)
    assert inspect.isgenerator(lazy)
    assert list(lazy) == expected
    assert ask([]) == []


def test_top_k_gives_lists_and_one_result_collapses(ask):
    assert [len(replies) for replies in ask([ITEM, ITEM], top_k=3)] == [3, 3]
    assert ask(WHEN, "1890", top_k=3)["answer"] == "1890"
    assert len(pipeline("question-answering", top_k=2)(ITEM)) == 2


def test_it_answers_unless_told_to_rank_the_empty_answer(ask):
    item = {"question": "Who is the mayor of Lima?", "context": BRIDGE}
    assert ask(item)["answer"]
    empty, guess = ask(item, handle_impossible_answer=True, top_k=2)
    assert (empty["answer"], empty["start"], empty["end"]) == ("", 0, 0)
    assert guess == ask(item)
    assert ask(ITEM, handle_impossible_answer=True) == ask(ITEM)


def test_lengths_and_windows_follow_the_arguments(ask):
    assert all(" " not in r["answer"] for r in ask(WHERE, BRIDGE, max_answer_len=1, top_k=5))
    long = "Bees make honey. " * 60 + BRIDGE
    small = ask(WHEN, long, max_seq_len=40, doc_stride=0, max_question_len=2, max_answer_len=500)
    assert long[small["start"] : small["end"]] == "1890"
    assert small["score"] != ask(WHEN, long)["score"]


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({**ITEM, "top_k": 0}, ValueError, "top_k"),
        ({**ITEM, "max_answer_len": 0}, ValueError, "max_answer_len"),
        ({**ITEM, "doc_stride": 99, "max_seq_len": 50}, ValueError, "doc_stride"),
        ({**ITEM, "top": 3}, TypeError, "'top'"),
        ({**ITEM, "context": None}, ValueError, "None"),
        ({"question": [WHEN], "context": [BRIDGE] * 2}, ValueError, "2 contexts"),
        ({"question": WHEN}, ValueError, "a question and a context"),
    ],
)
def test_bad_arguments_are_named(ask, arguments, error, cause):
    with pytest.raises(error, match=cause):
        ask(**arguments)


def test_other_tasks_are_refused():
    with pytest.raises(ReadspanError, match="summarization"):
        pipeline("summarization")
