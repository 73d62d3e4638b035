"""Ways in which programs make and call transformers' pipeline."""

import copy
import pickle
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import torch
import transformers
from transformers import AutoConfig, AutoModelForQuestionAnswering, AutoTokenizer

TASK, WHEN, WHERE = "question-answering", "When did the bridge open?", "Where is the bridge?"
BRIDGE = "The Forth Bridge, west of Edinburgh, opened in 1890."
ITEM = {"question": WHEN, "context": BRIDGE}
ONE, TWO, LAZY = "dict", ["dict", "dict"], ("dict", "dict")


class Items(torch.utils.data.Dataset):
    def __len__(self):
        return 2

    def __getitem__(self, at):
        return ITEM


def _squad_example():
    if hasattr(transformers, "SquadExample"):  # Version 5 has dropped it.
        return transformers.SquadExample(None, WHEN, BRIDGE, None, None, None)
    return SimpleNamespace(question_text=WHEN, context_text=BRIDGE)


def shape_of(result):
    if isinstance(result, dict):
        kinds = {key: type(value) for key, value in result.items()}
        assert kinds == {"answer": str, "score": float, "start": int, "end": int}
        return ONE
    return (tuple if isinstance(result, Iterator) else list)(map(shape_of, result))


# Each with the shape of its result. A tuple stands for an iterator.
CALLS = {
    "by name": (lambda ask: ask(**ITEM), ONE),
    "by position": (lambda ask: ask(WHEN, BRIDGE), ONE),
    "a dict": (lambda ask: ask(ITEM), ONE),
    "two dicts": (lambda ask: ask(ITEM, ITEM), TWO),
    "a list of one": (lambda ask: ask([ITEM]), ONE),
    "a list": (lambda ask: ask([ITEM, ITEM], batch_size=2), TWO),
    "a tuple": (lambda ask: ask((ITEM, ITEM)), TWO),
    "an array of dicts": (lambda ask: ask(np.array([ITEM, ITEM])), TWO),
    "a column of dicts": (lambda ask: ask(pd.Series([ITEM, ITEM])), TWO),
    "a generator": (lambda ask: ask(item for item in [ITEM, ITEM]), LAZY),
    "a data set": (lambda ask: ask(Items()), LAZY),
    "questions": (lambda ask: ask(question=[WHEN, WHERE], context=BRIDGE), TWO),
    "two lists": (lambda ask: ask(question=[WHEN, WHERE], context=[BRIDGE] * 2), TWO),
    "two lists of one": (lambda ask: ask(question=[WHEN], context=[BRIDGE]), ONE),
    "X": (lambda ask: ask(X=ITEM), ONE),
    "data": (lambda ask: ask(data=[ITEM, ITEM]), TWO),
    "predict": (lambda ask: ask.predict(ITEM), ONE),
    "transform": (lambda ask: ask.transform([ITEM, ITEM]), TWO),
    "a sample": (lambda ask: ask(ask.create_sample(WHEN, BRIDGE)), ONE),
    "samples": (lambda ask: ask(ask.create_sample([WHEN] * 2, [BRIDGE] * 2)), TWO),
    "a SquadExample": (
        lambda ask: ask(_squad_example()),
        ONE,
    ),
    "top_k": (lambda ask: ask(**ITEM, top_k=2), TWO),
    "topk": (lambda ask: ask(**ITEM, topk=2), TWO),
    "top_k of None": (lambda ask: ask(**ITEM, top_k=None), ONE),
    "top_k of a list": (lambda ask: ask([ITEM, ITEM], top_k=2), [TWO, TWO]),
    "impossible": (lambda ask: ask("Who won?", BRIDGE, handle_impossible_answer=True), ONE),
    "impossible, top_k": (lambda ask: ask(ITEM, handle_impossible_answer=True, top_k=2), TWO),
    "windows": (lambda ask: ask(WHEN, BRIDGE * 9, max_seq_len=64, doc_stride=16), ONE),
    "lengths": (lambda ask: ask(ITEM, max_answer_len=50, max_question_len=64), ONE),
    "unaligned": (lambda ask: ask(ITEM, align_to_words=False), ONE),
    "truncation": (lambda ask: ask(ITEM, truncation=True, max_length=512, padding=True), ONE),
    "return_tensors": (lambda ask: ask(ITEM, return_tensors="pt", temperature=0.7), ONE),
}


def _loaded(name):
    return AutoModelForQuestionAnswering.from_pretrained(name), AutoTokenizer.from_pretrained(name)


def _with(**arguments):
    return lambda make, _, name, __: make(TASK, name, **arguments)


def _saved(make, _, name, folder):
    make(TASK, name).save_pretrained(folder)
    return make(TASK, str(folder))


def _saved_in_parts(make, _, name, folder):
    ask = make(TASK, name)
    ask.model.save_pretrained(folder)
    ask.tokenizer.save_pretrained(folder)
    return make(TASK, model=str(folder), tokenizer=str(folder), device=ask.device)


def _replaced(make, _, name, __):
    ask = make(TASK, name)
    ask.model = copy.deepcopy(ask.model)
    return ask


# Each takes the function `pipeline`, the pipeline's class, a model's name and an empty folder.
MAKINGS = {
    "by name": lambda make, _, name, __: make(task=TASK, model=name, tokenizer=name),
    "by position": lambda make, _, name, __: make(TASK, name, None, name),
    "a path": lambda make, _, name, __: make(TASK, Path(name)),
    "objects": lambda make, _, name, __: make(TASK, _loaded(name)[0], tokenizer=_loaded(name)[1]),
    "a config": lambda make, _, name, __: make(TASK, name, AutoConfig.from_pretrained(name)),
    "a tokenizer's options": lambda make, _, name, __: make(TASK, name, tokenizer=(name, {})),
    "the class": lambda _, kind, name, __: kind(*_loaded(name)),
    "the class, with a device": lambda _, kind, name, __: kind(*_loaded(name), device=-1),
    "saved": _saved,
    "saved in parts": _saved_in_parts,
    "another model put in": _replaced,
    "pickled": lambda make, _, name, __: pickle.loads(pickle.dumps(make(TASK, name))),
    "copied": lambda make, _, name, __: copy.deepcopy(make(TASK, name)),
    "a GPU": _with(device=0),
    "a torch device": _with(device=torch.device("cpu")),
    "torch_dtype": _with(torch_dtype=torch.float32),
    "framework": _with(framework="pt", use_fast=True, revision="main", token=False),
    "model_kwargs": _with(model_kwargs={"local_files_only": True}),
    "defaults": _with(batch_size=8, truncation=True, max_length=512),
}
