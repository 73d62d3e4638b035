"""benchmarks/old_pipeline.py checks the forms in forms.py on transformers 4.57 itself."""

import copy
import inspect
import multiprocessing
import pickle
import runpy
from pathlib import Path

import pandas as pd
import pytest
import torch
import transformers

from readspan import QuestionAnsweringPipeline, Reader, ReadspanError, pipeline

FORMS = runpy.run_path(str(Path(__file__).with_name("forms.py")))
WHEN, WHERE, BRIDGE, ITEM = (FORMS[name] for name in ("WHEN", "WHERE", "BRIDGE", "ITEM"))


@pytest.fixture(scope="module")
def ask():
    return pipeline("question-answering")


@pytest.fixture(scope="module")
def bert(tiny_transformer, tmp_path_factory):
    return str(tiny_transformer("Bert", tmp_path_factory.mktemp("bert")))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FORMS["CALLS"])
def test_each_form_of_call_gives_the_original_s_shape(ask, name):
    call, shape = FORMS["CALLS"][name]
    assert FORMS["shape_of"](call(ask)) == shape


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FORMS["MAKINGS"])
def test_each_way_of_making_one_gives_the_same_answer(bert, name, tmp_path):
    made = FORMS["MAKINGS"][name](pipeline, QuestionAnsweringPipeline, bert, tmp_path)
    assert made(ITEM) == pytest.approx(pipeline("question-answering", bert)(ITEM))


def test_one_question_gives_one_dict_however_it_is_passed(ask, reader):
    score = reader.answers(WHEN, BRIDGE)[0].score
    replies = [ask(WHEN, BRIDGE), ask(**ITEM), ask([ITEM]), ask(WHEN, context=BRIDGE)]
    replies += [ask(BRIDGE, question=WHEN), ask(pd.Series(ITEM)), ask(pd.DataFrame([ITEM]))]
    assert replies == [{"answer": "1890", "score": score, "start": 47, "end": 51}] * 7


def test_many_questions_give_a_list_and_a_generator_a_lazy_iterator(ask):
    items = [ITEM, {"question": WHERE, "context": BRIDGE}]
    expected = [ask(item) for item in items]
    assert ask(items) == ask(*items) == ask([WHEN, WHERE], [BRIDGE] * 2) == expected
    assert ask(context=BRIDGE, question=[WHEN, WHERE]) == ask(pd.DataFrame(items)) == expected
    lazy = ask(item for item in items)
    assert inspect.isgenerator(lazy)
    assert list(lazy) == expected
    assert ask([]) == []


def test_top_k_always_gives_a_list(ask):
    assert [reply["answer"] for reply in ask(WHEN, "1890", top_k=3)] == ["1890"]
    assert len(pipeline("question-answering", top_k=2)(ITEM)) == 2


def test_it_answers_unless_told_to_rank_the_empty_answer(ask):
    item = {"question": "Who is the mayor of Lima?", "context": BRIDGE}
    assert ask(item)["answer"]
    empty, guess = ask(item, handle_impossible_answer=True, top_k=2)
    assert (empty["answer"], empty["start"], empty["end"]) == ("", 0, 0)
    assert guess == ask(item)


@pytest.mark.parametrize("threshold", [-1.0, 1.0])
def test_it_abstains_by_the_reader_s_rule_and_not_by_the_higher_score(reader, threshold):
    calibration = copy.copy(reader.calibration)
    vars(calibration)["threshold"] = threshold
    own = Reader(reader.finder, calibration)
    for question in (WHEN, "Who is the mayor of Lima?"):
        reply = pipeline(model=own)(question, BRIDGE, handle_impossible_answer=True)
        assert reply == own.answer(question, BRIDGE).as_record()
        assert bool(reply["answer"]) == (threshold < 0)


def test_lengths_and_windows_follow_the_arguments(ask):
    assert all(" " not in r["answer"] for r in ask(WHERE, BRIDGE, max_answer_len=1, top_k=5))
    long = "Bees make honey. " * 60 + BRIDGE
    small = ask(WHEN, long, max_seq_len=40, doc_stride=0, max_question_len=2, max_answer_len=500)
    assert long[small["start"] : small["end"]] == "1890"
    assert small["score"] != ask(WHEN, long)["score"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({**ITEM, "top_k": 0}, "top_k"),
        ({**ITEM, "max_answer_len": 0}, "max_answer_len"),
        ({**ITEM, "doc_stride": 99, "max_seq_len": 50}, "doc_stride"),
        ({**ITEM, "context": None}, "None"),
        ({**ITEM, "context": float("nan")}, "must be text, not nan"),
        ({"question": [WHEN], "context": [BRIDGE] * 2}, "2 contexts"),
        ({"question": WHEN}, "a question and a context"),
        ({}, "a question and a context"),
    ],
)
def test_bad_arguments_are_named(ask, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ask(**arguments)


def test_stray_arguments_and_a_missing_gpu_warn(ask, bert):
    with pytest.warns(UserWarning, match="ignores max_length, truncation"):
        assert ask(ITEM, truncation=True, max_length=512) == ask(ITEM)
    if not torch.cuda.is_available():
        with pytest.warns(UserWarning, match="no device cuda:0"):
            assert pipeline(model=bert, device=0).device.type == "cpu"


def test_a_half_precision_file_runs_in_float32_unless_dtype_says(bert, tmp_path):
    half = pipeline(model=bert, dtype=torch.float16)
    half.save_pretrained(tmp_path)
    assert (half.model.dtype, pipeline(model=tmp_path).model.dtype) == (
        torch.float16,
        torch.float32,
    )
    assert (
        pipeline(model=bert, model_kwargs={"torch_dtype": "bfloat16"}).model.dtype == torch.bfloat16
    )


def test_readspan_s_own_model_has_the_attributes_and_is_saved_and_copied(ask, reader, tmp_path):
    assert (ask.model.name_or_path, ask.device.type) == ("fast", "cpu")
    assert ask.tokenizer.tokenize("It's 1890.") == ["It", "'s", "1890", "."]
    ask.save_pretrained(tmp_path / "saved")
    again = pipeline("question-answering", model=ask.model, tokenizer=ask.tokenizer)
    others = pipeline(model=tmp_path / "saved"), pickle.loads(pickle.dumps(ask)), copy.deepcopy(ask)
    assert [each(ITEM) for each in (again, *others)] == [ask(ITEM)] * 4
    assert not copy.deepcopy(Reader.load(min_score=1)).answer(WHEN, BRIDGE)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(ask, [ITEM]) == [ask(ITEM)]
        assert pool.apply(reader.answer, (WHERE, BRIDGE)) == reader.answer(WHERE, BRIDGE)


def test_another_task_goes_to_transformers(tiny_transformer, tmp_path, monkeypatch):
    folder = str(tiny_transformer("Bert", tmp_path, head="ForSequenceClassification"))
    expected = transformers.pipeline("text-classification", folder)(BRIDGE)
    assert pipeline("text-classification", folder)(BRIDGE) == expected
    monkeypatch.setattr("readspan.integrations.pipeline.has_torch", lambda: False)
    with pytest.raises(ReadspanError, match="'summarization', install transformers"):
        pipeline("summarization")
