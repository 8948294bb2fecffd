import pytest

from mathcite import Agent, Answer, MathciteError
from mathcite.agent.answer import Step


def converse(library, *questions):
    history = []
    for question in questions:
        history.append(Agent(library).ask(question, history=history))
    return history[-1]


@pytest.mark.parametrize(
    ("questions", "result"),
    [
        (["what is the sum of the first n squares?", "and for n = 3?"], "14"),
        (["evaluate n^2 + 1 when n = 2", "and for n = 3?", "what about n = 4"], "17"),
        (["differentiate x^3 + x", "and at x = 2?", "and at x = 1?"], "4"),
        (["differentiate 3x + 1", "and at x = 2?"], "3"),
        (["what is 2+3", "multiply that by 4"], "20"),
        (["integrate 3x^2", "from 0 to 2?"], "8"),
        (["differentiate x^3", "and the second derivative?"], "6 x"),
        (["solve 2x = 6", "are you sure?"], "3"),
        (["solve x^2 - 7x + 12 = 0", "and if it equals 2?"], None),
        (["solve n x = 12 for x", "and for n = 3?"], "4"),
        (["differentiate x^3", "what about sin x?"], r"\cos(x)"),
        (["integrate 3x^2", "now differentiate it"], "3 x^{2}"),
        (["differentiate x^3", "solve 2x = 6"], "3"),
    ],
)
def test_follow_ups_need_no_model(starter, questions, result):
    assert converse(starter, *questions).result == result


def test_why_a_step(starter):
    solving = "solve x^2 = 5x - 6"
    answer = converse(starter, solving, "why the first step?", "why the second step?")
    assert answer.text.startswith("Step 2 is: Factor")
    assert [check.outcome for check in answer.checks] == ["proved"]
    assert converse(starter, solving, "explain step 7").text.startswith("The last answer has 2 steps.")
    assert "**Proof.**" in converse(starter, "is (a+b)^2 = a^2+2ab+b^2?", "why?").text
    assert (
        converse(starter, "what is a prime number?", "what about an eigenvalue?").question == "what is an eigenvalue?"
    )


def test_the_audience_changes_what_is_cited_and_how_much_is_said(starter):
    def kinds(audience):
        return [hit.kind for hit in Agent(starter).ask("state the mean value theorem", audience=audience).citations]

    assert kinds("student")[:2] == ["theorem", "example"]
    assert kinds("educator")[:3] == ["theorem", "proof", "example"]
    assert kinds("researcher")[:2] == ["theorem", "proof"]
    shown = [
        "Factor:" in Agent(starter).ask("solve x^2 = 5x - 6", audience=who).text for who in ("student", "researcher")
    ]
    assert shown == [True, False]
    with pytest.raises(MathciteError, match="student, educator, researcher"):
        kinds("cat")


def test_a_stream_has_the_steps_and_then_the_answer(agent):
    *steps, answer = agent.stream("solve 2x = 6")
    assert isinstance(answer, Answer)
    assert all(isinstance(step, Step) for step in steps)
    assert (steps, answer) == (answer.trace, agent.ask("solve 2x = 6"))
    with pytest.raises(MathciteError, match="empty"):
        list(agent.stream(""))


def test_a_plot_is_broken_at_a_pole(agent):
    smooth, broken = (agent.ask(f"plot {f} from -2 to 2").plots[0].svg for f in ("x", "1/(x - 0.503)"))
    curves = [next(path for path in svg.split("<path") if "#1f77b4" in path) for svg in (smooth, broken)]
    assert [curve.count("M ") for curve in curves] == [1, 2]
    assert agent.ask("plot x + y").plots == []
