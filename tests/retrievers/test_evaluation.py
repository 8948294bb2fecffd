import math

import pytest

from mathcite.retrievers.evaluation import score


def test_measures_against_a_hand_calculation():
    measures = score({"q": {"unjudged": 3.0, "bad": 2.0, "good": 1.0}}, {"q": {"good": 3, "bad": 0}})
    assert measures == pytest.approx(
        {"nDCG@10": 1 / math.log2(4), "nDCG′@10": 1 / math.log2(3), "P′@10": 0.1, "MAP′": 0.5}
    )


def test_a_query_that_finds_nothing_counts_as_zero():
    assert score({"a": {"x": 1.0}, "b": {}}, {"a": {"x": 1}, "b": {"y": 1}})["nDCG@10"] == 0.5
