"""A sitting with the tutor, one typed line at a time."""

import re

from mathcite.agent.tutoring.marking import final_answer
from mathcite.agent.tutoring.tutor import Tutor
from mathcite.agent.tutoring.working import solved
from mathcite.errors import MathciteError
from mathcite.tools.working.findings import Mark, Score

_HELP = (
    "Type your working a line at a time. The other things to type are `hint`, `answer …`, `undo`, `problem …`, "
    "`practice`, `progress` and `quit`."
)
_COMMAND = re.compile(r"(hint|undo|practi[cs]e|progress|help)\W*|(answer|problem)\b(?: is|:)? *(.*)", re.I)
_A_TASK = re.compile(r"(?:solve|simplify|expand|factor\w*|evaluate|differentiate|integrate|find|what)\b", re.I)


class Lesson:
    def __init__(self, tutor: Tutor, problem: str = "") -> None:
        self._tutor, self._problem, self._steps = tutor, problem, list[str]()
        self._is_done = False

    @property
    def opening(self) -> str:
        return f"{self._problem or 'Type a problem, such as `solve 3x - 5 = 10`.'}\n{_HELP}\n"

    def end(self) -> None:
        """Solutions that are still lost, or still extraneous, now count as mistakes."""
        if self._steps and not self._is_done:
            self._tutor.check(self._steps, self._problem)

    def _begin(self, problem: str) -> str:
        self.end()
        self._problem, self._steps, self._is_done = problem, [], False
        return f"Problem: {problem}" if problem else "Starting afresh."

    def reply(self, line: str) -> str:
        found = _COMMAND.fullmatch(line)
        match (found[1] or found[2]).lower() if found else "", found[3] if found else "":
            case "help", _:
                return _HELP
            case "problem", problem:
                return self._begin(problem)
            case "practice" | "practise", _:
                return self._begin(self._tutor.practice(self._problem or None).problem)
            case "progress", _:
                counts = self._tutor.mistakes()
                return "\n".join(f"{times} × {name}" for name, times in counts.items()) or "No named mistakes so far."
            case "undo", _:
                self._is_done = False
                return f"Took back: {self._steps.pop()}" if self._steps else "There is nothing to take back."
            case "hint" | "answer", _ if not self._problem:
                raise MathciteError("that needs a problem: type `problem` and then what it is")
            case "hint", _:
                return self._tutor.hint(self._problem, self._steps).text
            case "answer", answer:
                feedback = self._tutor.grade(self._problem, answer)
                self._is_done = feedback.score == Score.RIGHT
                return feedback.text
        is_a_task = _A_TASK.match(line) and not re.search(r":|\b(?:to get|gives|we)\b", line) and solved(line)
        return self._begin(line) if is_a_task else self._step(line)

    def _step(self, line: str) -> str:
        review = self._tutor.check([*self._steps, line], self._problem, finished=False)
        finding, wrong = review.steps[-1], review.first_wrong_step
        if finding.mark == Mark.WRONG and not finding.solutions:
            return f"{review.text if wrong == len(self._steps) else finding.reason}\n\nTry that line again."
        self._steps.append(line)
        if wrong is not None:  # the next line may yet be the other case, or throw out what doesn't belong
            if review.steps[wrong].solutions == "lost":
                return "That gives only some of the solutions. Is there another case?"
            return "Does everything that satisfies that also satisfy the original problem?"
        if finding.mark == Mark.RIGHT and (answer := final_answer(self._problem, self._steps)):
            self._is_done, feedback = True, self._tutor.grade(self._problem, answer)
            return f"{feedback.text} The problem is done: type `practice` for another like it."
        return f"Right. {finding.reason}" if finding.mark == Mark.RIGHT else finding.reason
