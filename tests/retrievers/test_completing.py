"""Formulas that are entered in part, or whose structure was lost."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mathcite import Library

GAUSS, BASEL = r"\int_0^\infty e^{-x^2} dx = \frac{\sqrt{\pi}}{2}", r"\sum_{n=1}^\infty \frac{1}{n^2} = \frac{\pi^2}{6}"
CASES = r"f(t) = \left\{ \begin{matrix} t & t > 0 \\ 0 & t < 0 \end{matrix} \right."
FORMULAS = (GAUSS, BASEL, CASES, "a^2 + b^2 = c^2", "c^2 + b^2 = a^2", "2a + 2b = 2c + 1", r"\{u, v\} \subset W")


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheet")
    (folder / "sheet.md").write_text("".join(f"# Item {n}\n\n$${latex}.$$\n\n" for n, latex in enumerate(FORMULAS)))
    with Library(folder / "library") as library:
        library.add(folder / "sheet.md", vectors=False)
        yield library


@pytest.mark.parametrize(
    ("typed", "whole"),
    [
        (r"$\int_0^\infty", GAUSS),
        (r"$= \frac{\pi^2}{6", BASEL),
        (r"$\int dx \pi", GAUSS),
        (r"$6 \pi \sum", BASEL),
        (r"$\frac{}{n^2}", BASEL),
        ("$a^2 = c", "a^2 + b^2 = c^2"),
        ("$c^2 = a", "c^2 + b^2 = a^2"),
        ("$t) = 0", CASES),
        (r"$\{u, v", r"\{u, v\} \subset W"),
    ],
)
def test_a_formula_completes_from_any_of_its_parts(sheet, typed, whole):
    assert sheet.complete(typed)[0].text == f"${whole}$"


@given(st.permutations([r"\int", r"\infty", "e", "x", "=", r"\pi", "-"]), st.integers(3, 7))
def test_the_order_of_symbols_does_not_matter(sheet, symbols, count):
    assert f"${GAUSS}$" in [each.text for each in sheet.complete("$" + " ".join(symbols[:count]))]


def test_every_symbol_typed_must_be_there(sheet):
    assert sheet.complete(r"$\int \sum x") == sheet.complete(r"$\pi \pi \pi") == []


def test_a_formula_copied_without_its_structure_is_found(sheet):
    first, second, *others = sheet.search_formulas("a2 + b2 = c2")
    assert [hit.formula.rstrip(".") for hit in (first, second)] == ["a^2 + b^2 = c^2", "c^2 + b^2 = a^2"]
    assert first.signals.spatial > second.signals.spatial > 0 == max(hit.signals.spatial for hit in others)


def test_much_of_a_very_long_formula(empty, tmp_path):
    (note := tmp_path / "long.md").write_text(f"$${(latex := 'a+' * 4000 + 'b')}$$")
    empty.add(note, vectors=False)
    assert [each.text for each in empty.complete("$" + "a+" * 95 + "b")] == [f"${latex}$"]
