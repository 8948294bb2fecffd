from mathcite import parse
from mathcite.formulas import keeping
from mathcite.formulas.canonical import canonical
from mathcite.formulas.searching.tuples import document_tuples, tuples


def unlocated(text):
    return [term for term in tuples(parse(text)).layout if "@" not in term]


def test_the_four_kinds_of_layout_tuple():
    terms = unlocated("y^3 = 5^y + 3y")
    assert [term for term in terms if term.count("|") == 2] == [
        "y|3|a",
        "y|=|n",
        "=|5|n",
        "5|y|a",
        "5|+|n",
        "+|3|n",
        "3|y|n",
    ]
    assert [term for term in terms if term.endswith("|!")] == ["3|!", "y|!", "y|!"]
    assert [term for term in terms if "|[" in term] == ["y|[an]", "5|[an]"]
    assert [term for term in terms if "," in term] == [
        "y|,nna", "?letter|,nna", "3|a,nnnn", "?number|a,nnnn", "y|a,nnn", "?letter|a,nnn",
    ]  # fmt: skip


def test_each_also_has_its_location():
    terms = tuples(parse("y^3 = 5^y + 3y")).layout
    assert len(terms) == 2 * len(unlocated("y^3 = 5^y + 3y"))
    assert "3|!@a" in terms


def test_operator_paths_ignore_names_and_order():
    paths = sorted(tuples(parse("a^2 + b/c")).paths)
    assert paths == sorted(tuples(parse(r"\frac{y}{z} + x^2")).paths)
    assert paths != sorted(tuples(parse("2^a + b/c")).paths)


def test_a_wildcard_adds_no_tuple_of_its_own():
    assert set(unlocated(r"\frac{?a}{n^2}")) < set(unlocated(r"\frac{1}{n^2}"))


def test_what_cannot_be_parsed_gives_its_tokens():
    found = document_tuples(r"\frac{\alpha}")
    assert not found.readable
    assert r"\alpha" in found.layout


def test_long_formulas_do_not_pile_up_in_the_caches(monkeypatch):
    monkeypatch.setattr(keeping, "_MOST_OF_LONG", 3000)
    for number in range(12):
        document_tuples("x+" * 600 + str(number))
    assert 0 < canonical.cache_info().currsize <= 7
