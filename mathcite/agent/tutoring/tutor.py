"""`Tutor`: checks a learner's working and answers, gives hints, sets practice, and remembers mistakes."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from mathcite.agent.citing import cite_rule
from mathcite.agent.models.budget import Budget
from mathcite.agent.models.loading import HOW_TO_TURN_ONE_ON, Model, load_model
from mathcite.agent.tutoring import hints, practice
from mathcite.agent.tutoring.marking import graded, key_for
from mathcite.agent.tutoring.practice import Practice
from mathcite.agent.tutoring.withholding import HIGHEST_HINT, HINTS_ONLY, working_without_values
from mathcite.agent.tutoring.working import MAX_LENGTH, as_steps, check_steps, solved
from mathcite.agent.understanding import understand
from mathcite.errors import Forbidden, MathciteError
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.library import Library
from mathcite.retrievers.people.attempts import Attempt, attempts_of, record
from mathcite.retrievers.people.database import Database, now
from mathcite.retrievers.people.text import tidied
from mathcite.retrievers.showing.sources import SOURCES_HEADING, as_text, body_of, label, source_line
from mathcite.tools.solver.task import math
from mathcite.tools.working.findings import Finding, Key, Mark, Mistake, Score, Working
from mathcite.tools.working.reading.claims import is_statement, links_of
from mathcite.tools.working.reading.steps import claims_of

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from mathcite.agent.models.calling import Dialogue
    from mathcite.agent.writing.word_problems import Worked

_MISSED = (Score.WRONG, Score.UNFINISHED)


@dataclass(frozen=True, slots=True)
class Review:
    first_wrong_step: int | None  # from 0
    steps: list[Finding]
    text: str  # Markdown
    citations: list[Hit] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Feedback:
    score: Score
    text: str
    mistake: Mistake | None = None
    citations: list[Hit] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Hint:
    level: int  # 1 a nudge, 2 the rule, 3 the next step, 4 the solution
    text: str
    citations: list[Hit] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Progress:
    problems: int  # that have had an answer or a wrong step
    solved: int  # of those, how many were last got right
    mistakes: dict[str, int]


def _checked(text: str, what: str) -> str:
    return tidied(text, what, MAX_LENGTH)


class Tutor:
    """With no `learner`, nothing is stored. With `hints_only`, nothing gives an answer away, and no model is used."""

    def __init__(
        self,
        library: Library,
        model: str | BaseChatModel | Model | None = None,
        learner: str | None = None,
        *,
        budget: Budget | None = None,
        hints_only: bool = False,
    ) -> None:
        self.library, self.model = (library.without_solutions(), None) if hints_only else (library, load_model(model))
        self.hints_only, self._budget = hints_only, budget or Budget()
        self.highest_hint = HIGHEST_HINT if hints_only else len(hints.LEVELS)
        self.learner = None if learner is None else _checked(learner, "a learner's name")
        self._database, self._unstored = Database(library.folder), list[Attempt]()
        self._hinted: tuple[object, int] = (None, 0)  # what the last hint was about, and its level
        self._worked: dict[str, Worked] = {}
        self._set: set[str] = set()

    def _dialogue(self) -> Dialogue:
        from mathcite.agent.models.calling import Dialogue

        assert self.model
        return Dialogue(self.model, self._budget)

    def _with_rule(self, text: str, rule: str) -> tuple[str, list[Hit]]:
        """Only a statement with the rule's title is quoted, and never a worked example, which may be this problem."""
        for citation in cite_rule(rule, self.library, {}) if rule else ():
            quoted = f"From *{as_text(label(citation.hit))}* [1]: {as_text(citation.quotation)}"
            return f"{text}\n\n{quoted}\n\n{SOURCES_HEADING}\n\n{source_line(1, citation.hit)}", [citation.hit]
        return text, []

    def _explained(self, text: str, mistake: Mistake | None) -> tuple[str, list[Hit]]:
        if mistake is None:
            return text, []
        times = self.mistakes().get(mistake.name, 0)
        again = f" It has come up {times} times now." * (times > 1)
        return self._with_rule(f"{text}\n\nThis looks like {mistake.name}.{again} {mistake.advice}", mistake.rule)

    def _remember(self, problem: str, work: str, outcome: str, mistake: Mistake | None) -> None:
        work = work.encode(errors="replace").decode()
        attempt = Attempt(now(), problem, work, str(outcome), mistake.name if mistake else None)
        if self.learner:
            record(self._database, self.learner, attempt)
        else:
            self._unstored = [*(a for a in self._unstored if (a.problem, a.work) != (problem, work)), attempt]

    def _attempts(self) -> list[Attempt]:
        return attempts_of(self._database, self.learner) if self.learner else self._unstored

    def check(self, steps: str | Iterable[str], problem: str = "", *, finished: bool = True) -> Review:
        """Find the first wrong step, name the mistake, and cite the right rule.

        Until the working is `finished`, a lost or extraneous solution is not remembered: the next line may mend it.
        """
        steps, problem = as_steps(steps), _checked(problem, "a problem") if problem.strip() else ""
        working, note = check_steps(steps, problem), ""
        if self.model:
            from mathcite.agent.models.calling import ModelFailure
            from mathcite.agent.tutoring.reasoning import judged

            try:
                working = judged(working, steps, problem, self._dialogue())
            except ModelFailure as error:
                note = f"\n\n*The reasoning was not judged, because {as_text(self.model.name, verbatim=True)} {error}.*"
        if self.hints_only:
            working = working_without_values(working)
        wrong = working.first_wrong_step
        if wrong is None:
            return Review(None, working.steps, _none_wrong(working) + note)
        finding = working.steps[wrong]
        if not finding.model and (finished or not finding.solutions):
            self._remember(
                problem or _implied_problem(steps[0]), "\n".join(steps[: wrong + 1]), Score.WRONG, finding.mistake
            )
        text, citations = self._explained(f"**Step {wrong + 1} is wrong.** {finding.reason}{note}", finding.mistake)
        return Review(wrong, working.steps, text, citations)

    def _word_problem(self, problem: str) -> Worked:
        if not understand(problem).is_word_problem:
            raise MathciteError("the solver can't do this problem, so there is nothing to go by but your working")
        if self.hints_only:
            raise Forbidden(f"{HINTS_ONLY}, in which a word problem has no hints")
        if not self.model:
            raise MathciteError(f"a word problem takes a language model. {HOW_TO_TURN_ONE_ON.partition(' In the')[0]}")
        from mathcite.agent.models.calling import ModelFailure
        from mathcite.agent.writing.word_problems import work_out

        try:
            self._worked = {problem: self._worked.get(problem) or work_out(problem, self._dialogue())}
        except ModelFailure as error:
            raise MathciteError(f"{self.model.name} {error}") from None
        return self._worked[problem]

    def grade(self, problem: str, answer: str, expected: str | None = None) -> Feedback:
        """Against the solver's answer, or against `expected` if that is given."""
        problem, answer = _checked(problem, "a problem"), _checked(answer, "an answer")
        if (key := key_for(problem, expected)) is None:
            try:
                agrees = graded(Key(self._word_problem(problem).result), answer).score in (
                    Score.RIGHT,
                    Score.APPROXIMATE,
                )
            except MathciteError as error:
                return Feedback(Score.UNCHECKED, f"That could not be checked: {error}")
            how = "agrees with" if agrees else "differs from"
            return Feedback(
                Score.UNCHECKED, f"That {how} the model's answer, whose reading of the problem is unchecked."
            )
        grade = graded(key, answer, expected)
        self._remember(problem, answer, grade.score, grade.mistake)
        text, citations = self._explained(grade.reason, grade.mistake)
        return Feedback(grade.score, text, grade.mistake, citations)

    def hint(self, problem: str, steps: str | Iterable[str] = (), level: int | None = None) -> Hint:
        """Each call about the same problem and working goes one level further, unless `level` names one."""
        problem, steps = _checked(problem, "a problem"), as_steps(steps)
        if level is None:
            level = min(self._hinted[1] + 1, self.highest_hint) if self._hinted[0] == (problem, steps) else 1
        elif not 1 <= level <= len(hints.LEVELS):
            raise MathciteError(f"a hint's level is from 1 to {len(hints.LEVELS)}")
        elif level > self.highest_hint:
            raise Forbidden(f"{HINTS_ONLY}, in which hints go up to level {self.highest_hint}")
        ladder = hints.for_a_calculation(problem, steps, check_steps(steps, problem))
        if ladder is None:
            worked = self._word_problem(problem)
            from mathcite.agent.writing.word_problems import written

            ladder = hints.for_a_word_problem(worked, body_of(written(worked, "").text))
        self._hinted = ((problem, steps), level)
        return Hint(level, *self._with_rule(ladder.texts[level - 1], ladder.rule * (level == 2)))

    def practice(self, problem: str | None = None, *, seed: int | None = None) -> Practice:
        """A problem like this one, or like the last that was missed."""
        missed = [a for a in self._attempts() if a.outcome in _MISSED and problem in (None, a.problem)]
        if problem is None and not missed:
            raise MathciteError("nothing has been missed yet: name a problem to practise")
        problem = missed[-1].problem if problem is None else _checked(problem, "a problem")
        seen = {*self._set, *(attempt.problem for attempt in self._attempts())}
        found = practice.like(problem, missed[-1].mistake if missed else None, seen, random.Random(seed))
        if found is None:
            why = "no other numbers give an answer like its own" if solved(problem) else "the solver can't do it"
            raise MathciteError(f"no problem like that one could be made: {why}")
        self._set.add(found.problem)
        return replace(found, answer=None) if self.hints_only else found

    def mistakes(self) -> dict[str, int]:
        """How often each has been made, commonest first."""
        return dict(Counter(attempt.mistake for attempt in self._attempts() if attempt.mistake).most_common())

    def progress(self) -> Progress:
        latest = {attempt.problem: attempt for attempt in self._attempts()}
        solved = sum(attempt.outcome in (Score.RIGHT, Score.APPROXIMATE) for attempt in latest.values())
        return Progress(len(latest), solved, self.mistakes())

    def export(self) -> dict[str, Any]:
        """All that is kept about the learner, ready for JSON."""
        own = {"learner": self.learner, "mistakes": self.mistakes(), "attempts": list(map(asdict, self._attempts()))}
        return own | self._database.export(self.learner) if self.learner else own

    def erase(self) -> int:
        """Forget the learner. Returns how many attempts went."""
        count, self._unstored = len(self._unstored), []
        return self._database.erase(self.learner) if self.learner else count


