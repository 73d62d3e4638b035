"""What every shipped network must do, whatever its architecture."""

import json
import random

import numpy as np
import pytest
import torch
from rich.console import Console

from readspan import Reader
from readspan.datasets.examples import Example
from readspan.models.manifest import Model
from readspan.models.opening import Opener
from readspan.networks.interface import Inputs
from readspan.reading.backends.words import FromArrays, WordBackend
from readspan.text.blocks import Context
from readspan.text.lexicon import Lexicon
from readspan.training.architectures import build_network
from readspan.training.collation import Collator, Padding
from readspan.training.export import load_weights
from readspan.training.items import ItemMaker
from readspan.training.job import Job
from readspan.training.live import TorchNetwork
from readspan.training.plan import dropouts_of
from readspan.training.recipe import load_recipe
from readspan.training.run import train
from readspan.training.schedule import Budget

REPORTED = ["bidaf", "bidaf-char", "qanet", "qanet-conv", "qanet-2h", "qanet-3h", "qanet-8h"]
RECIPES = [
    *((name, False) for name in ["compact", *REPORTED]),
    ("bidaf", True),
    ("qanet", True),
]
SHORT = Example("a", "Who won?", "Ada won. Hugo lost.", ())
LONG = Example("b", "When did the old bridge over the river open?", "It opened in 1890. " * 9, ())


def padded_and_alone(lexicon, name, quick):
    torch.manual_seed(0)
    recipe = load_recipe(name, quick=quick)
    version, dropouts = 2 if name == "compact" else 1, dropouts_of(recipe)
    network, _ = build_network(
        recipe.architecture, recipe.network, 300, dropouts, text_version=version
    )
    items = ItemMaker(lexicon, recipe.windowing, version).items([SHORT, LONG])
    padded = Collator(lexicon.table, torch.device("cpu"), Padding(version))(items).inputs
    masks = {"question": padded.question_mask[0], "context": padded.context_mask[0]}
    bare = {
        key: array[:1, masks[key.split("_")[0]]]
        for key, array in padded._asdict().items()
        if array is not None and not key.endswith(("mask", "stem"))
    }
    same_stem = padded.same_stem[:1, masks["question"]][:, :, masks["context"]]
    return network.eval(), padded, Inputs(**bare, same_stem=same_stem)


@pytest.mark.parametrize(("name", "quick"), RECIPES)
@torch.no_grad()
def test_padding_changes_no_output(lexicon, name, quick):
    network, padded, alone = padded_and_alone(lexicon, name, quick)
    for parameter in network.parameters():
        if parameter.dim() == 1:  # A norm's bias is zero at first, which would hide a leak.
            parameter += torch.randn_like(parameter) / 4
    together, apart, read = network(padded), network(alone), padded.context_mask[0]
    torch.testing.assert_close(together.start[:1, read], apart.start, atol=1e-4, rtol=0)
    torch.testing.assert_close(together.end[:1, read], apart.end, atol=1e-4, rtol=0)
    torch.testing.assert_close(together.no_answer[:1], apart.no_answer, atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", ["compact", "qanet-3h", "qanet-conv"])
@torch.no_grad()
def test_masks_stay_finite_in_half_precision(lexicon, name):
    network, padded, _ = padded_and_alone(lexicon, name, quick=True)
    with torch.autocast("cpu", torch.float16):
        outputs = network(padded)
    assert all(each.isfinite().all() for each in outputs[:3])
    assert not outputs.start[~padded.context_mask].exp().any()


@pytest.fixture(scope="module", params=RECIPES, ids=str)
def overfitted(request, towns, tmp_path_factory):
    """A recipe's run on four questions, with a small network, a high rate and no dropout."""
    (name, quick), folder = request.param, tmp_path_factory.mktemp("overfitted")
    few = folder / "few.json"
    few.write_text(json.dumps({"data": json.loads((towns / "dev.json").read_text())["data"][:1]}))
    small = ["network.width=24", "batch_size=4", "evaluations=0", "warmup_steps=5"]
    small += [f"{kind}dropout=0" for kind in ("", "word_", "character_")] + ["precision=float32"]
    rate = 6 if load_recipe(name, quick=quick).optimiser == "adadelta" else 0.01
    blocks = [] if "bidaf" in name else ["network.blocks=1"]
    recipe = load_recipe(name, [*small, *blocks, f"learning_rate={rate}"], quick=quick)
    job = Job(
        recipe,
        [few],
        folder / "model",
        [few],
        towns / "glove.txt",
        Budget(steps=200 if recipe.optimiser == "adadelta" else 100),
    )
    return train(job, Console(quiet=True))


def test_it_overfits_a_few_examples_and_answers_them_from_its_folder(overfitted):
    reader = Reader.load(overfitted.model.folder)
    dev = overfitted.dev.examples
    answers = [reader.answer(example.question, example.context).text for example in dev]
    assert answers == [e.references[0].text if e.references else "" for e in dev]


def test_its_graph_agrees_with_its_stored_weights(overfitted):
    model = Model.open(overfitted.model.folder)
    stored, lexicon = model.networks[0], Lexicon(model.table())
    version, dimensions = model.text_version, lexicon.table.dimensions
    network, _ = build_network(
        stored.architecture, stored.settings, dimensions, text_version=version
    )
    load_weights(network, model.read(stored.weights))
    backends = (
        WordBackend(
            lexicon, model.windowing, FromArrays(TorchNetwork(network.eval()), version), version
        ),
        Opener().open(model).backend,
    )
    words, gaps = ["Ada", "lives", "in", "Oslo", ".", "Ångström", "1890"], []
    for length in (1, 2, 9, 35):
        context = Context(" ".join(random.Random(length).choices(words, k=length)))
        for question in ("x", "Where does Ada live?"):
            live, exported = (next(b.windows(question, context)).read() for b in backends)
            edges = np.exp([exported.start, exported.end]) - np.exp([live.start, live.end])
            gaps.append((np.abs(edges).max(), abs(exported.no_answer - live.no_answer)))
    # Rounding to int8 moves a near tie a long way, and everything else very little.
    is_int8 = stored.training[-1]["run"]["int8"]
    edges, no_answer = np.mean(gaps, axis=0) if is_int8 else np.max(gaps, axis=0)
    assert edges < (0.015 if is_int8 else 1e-3)
    assert no_answer < (0.1 if is_int8 else 5e-3)
