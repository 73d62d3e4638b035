"""The kernel's tokens, records and windows against Python's, and its decoding against Python's."""

import os
import random
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readspan import Reader
from readspan.models.opening import bundled_lexicon
from readspan.reading.backends.kernel import PATHS, KernelBackend
from readspan.reading.backends.words import WordBackend
from readspan.text.blocks import Block, Cell, Context, Kind
from readspan.text.tokens import find_tokens
from readspan.text.windows import Windowing

pytestmark = pytest.mark.skipif(not PATHS, reason="The kernel does not run here")
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 40))
# Something for each branch of the pattern for tokens, for each of its limits, and for each layout.
PARTS = [
    *"aAnNtTsSſdmrvelé7٣²_.,:?!'’\")`$ \t\n\0\x1c\xa0\ud800\xad\u200b\u200d\u0301\ufe0f🇳🇴👩🏽",
    *("a" * 63, "1" * 63, "\u0301" * 7, "a\xad" * 15, "1," * 7, "\u200d👩" * 15),
    *("n't", "N’T", "'s", "'ſ", "’re", "'VE", "'ll", "Dr.", ". ", '." ', "...", "`pip x`", "word "),
    *("\n\n", "\n\n# Towns\n\n", ":\n- Chen", "\n    - Oslo", "\nHome town: Perth\n", "\n```\n"),
    "\n\nName | Town | Year\nGita |  | 1999\nEmil | Hanoi | 2001\n\n",
]
texts = st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=60).map("".join)
stretches = st.tuples(st.integers(0, 40), st.integers(0, 80))
cells = st.builds(Cell, st.integers(0, 40), st.integers(0, 80), st.sampled_from(["", *PARTS]))
blocks = st.builds(
    Block,
    *(st.sampled_from(Kind), st.integers(0, 40), st.integers(0, 400), st.integers(0, 2)),
    st.booleans(),
    *(st.lists(each, max_size=2).map(tuple) for each in (cells, stretches)),
)
names = st.lists(texts, max_size=2).map(tuple)
windowings = st.sampled_from([Windowing(384, 112, 96), Windowing(12, 5, 2), Windowing(2, 1, 1)])


def encoded(kind, windowing, question, context):
    calls = []
    backend = kind(bundled_lexicon(), windowing, lambda *call: calls.append(call), 2)
    for window in backend.windows(question, context):
        window.read()
    return [
        (asked.words.tobytes(), w.words.tobytes(), w.offsets.tolist(), w.limits.tolist(), w.own)
        for asked, w in calls
    ]


def check_same(*asked):
    assert encoded(KernelBackend, *asked) == encoded(WordBackend, *asked), asked


@settings(max_examples=3 * ROUNDS, derandomize=True, database=None, deadline=None)
@given(
    windowings,
    texts.filter(lambda text: any(find_tokens(text))),
    st.builds(Context, texts, st.none() | st.lists(blocks, max_size=4).map(tuple), names, names),
)
def test_windows_are_python_s_for_any_text_and_any_blocks(windowing, question, context):
    check_same(windowing, question, context)


def test_windows_are_python_s_for_dense_runs_of_odd_characters():
    for seed in range(10 * ROUNDS):
        rng = random.Random(seed)
        parts = [*rng.sample(PARTS, 5), chr(rng.randrange(0x110000)), chr(rng.randrange(0x3000))]
        text = "".join(rng.choices(parts, k=150))
        check_same(Windowing(), f"{text[:40]} x{rng.choice(PARTS)}", Context(text))


@pytest.mark.parametrize("top_k", [1, 3, 40])
def test_a_batch_finds_what_python_decodes_alone(top_k, monkeypatch):
    """Widening makes some of these spans meet, and the last context has several windows."""
    values = ["$10-15 million", "5 May 2024", "ada@example.org", "It cost", "☐ No ☑ Yes", ".\n\n"]
    rng, finder = random.Random(top_k), Reader.load().finder
    contexts = [Context(" ".join(rng.choices(values, k=k))) for k in (*range(30), 300)]
    pairs = [(q, context) for context in contexts for q in ("How much?", "Which year?", "Who?")]
    together = list(finder.find_each(pairs, top_k))
    monkeypatch.delattr(KernelBackend, "find_at_once")
    for found, pair in zip(together, pairs, strict=True):
        expected = finder.find(*pair, top_k)
        assert [(s.start, s.end) for s in found.spans] == [(s.start, s.end) for s in expected.spans]
        logs = [[span.log_probability for span in each.spans] for each in (found, expected)]
        assert logs[0] == pytest.approx(logs[1], abs=1e-9)
        assert replace(found, spans=[]) == replace(expected, spans=[])


def test_so_they_are_under_the_sanitizers(sanitized):
    module, variables = sanitized
    code = f"""
import importlib.util as util, sys, pytest
spec = util.spec_from_file_location("readspan._kernel", {str(module)!r})
spec.loader.exec_module(sys.modules.setdefault(spec.name, util.module_from_spec(spec)))
sys.exit(pytest.main([{__file__!r}, "-qs", "--noconftest", "-k", "not sanitizers and not 40"]))
"""
    variables = os.environ | variables | {"FUZZ_ROUNDS": str(ROUNDS // 4 + 1)}
    variables["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    subprocess.run([sys.executable, "-c", code], env=variables, check=True)
