"""A sitting with the tutor, one typed line at a time."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from mathcite.agent.tutoring.marking import final_answer
from mathcite.agent.tutoring.tutor import Tutor
from mathcite.agent.tutoring.working import solved
from mathcite.errors import MathciteError
from mathcite.tools.working.findings import Mark, Score

_HELP = (
    "Type your working a line at a time. The other things to type are `hint`, `answer …`, `undo`, `problem …`, "
    "`practice`, `progress` and `quit`."
)
ANOTHER = ": type `practice` for another like it."
_COMMAND = re.compile(r"(hint|undo|practi[cs]e|progress|help)\W*|(answer|problem)\b(?: is|:)? *(.*)", re.I)
_A_TASK = re.compile(r"(?:solve|simplify|expand|factor\w*|evaluate|differentiate|integrate|find|what)\b", re.I)


class Reply(NamedTuple):
    text: str  # Markdown
    mark: Mark | None = None  # of a line of working, or an answer


_MARKS = {Score.RIGHT: Mark.RIGHT, Score.APPROXIMATE: Mark.RIGHT, Score.WRONG: Mark.WRONG}


@dataclass
class Standing:
    """Where a lesson has got to."""

    problem: str = ""
    steps: list[str] = field(default_factory=list)
    hints: int = 0  # asked for since the last step
    is_done: bool = False


class Lesson:
    def __init__(self, tutor: Tutor, problem: str = "") -> None:
        self._tutor, self.standing = tutor, Standing(problem)

    @property
    def opening(self) -> str:
        return f"{self.standing.problem or 'Type a problem, such as `solve 3x - 5 = 10`.'}\n{_HELP}\n"

    def end(self) -> None:
        """Solutions that are still lost, or still extraneous, now count as mistakes."""
        if self.standing.steps and not self.standing.is_done:
            self._tutor.check(self.standing.steps, self.standing.problem)

    def _begin(self, problem: str) -> Reply:
        self.end()
        self.standing = Standing(problem)
        return Reply(f"Problem: {problem}" if problem else "Starting afresh.")

    def reply(self, line: str) -> Reply:
        found = _COMMAND.fullmatch(line)
        match (found[1] or found[2]).lower() if found else "", found[3] if found else "":
            case "help", _:
                return Reply(_HELP)
            case "problem", problem:
                return self._begin(problem)
            case "practice" | "practise", _:
                return self._begin(self._tutor.practice(self.standing.problem or None).problem)
            case "progress", _:
                counts = "\n".join(f"{times} × {name}" for name, times in self._tutor.mistakes().items())
                return Reply(counts or "No named mistakes so far.")
            case "undo", _:
                self.standing.is_done, self.standing.hints = False, 0
                return Reply(
                    f"Took back: {self.standing.steps.pop()}"
                    if self.standing.steps
                    else "There is nothing to take back."
                )
            case "hint" | "answer", _ if not self.standing.problem:
                raise MathciteError("that needs a problem: give one first, as in `problem solve 2x = 6`")
            case "hint", _:
                level = min(self.standing.hints + 1, self._tutor.highest_hint)
                hint, self.standing.hints = self._tutor.hint(self.standing.problem, self.standing.steps, level), level
                return Reply(hint.text)
            case "answer", answer:
                feedback = self._tutor.grade(self.standing.problem, answer)
                self.standing.is_done = feedback.score == Score.RIGHT
                return Reply(feedback.text, _MARKS.get(feedback.score, Mark.UNCHECKED))
        is_a_task = _A_TASK.match(line) and not re.search(r":|\b(?:to get|gives|we)\b", line) and solved(line)
        return self._begin(line) if is_a_task else self._step(line)

    def _step(self, line: str) -> Reply:
        review = self._tutor.check([*self.standing.steps, line], self.standing.problem, finished=False)
        finding, wrong = review.steps[-1], review.first_wrong_step
        if finding.mark == Mark.WRONG and not finding.solutions:
            said = review.text if wrong == len(self.standing.steps) else finding.reason
            return Reply(f"{said}\n\nTry that line again.", Mark.WRONG)
        self.standing.steps.append(line)
        self.standing.hints = 0
        if wrong is not None:  # the next line may yet be the other case, or throw out what doesn't belong
            if review.steps[wrong].solutions == "lost":
                return Reply("That gives only some of the solutions. Is there another case?", Mark.UNCHECKED)
            return Reply("Does everything that satisfies that also satisfy the original problem?", Mark.UNCHECKED)
        if finding.mark == Mark.RIGHT and (answer := final_answer(self.standing.problem, self.standing.steps)):
            self.standing.is_done, feedback = True, self._tutor.grade(self.standing.problem, answer)
            return Reply(f"{feedback.text} The problem is done{ANOTHER}", Mark.RIGHT)
        return Reply(f"Right. {finding.reason}" if finding.mark == Mark.RIGHT else finding.reason, finding.mark)
