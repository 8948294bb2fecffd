import json
import random
import sqlite3
from contextlib import closing

import pytest
from scripted import STALL

from mathcite import Budget, FormulaError, Library, MathciteError, Tutor
from mathcite.agent.citing import cite_rule
from mathcite.agent.tutoring import practice
from mathcite.agent.tutoring.lesson import Lesson
from mathcite.tools.working.mistakes.rules import PRACTICE_FOR_SOLUTIONS, WRONG_RULES

MISTAKES = [*(rule.mistake for rule in WRONG_RULES), *PRACTICE_FOR_SOLUTIONS]
BOXES = "A box holds 6 eggs. Sam has 4 boxes. How many eggs does Sam have?"


@pytest.fixture
def tutor(starter):
    return Tutor(starter)


@pytest.mark.parametrize(
    ("problem", "right", "approximate", "unfinished", "wrong"),
    [
        ("factor 2x^2 - 8", "2(x-2)(x+2);-2(2-x)(x+2)", "", "2x^2-8;2(x^2-4);(2x-4)(x+2)", "2(x-2)^2"),
        ("what is sin 30", "0.5", "", "", "-0.988"),
        ("factor 12", "2^2*3", "", "4*3;12", "2*3"),
        ("expand (x+1)^2", "1+2x+x^2", "", "(x+1)^2;(x+1)(x+1);x^2+x+x+1", "x^2+1"),
        ("reduce 24/36 to lowest terms", "2/3", "0.67;0.667", "24/36;4/6", "0.66;3/4"),
        ("1/2 + 1/3 =", "5/6;10/12;1/2+1/3=5/6", "0.83", "1/3+1/2;3/6+2/6", "2/5;0.84"),
        ("simplify sqrt(8)", "2sqrt(2)", "2.83", "sqrt(8);sqrt(4*2)", "4"),
        ("simplify (x^2-1)/(x-1)", "x+1;x+1, x != 1", "", "(x-1)(x+1)/(x-1)", "x-1"),
        ("simplify 2x + 3x + 1", "1+5x", "", "x+4x+1", "6x"),
        ("complete the square x^2+4x+1", "(x+2)^2-3", "", "x(x+4)+1", "(x+2)^2+1"),
        ("solve 2x + 3 = 7", "2;x=2;The answer is 2.", "", "2x+3=7;2x=4;x=4/2", "5;no solution"),
        ("solve x^2 = 2", "x=±sqrt(2)", "1.41, -1.41", "x^2=2", "sqrt(2)"),
        ("solve x^2 + 1 = 0", "no real solutions;±i", "", "", "1"),
        ("solve -2x > 6", "x<-3;(-oo,-3)", "", "-x>3", "x>-3;x<=-3"),
        ("solve x+y=5, x-y=1", "x=3, y=2;(3,2)", "", "x=3", "x=2, y=3"),
        ("differentiate sin(2x)", "2cos(2x);y'=2cos(2x)", "", "d/dx sin(2x)", "cos(2x);sin(2x)"),
        ("differentiate e^x", "e^x", "", "", "x e^(x-1)"),
        ("integrate 2x", "x^2+C;x^2+1+C", "", "int 2x dx", "2"),
        ("sqrt(2) to 2 decimal places", "1.41", "1.414", "sqrt(2)", "1.42"),
    ],
)
def test_grades(tutor, problem, right, approximate, unfinished, wrong):
    listed = {"right": right, "approximate": approximate, "unfinished": unfinished, "wrong": wrong}
    expected = {answer: score for score, answers in listed.items() for answer in answers.split(";") if answer}
    assert {answer: tutor.grade(problem, answer).score for answer in expected} == expected


def test_what_cannot_be_graded_is_not_called_wrong(tutor):
    assert tutor.grade("solve 2x = 6", "probably lots").score == "unchecked"
    assert "--model local" in tutor.grade(BOXES, "24").text
    assert [tutor.grade(BOXES, answer, expected="24").score for answer in ("24 eggs", "10")] == ["right", "wrong"]
    assert [tutor.grade(BOXES, answer, "5 m").score for answer in ("5 m", "500 cm", "5 cm")] == [
        "right",
        "unchecked",
        "unchecked",
    ]
    with pytest.raises(FormulaError):
        tutor.grade("solve 2x = 6", "(3")


@pytest.mark.parametrize(
    ("problem", "result", "rule"),
    [
        ("solve 3x - 5 = 46", "17", "Balancing an equation"),
        ("solve 3x = 51", "17", "Balancing an equation"),
        ("solve -2x > 34", "17", "Multiplying an inequality by a negative number"),
        ("solve x^2 - 30x + 221 = 0", "17", "Zero product property"),
        ("1/4 + 3/5", "17", "Adding fractions"),
        ("2 + 3*5", "17", "Order of operations"),
        ("differentiate sin(7x^2)", "14", "Chain rule"),
        ("integrate x e^x", "(x - 1)", "Integration by parts"),
        ("expand (x+7)^2", "49", "Square of a sum"),
    ],
)
def test_hints_rise_and_keep_the_result_for_last(tutor, problem, result, rule):
    hints = [tutor.hint(problem) for _ in range(5)]
    assert [hint.level for hint in hints] == [1, 2, 3, 4, 4]
    assert [result in hint.text.partition("**Sources**")[0] for hint in hints] == [False, False, False, True, True]
    assert [hit.location.heading for hit in hints[1].citations] == [rule]
    assert len({hint.text for hint in hints}) == 4


