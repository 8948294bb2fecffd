"""One library in a folder, as a cluster's writer, and as a reader with no catalogue: all must behave alike."""

import json
from dataclasses import replace

import pytest
from serving import HOMEWORK

from mathcite import Agent, Library, MathciteError
from mathcite.errors import NotFound

LECTURE = r"""\documentclass{article}\newtheorem{theorem}{Theorem}\begin{document}
Let $\lambda$ be the wavelength, and $c$ the speed of light.
\begin{theorem}\label{wave} The frequency is $\nu = c/\lambda$. \end{theorem}
\begin{proof} A crest travels $\lambda$ in one period. \end{proof}
\begin{theorem} By Theorem \ref{wave}, a photon has the energy $E = hc/\lambda$. \end{theorem}
\end{document}"""
ODD = {
    "id": "ü 1",
    "title": "Größe " + "x" * 300,
    "tags": ["A b", "é"],
    "text": r"Quolls: $\text{" + "y" * 400 + "} = 𝔸$",
}
QUESTIONS = [
    "why does the harmonic series diverge?",
    "perpendicular",
    r"prove that $\sum_{k=1}^m k^3$ is a square",
    "ortogonal vectros",
    "Theorem 2",
    "quolls größe",
]
FORMULAS = ["(m^2+m)^2/4", r"\frac{?a}{n^2}", "|<u,v>|^2 <= <u,u><v,v>", "f = c/w"]


@pytest.fixture(scope="module")
def embedded(library, tmp_path_factory):
    root = tmp_path_factory.mktemp("contract")
    (root / "course").mkdir()
    for name, text in {"lecture.tex": LECTURE, "sheet.md": HOMEWORK, "odd.jsonl": json.dumps(ODD)}.items():
        (root / "course" / name).write_text(text)
    library.backup(root / "library")
    with Library(root / "library") as own:
        own.add(root / "course")
        yield own


@pytest.fixture(scope="module")
def served(embedded, deploy):
    cluster = deploy()
    embedded.backup(cluster.root / "writer")
    return {"embedded": embedded, "writer": cluster.open("writer"), "reader": cluster.open("reader")}


@pytest.fixture(params=["embedded", "writer", "reader"])
def any_library(request):
    name = request.param
    return request.getfixturevalue("embedded") if name == "embedded" else request.getfixturevalue("served")[name]


@pytest.fixture(params=["writer", "reader"])
def other(request, served):
    return served[request.param]


def assert_alike(ours, theirs):
    assert ours
    assert [hit.score for hit in ours] == pytest.approx([hit.score for hit in theirs], abs=1e-3)
    assert [replace(hit, score=0, signals=None, shares={}) for hit in ours] == [
        replace(hit, score=0, signals=None, shares={}) for hit in theirs
    ]


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_same_hits_and_scores(embedded, other, question):
    assert_alike(other.search(question, 5), embedded.search(question, 5))


@pytest.mark.parametrize("formula", FORMULAS)
def test_the_same_formulas(embedded, other, formula):
    assert_alike(other.search_formulas(formula, 3), embedded.search_formulas(formula, 3))


def test_the_same_answer(embedded, other):
    ours, theirs = (Agent(own).ask("what is the sum of the first n cubes?") for own in (other, embedded))
    assert ours.citations and ours.text == theirs.text


@pytest.mark.parametrize("signal", ["words", "tuples", "vectors"])
def test_each_signal_finds(any_library, signal):
    assert any_library.search(r"Euler's Basel problem $\sum 1/n^2$", 1, [signal])[0].title == "Basel problem"


def test_filters(any_library):
    def found(field, **filters):
        return {
            getattr(hit, field) for hit in any_library.search(r"series of quolls $\sum_{n=1}^9 n^3$", 20, **filters)
        }

    assert found("collection", collections=["course"]) == {"course"}
    assert found("kind", kinds=["proof", "answer"]) == {"proof", "answer"}
    assert found("document_id", tags=["a B"]) == {"ü 1"}
    assert any_library.search_formulas("m^3", kinds=["proof"])[0].formula == "n^3"
    with pytest.raises(MathciteError, match="no passage has the tag"):
        found("tags", tags=["a"])


def test_links_meanings_and_neighbours(any_library):
    theorem = any_library.search("Theorem 1 frequency", 1, collections=["course"])[0]
    links = any_library.links(theorem.passage_id)
    assert ("crest" in links.proof[0].text, "photon" in links.used_by[0].text) == (True, True)
    assert any_library.meanings("λ")[0].meaning == "the wavelength"
    assert any_library.meanings("λ", theorem.passage_id)[0].meaning == "the wavelength"
    assert [hit.kind for hit in any_library.neighbours(theorem.passage_id, 5, 1)] == ["text", "theorem", "proof"]
    assert "photon" in any_library.similar(theorem.passage_id, 1, kinds=["theorem"])[0].text
    with pytest.raises(NotFound):
        any_library.links("no such é")


def test_completion_and_holdings(any_library, embedded):
    assert any_library.complete("the Base")[0].text == "Basel problem"
    assert any_library.complete(r"$E = hc")[0].text == r"$E = hc/\lambda$"
    assert (any_library.collections(), any_library.holdings()) == (["course", "notes"], embedded.holdings())


def test_solutions_can_be_hidden(any_library):
    hidden, query = any_library.without_solutions(), "count the wombats $w + 17 - 17 = 4225$"
    solutions = [hit for hit in any_library.search(query, 20) if "4225" in hit.text]
    assert len(solutions) == 2 and not any("4225" in hit.text for hit in hidden.search(query, 20))
    assert [hidden.neighbours(hit.passage_id) for hit in solutions] == [[], []]
    assert ["4225" in str(own.complete("$w + 17 -")) for own in (any_library, hidden)] == [True, False]


@pytest.fixture(params=["embedded", "served"])
def pair(request, tmp_path):
    """One that writes, and one that was opened before it had anything."""
    if request.param == "served":
        cluster = request.getfixturevalue("deploy")()
        yield cluster.open("writer"), cluster.open("reader")
    else:
        with Library(tmp_path / "library") as writer, Library(tmp_path / "library") as reader:
            yield writer, reader


def test_a_reader_sees_each_change(pair, notes):
    writer, reader = pair

    def seen(text):
        query = "the hypotenuse of a triangle $a^2 + b^2 = c^2$"
        return [text in str(reader.search(query, 3, [signal])) for signal in ("words", "tuples", "vectors")]

    assert (seen("legs"), reader.collections(), reader.holdings()) == ([False] * 3, [], [])
    writer.add(notes)
    assert seen("legs") == [True] * 3
    (notes / "primes.txt").write_text("The hypotenuse is opposite the right angle: $a^2 + b^2 = c^2$.")
    writer.add(notes)
    assert (seen("legs"), seen("opposite")) == ([False] * 3, [True] * 3)
    writer.remove(notes / "primes.txt")
    assert seen("opposite") == [False] * 3
    checkup = writer.doctor()
    assert (checkup.passages, checkup.vectors, checkup.mended, checkup.faults) == (11, 11, [], [])
    assert writer.doctor(rebuild=True).faults == [] and reader.search("Basel", 1, ["vectors"])
