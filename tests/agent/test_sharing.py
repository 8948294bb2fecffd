"""The parts of serving that need no server."""

import sqlite3
from contextlib import closing

import pytest

from mathcite import Agent, Library, Tutor
from mathcite.agent.illustrating import illustration
from mathcite.formulas.finding.prose import on_one_line
from mathcite.retrievers.people.cards import Cards
from mathcite.retrievers.people.database import Database
from mathcite.retrievers.solutions import is_worked

FIRST_VERSION = """
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY, learner TEXT NOT NULL, time TEXT NOT NULL, problem TEXT NOT NULL, work TEXT NOT NULL,
    outcome TEXT NOT NULL, mistake TEXT);
CREATE INDEX attempts_by_learner ON attempts (learner);
INSERT INTO attempts VALUES (1, 'ada', '2027-01-02T10:00:00+00:00', '1/2 + 1/3', '2/5', 'wrong', 'adding denominators');
PRAGMA user_version = 1;
"""


def test_the_first_version_of_the_users_file_opens_whole(empty):
    with closing(sqlite3.connect(empty.folder / "users.sqlite")) as db:
        db.executescript(FIRST_VERSION)
    Cards(Database(empty.folder), "ada").keep("square", "x^2")
    kept = Tutor(empty, learner="ada").export()
    assert (kept["mistakes"], kept["cards"]) == ({"adding denominators": 1}, [{"name": "square", "latex": "x^{2}"}])


@pytest.mark.parametrize(
    ("question", "marks"),
    [
        ("solve x^2 - 5x + 6 = 0", {"x = 2": "confirmed", "x = 3": "confirmed", "(x - 3) (x - 2) = 0": "proved"}),
        ("is (a+b)^2 = a^2 + b^2?", {"(a + b)^{2} = a^{2} + b^{2}": "refuted"}),
        ("is (a+b)^2 = a^2 + 2ab + b^2?", {"(a + b)^{2} = a^{2} + 2 a b + b^{2}": "proved"}),
    ],
)
def test_marks(agent, question, marks):
    assert marks.items() <= agent.ask(question).marks.items()


def test_a_source_that_is_wrong_is_marked_so(empty, tmp_path):
    (tmp_path / "a.md").write_text("# Numbat's identity\n\n**Theorem.** For all $x$, $(x+1)^2 = x^2 + 1$.")
    empty.add(tmp_path / "a.md", vectors=False)
    assert Agent(empty).ask("what is Numbat's identity?").marks["(x+1)^2 = x^2 + 1"] == "refuted"


@pytest.mark.parametrize(
    ("question", "drawn"),
    [
        ("solve x^2 = 4", "x^{2} - 4"),
        ("solve x^2 < 4", "x^{2} - 4"),
        ("integrate x^2 from 0 to 3", "x^{2}"),
        ("limit of 1/x as x -> infinity", r"\frac{1}{x}"),
        ("maximum of 4x - x^2", "4 x - x^{2}"),
        ("solve 2x = 6", None),
        ("integrate x^2", None),
        ("2 + 2", None),
    ],
)
def test_a_graph_where_it_helps(agent, question, drawn):
    plot = illustration(agent.ask(question))
    assert (plot and plot.formula) == drawn


@pytest.mark.parametrize(
    ("kind", "title", "text", "is_hidden"),
    [
        ("text", "hw3-solutions", "1. x = 2", True),
        ("text", "Homework 7 key", "41", True),
        ("text", "Public key", "41", False),
        ("exercise", "Sheet 3 (answers)", "x = 2", True),
        ("exercise", "Sheet 3", "Find $x$.\n\n*Solution:* $x = 2$.", True),
        ("text", "Solutions of linear systems", "The solution is unique.", False),
        ("theorem", "General solution", "Every solution has this form.", False),
        ("exercise", "Sheet 3", "Answer the following.", False),
    ],
)
def test_what_counts_as_a_worked_solution(kind, title, text, is_hidden):
    assert is_worked(kind, "a.md", title, "", text) == is_worked(kind, f"/{title}.md", "", "", text) == is_hidden


def test_following_a_folder_loses_nothing_when_it_is_unmounted(tmp_path, notes):
    with Library(tmp_path / "library") as library:
        library.add(notes, vectors=False)
        held = library.holdings()
        notes.rename(tmp_path / "away")
        notes.mkdir()
        library.follow(str(notes))
        assert library.holdings() == held
        library.remove("notes")
        assert library.folders() == []


@pytest.mark.parametrize("between", ["\n", "\r\n", " \n  "])
def test_equations_on_lines_of_their_own_are_a_system(agent, between):
    question = f"solve x + y = 3{between}-x + y = 1"
    assert agent.ask(question).result == agent.ask(on_one_line(question)).result == "x = 1, y = 2"
    assert agent.ask(f"solve x + 1 ={between}2x - 3").result == "4"