def test_hints_follow_the_working(tutor):
    assert "Divide both sides by $3$" in tutor.hint("solve 3x - 5 = 46", ["3x = 51"], level=3).text
    nudge, rule, step = (tutor.hint("solve 3(x+1) = 9", ["3x + 3 = 9", "3x = 12"]).text for _ in range(3))
    assert ("step 2" in nudge, "moving a term" in rule, "Subtract $3$" in step) == (True, True, True)


def test_a_review_cites_the_right_rule(tutor, empty):
    review = tutor.check(["(x+3)^2", "x^2+9"])
    assert (review.first_wrong_step, review.citations[0].location.heading) == (1, "Square of a sum")
    alone = Tutor(empty).check(["(x+3)^2", "x^2+9"])
    assert (alone.citations, "2ab" in alone.text) == ([], True)


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.name)
def test_every_mistake_has_a_passage_and_a_practice_problem(tutor, starter, mistake):
    assert cite_rule(mistake.rule, starter, {})
    found = practice.like("", mistake.name, (), random.Random(0))
    assert tutor.grade(found.problem, found.answer).score == "right"


def test_practice_is_like_the_problem_missed(tutor):
    with pytest.raises(MathciteError, match="nothing has been missed"):
        tutor.practice()
    tutor.grade("factor x^2 + 5x + 6", "(x+1)(x+6)")
    made = [tutor.practice(seed=seed) for seed in range(3)]
    assert len({each.problem for each in made} - {"factor x^2 + 5x + 6"}) == 3
    assert all(each.problem.startswith("factor x^2 + ") and each.answer.count("(") == 2 for each in made)


def test_mistakes_are_remembered_exported_and_erased(tmp_path):
    with Library(tmp_path) as library:
        for problem, answer in (("1/2 + 1/3", "2/5"), ("1/2 + 1/3", "2/5"), ("1/7 + 2/9", "3/16")):
            feedback = Tutor(library, learner="ada").grade(problem, answer)
        assert "2 times" in feedback.text
        Tutor(library, learner="bob").check(["-2x > 6", "x > -3"])
    with Library(tmp_path) as library:
        ada, bob = (Tutor(library, learner=name) for name in ("ada", "bob"))
        assert (ada.mistakes(), bob.mistakes()) == ({"adding denominators": 2}, {"not flipping the inequality": 1})
        assert [each["work"] for each in json.loads(json.dumps(ada.export()))["attempts"]] == ["2/5", "3/16"]
        assert ">" in bob.practice().problem
        assert (ada.erase(), ada.export()["attempts"], len(bob.mistakes())) == (2, [], 1)
        assert not any(b"3/16" in path.read_bytes() for path in tmp_path.glob("users*"))
        with closing(sqlite3.connect(tmp_path / "users.sqlite")) as db:
            db.execute("PRAGMA user_version = 99")
        with pytest.raises(MathciteError, match="newer"):
            bob.mistakes()


def test_a_lesson(tutor):
    lesson = Lesson(tutor)
    said = [
        lesson.reply(line).text for line in ("solve x^2 + 1 = 10", "x^2 = 11", "x^2 = 9", "x = 3", "x = -3", "progress")
    ]
    expected = ["Problem:", "Try that line again", "Right.", "only some", "problem is done", "1 × moving a term"]
    assert all(map(str.__contains__, said, expected, strict=True)), said
    assert lesson.reply("practice").text.startswith("Problem: solve x^2 + ")
    assert [lesson.reply(line).text[:9] for line in ("solve x^2 = 4", "x = 2", "x = 7")] == [
        "Problem: ",
        "That give",
        "$x = 7$ d",
    ]
    assert "forgetting the negative root" not in tutor.mistakes()
    lesson.end()
    assert "forgetting the negative root" in tutor.mistakes()


def test_the_model_judges_the_reasoning_and_the_checker_the_mathematics(starter, server):
    def check(steps, reply, problem=BOXES):
        return Tutor(starter, server.says(reply), budget=Budget(seconds=4 if reply is STALL else 60)).check(
            steps, problem
        )

    added = ["There are 4 boxes of 6.", "So he has 4 + 6 = 10 eggs."]
    review = check(added, "The boxes should be multiplied.\nFirst wrong step: 2")
    assert (review.first_wrong_step, bool(review.steps[1].model), "unchecked" in review.text) == (1, True, True)
    assert "= 25" not in check(added, "The eggs are 4 * 6 = 25.\nFirst wrong step: 2").text
    assert check([added[0], "So he has 4 * 6 = 26 eggs."], "First wrong step: none").first_wrong_step == 1
    assert check(["Let me think.", "2x = 4"], "First wrong step: 2", "solve 2x + 3 = 7").first_wrong_step is None
    for fault in (429, STALL, "Lovely."):
        assert "The reasoning was not judged" in check(added, fault).text


def test_with_a_model_a_word_problem_has_hints(starter, server):
    tutor = Tutor(starter, server.says("So the number of eggs is 4 * 6 = 24.\nThe answer is 24."))
    assert ["24" in tutor.hint(BOXES).text for _ in range(4)] == [False, False, False, True]
    feedback = tutor.grade(BOXES, "24")
    assert (feedback.score, "agrees with the model" in feedback.text, len(server.requests)) == ("unchecked", True, 1)
