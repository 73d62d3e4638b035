"""What goes into one cell."""

from dataclasses import replace

import pytest

from readspan.documents.answering import Query, rank_candidates
from readspan.documents.index.updating import passages_of
from readspan.documents.passages import split_passages
from readspan.extraction.asking import OneDocument
from readspan.extraction.fields import Field
from readspan.extraction.filling import find, given_by_person
from readspan.formats.parsing import parse
from readspan.text.blocks import Pages

LEASE = """Lease

This Lease (the "Agreement") is made on 3 May 2024 (the "Start Date") between Quay Homes, Inc., a
Maine company of 4 Dock Road, Port Ellis (the "Landlord"), and Tom Reed, a cook (the "Tenant").
The house is managed by Harbour Lettings Ltd (the "Agent"). This Agreement binds the parties' heirs.

The rent is {} a month.
"""
RENT = Field(("How much is the rent?",), "money")


def lease(rent="$950"):
    return OneDocument(passages_of(LEASE.format(rent).encode(), "plain", "lease")[1])


@pytest.mark.parametrize(
    ("question", "names"),
    [("Who are the parties?", "Quay Homes, Inc.; Tom Reed"), ("Who are the tenants?", "Tom Reed")],
)
def test_those_whom_a_contract_introduces_are_found_by_their_role(reader, question, names):
    assert find(lease(), Field((question,), many=True), reader).text == names


@pytest.mark.parametrize("rent", ["$900-950", "$950+", "$3.459"])
def test_a_value_without_one_meaning_is_flagged_and_not_parsed(reader, rent):
    found = find(lease(rent), RENT, reader).candidates[0]
    assert (found.text, found.value, found.is_flagged) == (rent, None, True)


def test_fields_that_are_asked_together_get_the_spans_that_each_gets_alone(reader):
    fields = [RENT, Field(("Who is the tenant?", "Who manages it now?")), Field(RENT.ask)]
    passages = passages_of((LEASE.format("$9") + LEASE.format("£7") * 9).encode(), "plain", "a")[1]
    (together := OneDocument(passages)).ask(reader, fields)
    for field in fields:
        alone = [rank_candidates(reader, together.index, Query(each)) for each in field.ask]
        assert together.spans(reader, field) == alone
        assert len({span.hit.place for span in alone[0]}) > 1


def test_rival_values_share_one_probability(reader):
    found = find(lease("$950 a month. The rent is $875 a month. The rent is $990"), RENT, reader)
    assert len(found.candidates) == 3
    assert sum(each.score for each in found.candidates) < 1.01
    assert found.is_flagged


def test_a_blank_is_not_flagged_where_the_document_has_no_value_of_the_type(reader):
    found = find(lease("to be agreed, and is paid once"), RENT, reader)
    assert (found.text, found.is_flagged) == ("", False)


def test_a_value_that_a_scan_shows_unclearly_is_flagged(reader):
    document = parse(LEASE.format("$950").encode(), "plain")
    at = document.text.index("$950")
    for sureness, is_flagged in ((0.85, True), (0.99, False)):
        scan = replace(document, pages=Pages((0,), (1,), (True,), ((at, at + 4, sureness),)))
        found = find(OneDocument(split_passages(scan)), RENT, reader).candidates[0]
        assert (found.value, found.is_flagged) == (950, is_flagged)


def test_a_typed_or_selected_value_gets_its_place_and_evidence():
    at = LEASE.format("$950").index("$950")
    typed, selected = (
        given_by_person(lease(), RENT, "950"),
        given_by_person(lease(), RENT, "", [(at, at + 4)]),
    )
    assert (typed.text, selected.text) == ("950", "$950")
    for given in (typed, selected):
        assert (given.value, given.places) == (950, ((at, at + 4),))
        assert given.evidence.endswith("The rent is $950 a month.")
