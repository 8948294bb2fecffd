"""Floors on the public evaluation data. The figures themselves come from `benchmarks/`."""

import gzip
import json

import pytest

from mathcite import FormulaError, compare, find_formulas, parse
from mathcite.formulas.finding.prose import shorten
from mathcite.sources.documents import Passage
from mathcite.sources.passages import split


def rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def test_real_formulas_are_read(shared):
    formulas, layouts, meanings = rows(shared / "formulas-mse.jsonl.gz"), 0, 0
    for row in formulas:
        try:
            meanings += parse(row["latex"]).opt is not None
            layouts += 1
        except FormulaError:
            pass
    assert layouts / len(formulas) >= 0.99
    assert meanings / len(formulas) >= 0.90


def test_pitfalls(shared):
    for row in rows(shared / "checking" / "pitfalls.jsonl"):
        text, expected = row["input"], row["expected"]
        if expected == "parse_error":
            with pytest.raises(FormulaError):
                parse(text)
        elif isinstance(expected, str):
            allowed = {"equivalent": ["equivalent"], "not_equivalent": ["different"]}.get(
                expected, ["different", "unknown"]
            )
            assert compare(text, row["other"]).relation in allowed, row
        elif "math_spans" in expected:
            assert [span.source for span in find_formulas(text)] == expected["math_spans"]
        elif row["kind"] == "snippet_cut":
            short = shorten(text, expected["max_chars"])
            assert "$" not in short or expected["unsplit"][0] in short
        else:
            assert any(expected["unsplit"][0] in part.text for part in split([Passage(text, 1)], expected["max_chars"]))
