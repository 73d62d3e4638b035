"""Choosing the passages to read, and the situations that the choice is fitted on."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from readspan import Documents, Reader, ReadspanError
from readspan.datasets.document_questions import DocumentQuestion, QuestionSet
from readspan.datasets.examples import Example, Reference
from readspan.documents.index.store import Entry, Index
from readspan.documents.index.updating import index_texts, passages_of
from readspan.documents.ranking.matcher import (
    Asked,
    Matches,
    find_matches,
    line_logits,
    unpacked,
    weigh_passages,
)
from readspan.documents.ranking.passage_lines import ROLES, lines_of
from readspan.fitting.situations import among_siblings, situations_of
from readspan.models.manifest import Model
from readspan.models.storing import store_model

LEASES = Path(__file__).parents[2] / "examples/leases"
TEXTS = {
    "Orchard club": "Orchard club\n\nThe Orchard club is the Orchard estate's own club.",
    "Orchard club rules": "# Rules\n\n## Costs\n\nAnnual subscription: £40\nGuests: two at most",
    "Bees": "Bees make honey. They live in hives.",
}


@pytest.fixture
def index():
    index_texts(index := Index(), TEXTS)
    return index


def matches_of(question, index):
    hits = sorted(index.search(question, 9), key=lambda hit: hit.place)
    lines = lines_of(tuple(hit.passage.context for hit in hits))
    texts = [h.passage.text[a:b] for h, own in zip(hits, lines.edges, strict=True) for a, b in own]
    return find_matches(Asked(question, index, hits), hits, lines), texts


def test_a_word_is_found_in_each_role_that_bears_on_a_line(index):
    matches, lines = matches_of("Orchard subscription costs guests", index)
    has_stem = matches.pairs[lines.index("Annual subscription: £40"), :, : 2 * len(ROLES) : 2]
    assert [[ROLES[at] for at in np.flatnonzero(word)] for word in has_stem] == [
        ["titles"],
        ["own", "label"],
        ["heading", "lead", "before", "headings"],
        ["after"],
    ]


def test_a_passage_with_the_asked_thing_beats_one_that_repeats_the_name(reader, index):
    question = "How much is the yearly fee at the Orchard club?"
    assert "£40" not in index.search(question, 1)[0].passage.text
    retrieved = weigh_passages(reader.ranker.matcher, question, index, index.search(question, 9))
    assert "£40" in retrieved[0].hit.passage.text
    assert sum(np.exp(each.log_share) for each in retrieved) == pytest.approx(1, abs=1e-5)


def test_it_answers_as_it_was_trained(reader, index):
    weights, (matches, _) = unpacked(reader.ranker.matcher), matches_of("Who makes honey?", index)
    tensors = {name: torch.tensor(values) for name, values in weights.items()}
    trained = line_logits(tensors, Matches(*map(torch.tensor, matches)), torch)
    assert line_logits(weights, matches) == pytest.approx(trained.numpy(), abs=1e-4)


@pytest.mark.parametrize("question", ["Who is it?", "?!", "蜂蜜", "honey " + "a1 b2 c3 " * 9, '"'])
def test_any_question_gets_a_probability(reader, question):
    assert 0 <= Documents.from_texts(TEXTS, reader).answer(question).best_guess.score <= 1


@pytest.mark.parametrize("spoiled", ["", "AAAA", "é", "/H8" * 8])
def test_a_damaged_matcher_is_named(tmp_path, spoiled):
    fast = Model.open("fast")
    store_model(replace(fast, ranker=replace(fast.ranker, matcher=spoiled)), tmp_path)
    with pytest.raises(ReadspanError, match="matcher is damaged"):
        Documents.from_texts(TEXTS, Reader.load(tmp_path)).answer("Who makes honey?")


def test_a_situation_is_answerable_just_when_it_holds_the_answer():
    """Here each question's id is its answer."""
    firm = "Hartley Heating"
    asked = DocumentQuestion(firm, "Who services the boiler?", (firm,), "alder-street.md")
    folders = situations_of([QuestionSet(Path("q.jsonl"), LEASES, [asked] * 30)], pytest.fail, 1)
    examples = [
        Example(name, "Where?", f"It is in {name}.", (Reference(name, 9),), "towns")
        for name in ("Leeds", "York", "Hull")
    ]
    for situations in (folders, among_siblings(examples * 10)):
        seen = set()
        for each in situations:
            texts = " ".join(hit.passage.text for hit in each.index.search("a", 99))
            seen.add((bool(each.question.answers), each.question.id in texts))
        assert seen == {(True, True), (False, False)}


@pytest.mark.parametrize("copies", [8, 60])
def test_passages_that_tie_are_retrieved_alike_in_whatever_order_they_were_read(copies):
    _, passages = passages_of(b"Bees make honey.", "plain", "bees")
    entries = [Entry(f"{number:02}", "", "", passages) for number in range(copies)]
    (index := Index()).change(entries[::-1])
    assert [hit.path for hit in index.search("honey", 3)] == ["00", "01", "02"]