def _implied_problem(first_step: str) -> str:
    tree = next((claim.tree for claim in claims_of(first_step) if claim.tree), None)
    if tree is None:
        return ""
    if tree.kind == "relation" and (found := solved(f"solve {math(tree)}")) and found[1].subject == tree:
        return f"solve {math(tree)}"
    return f"simplify {math(links_of(tree)[0].children[0] if is_statement(tree) else tree)}"


def _none_wrong(working: Working) -> str:
    def those(mark: Mark) -> str:
        numbers = [str(number) for number, each in enumerate(working.steps, 1) if each.mark == mark]
        return f"step{'s' * (len(numbers) > 1)} {', '.join(numbers)}" if numbers else ""

    if not working.steps:
        return "There is no working to check."
    unchecked, consistent = those(Mark.UNCHECKED), those(Mark.CONSISTENT)
    given = [each for each in working.steps[1:] if each.mark == Mark.GIVEN]
    sentences = [
        "No wrong step was found."
        if unchecked or consistent or given or not those(Mark.RIGHT)
        else "**Every step is right.**",
        unchecked and f"{unchecked.capitalize()} could not be checked.",
        consistent and f"The mathematics of {consistent} holds, but is not shown to be what the problem calls for.",
        given and f"What is stated in {those(Mark.GIVEN)} was taken as given.",
        working.steps[-1].solutions and working.steps[-1].reason,
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str) and sentence)
