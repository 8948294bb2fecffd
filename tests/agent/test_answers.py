import re

import pytest

from mathcite import Agent, Library, MathciteError
from mathcite.agent.citing import quote
from mathcite.agent.understanding import understand
from mathcite.agent.weighing.evidence import Evidence, with_text_entailment
from mathcite.tools.text_entailment import TextEntailment


def places(answer):
    return [(hit.location.path.rsplit("/", 1)[1], hit.location.line) for hit in answer.citations]


def test_why_gets_the_statement_and_then_the_proof(agent):
    answer = agent.ask("why is |<u,v>|^2 <= <u,u><v,v>?")
    assert answer.status == "answered"
    assert places(answer) == [("spaces.tex", 10), ("spaces.tex", 16)]
    order = [
        "For all vectors",
        "This is [1] with $x = u$, $y = v$.",
        "**Proof.**",
        "discriminant",
        "spaces.tex:10",
        "Read as",
    ]
    assert sorted(order, key=answer.text.index) == order
    assert [step.task for step in answer.trace] == ["query", "consult", "annotate", "index", "apply", "communicate"]
    assert answer.model is None


def test_yes_comes_first_with_the_passage_that_says_so(agent):
    answer = agent.ask(r"is $\sum_{k=1}^m k^3$ the same as $(m(m+1)/2)^2$?")
    assert answer.text.startswith("**Yes.**")
    assert "This is [1] with $n = m$" in answer.text
    assert "https://example.org/sums" in answer.text
    assert places(answer) == [("sums.md", 9)]
    assert [check.outcome for check in answer.checks] == ["proved", "cited"]


def test_what_is_gets_the_definition(agent):
    answer = agent.ask("what does orthogonal mean?")
    assert answer.citations[0].kind == "definition"
    assert "when their inner product is zero" in answer.text.split("\n")[0]


def test_a_thread_is_answered_by_its_answer(agent):
    assert agent.ask("why does the harmonic series diverge?").citations[0].document_id == "a1"


@pytest.mark.parametrize(
    ("question", "opening", "has"),
    [
        ("is (a+b)^2 equal to a^2+b^2?", "**No.**", "2 a b"),
        ("why is (a+b)^2 = a^2+b^2?", "**No, not in general.**", "$a = 1$"),
        ("why is Σ_{k=0}^n k·C(n,k) = n²−1?", "**No, not in general.**", "2^{n - 1}"),
        ("is it false that 2+2=5?", "$2 + 2 = 5$ **does not hold**", "$4$"),
        ("is x = 2 a solution of x^2 = 4?", "**Yes.**", "-2"),
        ("is sin 30 = 1/2?", "**No, that is false.**", "radians"),
        ("2+2=5", "**No, that is false.**", "$4$"),
        ("is x/x the same as 1?", "**Yes.**", r"x \ne 0"),
        ("is sqrt(x^2) = x for x > 0?", "**Yes.**", "assuming $x > 0$"),
        ("is sqrt(x^2) = x?", "**No, not in general.**", "true of positive numbers"),
        ("is sin(n pi) = 0 for every integer n?", "**Yes.**", "an integer"),
        ("is x^2 + 1 >= 2x?", "**Yes.**", "holds"),
        ("does x = 3 imply x^2 = 9?", "**Yes.**", "-3"),
        ("does x^2 = 9 imply x = 3?", "**No.**", "-3"),
        ("is AB = BA for matrices?", "**No, not in general.**", "pmatrix"),
    ],
)
def test_checked_claims(agent, question, opening, has):
    answer = agent.ask(question)
    assert answer.text.startswith(opening), answer.text
    assert has in answer.text
    assert answer.citations == []


def test_a_relation_between_letters_is_not_refuted(agent):
    answer = agent.ask("why is a^2 + b^2 = c^2?")
    assert places(answer)[0] == ("primes.txt", 1)
    assert "No" not in answer.text


def test_a_passage_does_not_support_what_breaks_its_conditions(agent):
    answer = agent.ask(r"why is $\sum_{k=0}^\infty 2^k = \frac{1}{1-2}$?")
    assert answer.text.startswith("**No")
    assert answer.citations == []


