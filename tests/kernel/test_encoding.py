"""The kernel's tokens, records and windows against Python's, and its decoding against Python's."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readspan import Reader
from readspan.documents.ranking import matcher, passage_lines
from readspan.models.opening import bundled_lexicon
from readspan.reading.backends.kernel import PATHS, KernelBackend
from readspan.reading.backends.mean import MeanBackend
from readspan.reading.backends.words import WordBackend
from readspan.text.blocks import Block, Cell, Context, Kind
from readspan.text.lexicon import Lexicon
from readspan.text.tokens import find_tokens
from readspan.text.vectors import VectorTable
from readspan.text.windows import Windowing

pytestmark = pytest.mark.skipif(not PATHS, reason="The kernel does not run here")
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 40))
fast = cache(Reader.load)
# Something for each branch of the pattern for tokens, for each of its limits, and for each layout.
PARTS = [
    *"aAnNtTsSſdmrvelé7٣²_.,:?!'’\")`$ \t\n\0\x1c\xa0\ud800\xad\u200b\u200d\u0301\ufe0f🇳🇴👩🏽",
    *("a" * 63, "1" * 63, "\u0301" * 7, "a\xad" * 15, "1," * 7, "\u200d👩" * 15),
    *("n't", "N’T", "'s", "'ſ", "’re", "'VE", "'ll", "Dr.", ". ", '." ', "...", "`pip x`", "word "),
    *("\n\n", "\n\n# Towns\n\n", ":\n- Chen", "\n    - Oslo", "\nHome town: Perth\n", "\n```\n"),
    "\n\nName | Town | Year\nGita |  | 1999\nEmil | Hanoi | 2001\n\n",
]
SAID = [
    *("The", "rents payable", "RENT", "payment", "1st", "2nds", "qzx", "café", "“landlord’s”"),
    *("a_lease", "of", "running", *map(str, range(40))),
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


def encoded(kind, windowing, question, context, lexicon=None):
    calls = []
    backend = kind(lexicon or bundled_lexicon(), windowing, lambda *call: calls.append(call), 2)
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


def test_records_are_python_s_for_every_word_of_the_table_and_its_forms():
    lexicon, rng = bundled_lexicon(), random.Random(0)
    words = lexicon.table.words[:: max(40 // ROUNDS, 1) ** 2]
    endings = [word[-rng.randint(1, 8) :] for word in words]
    made_up = [word[: rng.randint(0, 9)] + "".join(rng.choices(endings, k=2)) for word in words]
    parts = *"abeyYsl", "ed", "ing", "eed", "ly", "past", "out", "exc"
    short = map("".join, product(parts, repeat=3))
    text = " ".join([*words, *made_up, *short, *map(str.title, words[:999]), "1" * 64 + ",1" * 9])
    for start in range(0, len(text), 100_000):
        check_same(Windowing(2048, 1, 1), "NO or Not, Mr?", Context(text[start : start + 100_000]))


def test_an_exact_table_gives_a_word_its_row_as_it_is_spelled():
    table = VectorTable.exact(["us", "US", "Bill", "n't", "us", "é"], np.ones((6, 2), np.float32))
    check_same(Windowing(), "Us?", Context("US us uS bill Bill DON'T É"), Lexicon(table))


@settings(max_examples=3 * ROUNDS, derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(st.sampled_from(SAID) | texts).map(" ".join), min_size=1, max_size=4))
def test_the_matcher_s_terms_and_their_likeness_are_python_s(lines):
    wanted = passage_lines.as_terms(["rent", "payable", "1st", "qzx", "cafe", "landlords"])
    asked = wanted, bundled_lexicon().table.unit_vectors(wanted["row"])

    def worked_out():
        terms = tuple(map(passage_lines._terms_of.__wrapped__, [*lines, " ".join(SAID * 30)]))
        return terms, matcher._likeness(*asked, terms)

    terms, likeness = worked_out()
    with pytest.MonkeyPatch.context() as patch:
        for module in (passage_lines, matcher):
            patch.setattr(module, "kernel_terms", lambda: None)
        expected = worked_out()
    assert terms == expected[0]
    assert likeness == pytest.approx(expected[1], abs=1e-5)


def test_terms_out_of_range_are_refused_and_too_many_are_left_to_python():
    kernel, term = passage_lines.kernel_terms(), np.array([5, 1, 1], np.int32)
    assert kernel.find(" ".join(map(str, range(300)))) is kernel.find("a" * 999) is None
    for wanted, text in (
        (term[:0], term),
        (term.repeat(33), term),
        (-term, term),
        (term, term << 20),
    ):
        with pytest.raises(ValueError, match=r"compared|out of range"):
            kernel.compare(wanted.tobytes(), (text.tobytes(),))


def check_found(finder, pairs, top_k, monkeypatch):
    together = list(finder.find_each(pairs, top_k))
    with monkeypatch.context() as patch:
        patch.delattr(KernelBackend, "find_at_once")
        patch.delattr(MeanBackend, "find_at_once")
        alone = [finder.find(*pair, top_k) for pair in pairs]
    for one, other in zip(together, alone, strict=True):
        assert [(s.start, s.end) for s in one.spans] == [(s.start, s.end) for s in other.spans]
        logs = [[f.log_answerable, *(s.log_probability for s in f.spans)] for f in (one, other)]
        assert logs[0] == pytest.approx(logs[1], abs=1e-4)
        assert one.windows == other.windows


@pytest.mark.parametrize(
    ("model", "top_k"), [("fast", 1), ("fast", 3), ("fast", 40), ("accurate", 2)]
)
def test_one_call_finds_what_python_decodes_window_by_window(model, top_k, monkeypatch):
    """Widening makes some of these spans meet."""
    values = ["$10-15 million", "5 May 2024", "ada@example.org", "It cost", "☐ No ☑ Yes", ".\n\n"]
    rng, finder = random.Random(top_k), Reader.load(model).finder
    contexts = [Context(" ".join(rng.choices(values, k=k))) for k in (*range(0, 30, 2), 200)]
    contexts += [Context(context.text, None, ("Costs in May",)) for context in contexts[::4]]
    questions = "How much did it cost in May?", "Which year?"
    pairs = [(question, context) for context in contexts for question in questions]
    check_found(finder, pairs, top_k, monkeypatch)
    narrow = finder.adjusted(Windowing(24, 12, 6), whole_words=False)
    check_found(narrow, pairs, top_k, monkeypatch)
    check_found(narrow, [("Who?", Context("Ada ran. " * 30))], top_k, monkeypatch)  # Ties.


@settings(max_examples=ROUNDS, derandomize=True, database=None, deadline=None)
@given(windowings, st.builds(Context, texts, st.lists(blocks, max_size=4).map(tuple), names, names))
def test_blocks_in_any_disorder_give_spans_within_the_text(windowing, context):
    backend = fast().finder.backend.adjusted(windowing, whole_words=False)
    (found,) = backend.find_at_once([("Who is a 7?", context)], 3, 2.5)
    assert all(0 <= edge <= len(context.text) for s in found.spans for edge in (s.start, s.end))


def test_threads_may_meet_a_text_at_the_same_time():
    backend = fast().finder.backend
    pairs = [("When?", Context(f"Zoë came in {n}. " * 60)) for n in range(12)]
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda _: list(backend.find_at_once(pairs, 1, 2.5)), range(6))
    assert list(found) == [list(backend.find_at_once(pairs, 1, 2.5))] * 6


def test_python_s_failure_to_describe_a_word_is_raised(monkeypatch):
    backend = fast().finder.backend
    for record, error in ((lambda word: b"", ValueError), (lambda word: 1 / 0, ZeroDivisionError)):
        monkeypatch.setattr(bundled_lexicon(), "record", record)
        with pytest.raises(error):
            backend.find_at_once([("Who?", Context("Zoë"))], 1, 0)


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
