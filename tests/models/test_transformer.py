"""Tiny transformers with random weights, so that nothing is downloaded."""

import json
from itertools import combinations

import pytest
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from readspan import Reader, ReadspanError, pipeline
from readspan.models.hub import is_hugging_face

QUESTION = "When did the bridge open?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."
PIECES = [
    BRIDGE,
    "👨‍👩‍👧",
    "cafe\u0301",
    "\r\n",
    "    ",
    " ",
    "</s>",
    "[SEP]",
    "\udc80",
    "Edinburghshire",
]


@pytest.fixture(scope="module", params=["Bert", "Roberta"])
def folder(tiny_transformer, request, tmp_path_factory):
    return tiny_transformer(request.param, tmp_path_factory.mktemp("transformer"))


@pytest.fixture(scope="module")
def large(folder):
    return Reader.load(folder)


def test_scores_are_those_of_the_network_s_own_logits(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForQuestionAnswering.from_pretrained(folder)
    inputs = tokenizer(QUESTION, BRIDGE, return_tensors="pt")
    outputs, offsets = network(**inputs), inputs.encodings[0].offsets
    odds = (outputs.start_logits[0, :, None] + outputs.end_logits[0]).exp().detach()
    own = [
        at
        for at, side in enumerate(inputs.sequence_ids())
        if side == 1 and BRIDGE[slice(*offsets[at])].strip()
    ]
    first, last = max(((a, b) for a in own for b in own if 0 <= b - a < 5), key=lambda at: odds[at])
    total = odds[own][:, own].sum() + odds[0, 0]

    ask = pipeline(model=network, tokenizer=tokenizer, align_to_words=False, max_answer_len=5)
    replies = ask(QUESTION, BRIDGE, handle_impossible_answer=True, top_k=99)
    best, empty = (next(r for r in replies if bool(r["answer"]) == is_span) for is_span in (1, 0))
    assert (best["start"], best["end"]) == (offsets[first][0], offsets[last][1])
    assert best["score"] == pytest.approx(float(odds[first, last] / total), rel=1e-3)
    assert empty["score"] == pytest.approx(float(odds[0, 0] / total), abs=2e-4)


@settings(max_examples=25)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_spans_are_whole_characters_of_the_context_and_never_overlap(large, context):
    spans = large.answers(QUESTION, context, top_k=5)
    assert bool(spans) or BRIDGE not in context
    for span in spans:
        assert context[span.start : span.end] == span.text == span.text.strip() != ""
        assert "\u0301" not in (span.text[0], context[span.end : span.end + 1])
    assert all(a.end <= b.start or b.end <= a.start for a, b in combinations(spans, 2))
    assert (
        list(large.answer_many([(QUESTION, context)] * 2)) == [large.answer(QUESTION, context)] * 2
    )


def test_a_long_context_is_read_to_its_end(large):
    context = (BRIDGE + " " * 500) * 50
    assert max(span.end for span in large.answers(QUESTION, context, 1000)) > len(context) - 520


def test_a_question_that_fills_the_window_is_refused_not_cut(large):
    with pytest.raises(ReadspanError, match="Shorten it"):
        large.answer("why " * 200, BRIDGE)


def test_extract_takes_such_a_model_and_says_that_it_is_not_calibrated(
    tiny_transformer, cli, tmp_path
):
    model = tiny_transformer("Bert", tmp_path / "model")
    (tmp_path / "a.txt").write_text(BRIDGE)
    (tmp_path / "f.toml").write_text(f'opened = "{QUESTION}"')
    arguments = "a.txt", "--fields", "f.toml", "-o", "t.jsonl", "--model", "model", "--min-score", 0
    assert "not calibrated" in cli("extract", *arguments, cwd=tmp_path).stderr
    expected = Reader.load(model, min_score=0).answer(QUESTION, BRIDGE)
    assert json.loads((tmp_path / "t.jsonl").read_text())["opened"] == expected.text


def test_a_model_without_an_answering_head_is_refused(tiny_transformer, tmp_path):
    with pytest.raises(ReadspanError, match="not trained for extractive"):
        Reader.load(tiny_transformer("Bert", tmp_path, head="Model"))


def test_a_model_s_own_code_is_never_run(tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModelForQuestionAnswering": "own.Network"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ReadspanError, match="custom code"):
        Reader.load(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["./my-modle", "models/my-modle", "/no/such/model", "~/my-modle"])
def test_a_mistyped_path_is_not_looked_up_on_the_hub(name, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ReadspanError, match=r"There is no model folder .*Give a folder"):
        Reader.load(name)


def test_a_folder_without_tokenizer_files_is_refused(tiny_transformer, tmp_path):
    for file in list(tiny_transformer("Bert", tmp_path).glob("*token*")):
        file.unlink()
    with pytest.raises(ReadspanError, match="Cannot load the model"):
        Reader.load(tmp_path)


def test_a_local_folder_hides_no_owner_s_name(tmp_path, monkeypatch):
    (tmp_path / "distilbert").mkdir()
    monkeypatch.chdir(tmp_path)
    assert is_hugging_face("distilbert/distilbert-base-cased-distilled-squad")


def test_roberta_s_first_two_positions_hold_no_token(tiny_transformer, tmp_path):
    folder = tiny_transformer("Roberta", tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, model_max_length=10**9)
    assert pipeline(model=folder, tokenizer=tokenizer)(QUESTION, BRIDGE * 40, max_seq_len=512)
