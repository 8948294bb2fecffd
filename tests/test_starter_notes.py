from collections import Counter

import pytest

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.printing import to_latex
from mathcite.formulas.searching.tuples import document_tuples
from mathcite.formulas.variables import free_variables, is_number
from mathcite.retrievers.library import STARTER_NOTES
from mathcite.sources.reader import read_all
from mathcite.tools.assertions import assertions, is_asserted, meaning
from mathcite.tools.compare import check_claim
from mathcite.tools.side_conditions import stated_conditions


@pytest.fixture(scope="module")
def documents():
    return [document for _, document in read_all(STARTER_NOTES, pytest.fail)]


def test_each_entry_has_a_statement_a_reason_and_an_example(documents):
    entries = {}
    for document in documents:
        assert "model-written" in document.credit
        for passage in document.passages:
            entries.setdefault((document.title, passage.heading), []).append(passage.kind)
            assert all(document_tuples(span.source).readable for span in delimited(passage.text))
    assert len(entries) >= 200
    assert all(
        kinds in (["theorem", "proof", "example"], ["definition", "remark", "example"]) for kinds in entries.values()
    )


def identities(passage):
    """Every statement with no letters, and each displayed one of a theorem whose sides have the same letters."""
    for span in delimited(passage.text):
        tree = meaning(span.source)
        for claim in assertions(tree) if tree and is_asserted(passage.text, span) else ():
            left, right = (set(free_variables(side)) for side in claim.children)
            is_general = passage.kind == "theorem" and span.display and (left == right or not (left and right))
            if (
                claim.text in "=<≤>≥"
                and (is_general or not left | right)
                and all(is_number(side, False) for side in claim.children)
            ):
                yield claim, stated_conditions(passage.text, span)


def test_every_identity_that_can_be_decided_is_true(documents):
    outcomes, false = Counter(), []
    for passage in (passage for document in documents for passage in document.passages):
        for claim, conditions in identities(passage):
            verdict = check_claim(claim, conditions)
            outcomes[verdict.relation] += 1
            if verdict.relation == "different":
                false.append(f"{passage.heading}: {to_latex(claim)}: {verdict.reason}")
    assert false == []
    assert outcomes["equivalent"] >= 200, outcomes