def test_a_false_formula_in_a_source_is_marked(agent):
    answer = agent.ask("what do the first odd numbers add up to?")
    assert "**[1] is wrong**" in answer.text
    assert answer.checks[0].outcome == "refuted"


@pytest.mark.parametrize(
    "question",
    ["how do I bake bread?", "what is a sheaf?", "state the Hahn-Banach theorem for inner product spaces", "?"],
)
def test_not_found_cites_nothing(agent, question):
    answer = agent.ask(question)
    assert (answer.status, answer.citations, answer.result) == ("not_found", [], None)
    assert "[1]" not in answer.text


def test_a_malformed_formula_is_unclear(agent):
    answer = agent.ask("what is (1+4)(9-2")
    assert (answer.status, answer.result) == ("unclear", None)
    assert "never closed" in answer.text


def test_an_empty_question_is_an_error(agent):
    with pytest.raises(MathciteError, match="empty"):
        agent.ask("  ")


def test_markup_in_a_source_stays_text(agent):
    text = agent.ask("what is the Basel problem?").text
    assert "alert(1)" in text
    assert not re.search(r"<script|!\[|\]\(", text)


def test_a_library_without_vectors_still_answers_and_declines(empty, notes):
    empty.add(notes, vectors=False)
    assert places(Agent(empty).ask("what are orthogonal vectors?"))[0] == ("spaces.tex", 22)
    assert Agent(empty).ask("how do I bake bread with vectors of yeast?").status == "not_found"


def test_text_entailment_moves_up_the_passage_that_says_it(empty, tmp_path):
    pytest.importorskip("sentence_transformers")
    for name, text in {
        "a": "Not every bounded sequence is convergent.",
        "b": "All convergent sequences are bounded.",
    }.items():
        (tmp_path / f"{name}.md").write_text(text)
        empty.add(tmp_path / f"{name}.md")
    model = TextEntailment("cross-encoder/nli-deberta-v3-xsmall")
    question = understand("is it true that every convergent sequence is bounded?")
    hits = sorted(empty.search(question.query), key=lambda hit: hit.title)
    tied = [Evidence(hit, None, rank=1.0) for hit in hits]
    assert [item.hit.title for item in with_text_entailment(question, tied, model)] == ["b", "a"]


def test_starter_notes_fill_the_default_library_yield_to_the_users_and_can_go(notes):
    with Library() as library:
        question = "why is |<u,v>|^2 <= <u,u><v,v>?"
        first = Agent(library).ask(question).citations[0]
        assert (first.collection, "model-written" in first.credit) == ("starter", True)
        library.add(notes)
        assert Agent(library).ask(question).citations[0].collection == "notes"
        assert Agent(library).ask("how many primes are there?").citations[0].collection == "notes"
        assert library.search("geometric series")[0].collection == "notes"
        assert Agent(library).ask("what is an eigenvalue?").citations[0].collection == "starter"
        library.remove("starter")
    with Library() as library:
        assert [holding.name for holding in library.holdings()] == ["notes"]


def test_a_quotation_keeps_a_display_with_the_words_that_lead_up_to_it():
    text = "In a triangle with area $A$:\n\n$$a^2+b^2+c^2 \\ge 4A\\sqrt3$$"
    assert quote(text, 10, ["triangl"], None) == quote(text, 10, [], "a^2+b^2+c^2") == text


def test_a_step_of_the_proof_is_no_condition(empty, tmp_path):
    (tmp_path / "n.md").write_text(
        "In a triangle,\n$$a^2+b^2+c^2 \\ge 4A\\sqrt3$$\nThe proof only needs that $a^4+b^4 \\ge 2a^2b^2$."
    )
    empty.add(tmp_path / "n.md")
    text = Agent(empty).ask("Show that x^2+y^2+z^2 >= 4 sqrt(3) S for a triangle with area S").text
    assert "This is [1] with" in text
    assert "provided" not in text
