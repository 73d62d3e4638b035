import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from readspan import Reader

# Tests share the cores, and their tiny networks gain nothing from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared" / "data"
NAMES = ["Ada", "Boris", "Chen", "Dara", "Emil", "Farah", "Gita", "Hugo"]
TOWNS = ["Lima", "Oslo", "Cairo", "Perth", "Quito", "Turin", "Hanoi", "Dakar"]
TINY = ["network.width=64", "network.heads=2", "network.blocks=1", "batch_size=8", "threads=1"]


def _run(*arguments, stdin=b"", **options):
    command = [sys.executable, "-m", "readspan", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, check=False, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def _towns(seed, articles):
    """Who lives where; a question about someone who is not mentioned has no answer."""
    rng, data = random.Random(seed), []
    for article in range(articles):
        names, towns = rng.sample(NAMES, 4), rng.sample(TOWNS, 3)
        context = " ".join(f"{n} lives in {t}." for n, t in zip(names, towns, strict=False))
        answers = [[{"text": town, "answer_start": context.index(town)}] for town in towns] + [[]]
        qas = [
            {"id": f"{article}-{name}", "question": f"Where does {name} live?", "answers": answer}
            for name, answer in zip(names, answers, strict=True)
        ]
        data.append({"title": str(article), "paragraphs": [{"context": context, "qas": qas}]})
    return json.dumps({"data": data})


def save_tiny_transformer(kind, folder, head="ForQuestionAnswering", **settings):
    import tokenizers
    import torch
    import transformers

    texts = ["The Forth Bridge, west of Edinburgh, opened in 1890.", "When did the bridge open?"]
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 16, "initializer_range": 0.5, "max_position_embeddings": 128}
    if kind == "Roberta":
        core, specials = tokenizers.ByteLevelBPETokenizer(), ["<s>", "<pad>", "</s>"]
        core.train_from_iterator(texts * 2, 280, special_tokens=specials)
        core.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    else:
        core, specials = tokenizers.BertWordPieceTokenizer(), ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
        core.train_from_iterator(texts * 2, 70, special_tokens=specials)
        core.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(core.to_str()),
        cls_token=specials[0],
        model_max_length=126,
        model_input_names=["input_ids", "attention_mask"] + ["token_type_ids"] * (kind == "Bert"),
    ).save_pretrained(folder)
    torch.manual_seed(0)
    config = getattr(transformers, f"{kind}Config")(vocab_size=300, **sizes | settings)
    getattr(transformers, kind + head)(config).save_pretrained(folder)
    return folder


def write_towns(folder):
    rng = random.Random(0)
    (folder / "train.json").write_text(_towns(1, 60))
    (folder / "dev.json").write_text(_towns(2, 15))
    words = [".", "in", "does", "where", "live", "lives", *NAMES, *TOWNS]
    lines = (" ".join([w, *(f"{rng.gauss(0, 1):.4f}" for _ in range(16))]) for w in words)
    (folder / "glove.txt").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("READSPAN_MODEL", "fast")  # Even after a test has fetched `best`.
        yield


@pytest.fixture(scope="session")
def cli():
    """Run the command line in a process of its own."""
    return _run


@pytest.fixture(scope="session")
def refusal(cli):
    """Run a command that must refuse its input, and give its one line."""

    def run(*arguments, **options):
        done = cli(*arguments, **options)
        assert (done.returncode, done.stdout) == (2, "")
        assert len(done.stderr.splitlines()) == 1, done.stderr
        return done.stderr

    return run


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("SQuAD's dev set and the leaderboard's predictions are not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def reader():
    return Reader.load()


@pytest.fixture(scope="session")
def lexicon():
    from readspan.models.opening import bundled_lexicon  # A release's fixtures are made without.

    return bundled_lexicon()


@pytest.fixture(scope="session")
def towns(tmp_path_factory):
    """A folder with train.json, dev.json and glove.txt."""
    return write_towns(tmp_path_factory.mktemp("towns"))


@pytest.fixture(scope="session")
def train_arguments(towns):
    """The command that trains a tiny network, less its budget and --out."""
    overrides = [part for setting in TINY for part in ("--set", setting)]
    return [
        *("train", "compact", "--train", towns / "train.json", "--dev", towns / "dev.json"),
        *("--vectors", towns / "glove.txt", *overrides, "--set", "evaluations=2"),
    ]


@pytest.fixture(scope="session")
def trained(cli, train_arguments, tmp_path_factory):
    """The folder of an uninterrupted run of 150 steps."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    done = cli(*train_arguments, "--steps", 150, "--out", folder)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="session")
def tiny_transformer():
    """Save a Bert or a Roberta with random weights in a folder, so that nothing is downloaded."""
    return save_tiny_transformer


@pytest.fixture(scope="session")
def program():
    """Find a program by any of its names. Without it a test is skipped, or in CI fails."""

    def find(*names):
        places = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
        found = next(filter(None, (shutil.which(name, path=places) for name in names)), None)
        return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No {names[0]}")

    return find


@pytest.fixture(scope="module")
def browser(program):
    found = program("chromium", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def tab(browser):
    """A tab that fails its test on an error in a script."""
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors
