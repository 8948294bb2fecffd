"""Printed numbers, proofs, uses and symbols, through the library and the agent."""

import io

import pytest
from PIL import Image
from reading import SAMPLES, written

from mathcite import Agent, Library, MathciteError

NOTES = r"""\documentclass{article}\newtheorem{theorem}{Theorem}[section]\newtheorem{lemma}[theorem]{Lemma}
\newtheorem{exercise}{Exercise}\title{Group theory}\begin{document}\section{Orders}
\begin{theorem}[Lagrange]\label{l}Let $G$ be a finite group and let $H$ be a subgroup.
Then $|H|$ divides $|G|$.\end{theorem}
\begin{lemma}\label{c}Let $\lambda$ be a coset. All cosets have one size.\end{lemma}
\begin{proof}Translate.\end{proof}
\begin{proof}[Proof of Theorem~\ref{l}]By Lemma~\ref{c}, $|G| = k |H|$.\end{proof}
\section{Consequences}
\begin{theorem}The order of an element divides $|G|$.\end{theorem}
\begin{proof}Apply Theorem~\ref{l}.\end{proof}
\begin{exercise}In a cyclic group:\begin{enumerate}[(a)]
\item count the generators;
\item list the subgroups.\end{enumerate}\end{exercise}\end{document}"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    written(folder, "groups.tex", NOTES)
    written(folder, "vault/Fermat.md", "**Theorem.** Powers cycle.\n\n**Proof.** By [[Euler's theorem|Euler]].")
    written(folder, "vault/Euler's Theorem.md", "**Theorem.** Units have finite order.")
    written(folder, "vault/pm.md", "# proof of Euler's theorem\n\nCount the units.")
    with Library(tmp_path_factory.mktemp("library")) as library:
        for path in (folder, SAMPLES / "paper.pdf", SAMPLES / "talk.pdf"):
            library.add(path, "course", vectors=False)
        yield library


def first(library, query):
    return library.search(query, 3)[0]


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("Lemma 1.2", r"Let $\lambda$"),
        ("what does thm 2.1 say?", "The order"),
        ("Theorem 1.1 in group theory", "Let $G$"),
        ("theorem 1.1 of sums and waves", "For every such"),
        ("slide 3", "The roots"),
        ("exercise 1b", "In a cyclic"),
        ("equation (1)", "For every such"),
    ],
)
def test_a_printed_number_finds_its_thing(course, query, start):
    assert first(course, query).text.startswith(start)


def test_a_number_that_is_only_mentioned_finds_nothing_by_it(course):
    for query in ("Lemma 1.2 in Rudin about compact metric spaces", "exercise 1: show that $x^2 \\ge 0$"):
        assert not any("number" in hit.shares for hit in course.search(query))


def test_a_theorem_leads_to_its_proof_and_its_uses(course):
    links = course.links(first(course, "Theorem 1.1 Lagrange").passage_id)
    assert [hit.text for hit in links.proof] == ["By Lemma 1.2, $|G| = k |H|$."]
    assert [[hit.location.number for hit in hits] for hits in (links.uses, links.used_by)] == [
        ["Lemma 1.2"],
        ["Theorem 2.1"],
    ]
    assert course.links(links.proof[0].passage_id).statement.location.line == 3


def test_links_between_notes_and_by_number_in_a_pdf(course):
    links = course.links(first(course, "units have finite order").passage_id)
    assert ([hit.text for hit in links.proof], [hit.title for hit in links.used_by]) == (
        ["Count the units."],
        ["Fermat"],
    )
    assert [hit.location.page for hit in course.links(first(course, "Theorem 1.1 waves").passage_id).used_by] == [2]


@pytest.mark.parametrize(
    ("question", "said", "unsaid"),
    [
        ("prove Lemma 1.2", "**Proof.** [2] Translate.", "By Lemma"),
        ("where is Lemma 1.2 used?", "- Group theory: Theorem 1.1 (Lagrange) [2]", "Theorem 2.1"),
        ("help with exercise 1b", "In a cyclic group:\n\n- (b) list the subgroups.", "generators"),
        ("Theorem 1.1", "More than one thing", "Lemma"),
        ("how do Lemma 1.2 and Theorem 2.1 differ?", "[2] The order", "Lagrange"),
        ("is the converse of Lemma 1.2 true?", "can't be worked out here", "Yes"),
        ("where in the proof of Lemma 1.2 is the group used?", "Translate.", "referred to"),
        ("Exercise 1. Solve 2x = 6", "x = 3", "cyclic"),
        ("Theorem 9.9", "nothing numbered Theorem 9.9", "[1]"),
        ("exercise 1c", "nothing numbered Exercise 1(c)", "[1]"),
        ("what does λ stand for in v = λ f?", "is **the wavelength**", "coset"),
        ("what is lambda in Lemma 1.2?", "is **a coset**", "wavelength"),
        ("what does $\\lambda$ stand for here?", "That depends", "finite group"),
    ],
)
def test_asking(course, question, said, unsaid):
    text = Agent(course).ask(question).text
    assert said in text
    assert unsaid not in text


def test_here_is_the_passage_being_talked_about(course):
    agent, proof = Agent(course), course.links(first(course, "Theorem 1.1 Lagrange").passage_id).proof[0]
    answer = agent.ask("what does H stand for here?", about=proof.passage_id)
    assert ("**a subgroup**" in answer.text, answer.citations[0].location.line) == (True, 3)
    # The lemma's λ is its own, though the lemma stands between the theorem and this proof.
    assert agent.ask("what does λ stand for here?", about=proof.passage_id).status == "not_found"
    with pytest.raises(MathciteError, match="no passage"):
        agent.ask("what does λ stand for here?", about="nothing")


def test_a_formula_hit_says_what_its_symbols_are(course):
    assert course.search_formulas(r"v = \lambda f")[0].meanings == {r"\lambda": "the wavelength", "f": "the frequency"}


def test_a_rebuilt_formula_is_marked_shows_its_page_and_refutes_nothing(course, empty):
    empty.add(SAMPLES / "paper.tex", vectors=False)
    written_, rebuilt = (Agent(each).ask("section 3 of sums and waves") for each in (empty, course))
    assert "is wrong" in written_.text
    assert "is wrong" not in rebuilt.text
    assert "paper.pdf, page 3` (formulas rebuilt" in rebuilt.text
    assert Image.open(io.BytesIO(course.picture(rebuilt.citations[0].passage_id))).format == "PNG"
    with pytest.raises(MathciteError, match="not read from a PDF"):
        empty.picture(written_.citations[0].passage_id)
