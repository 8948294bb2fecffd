"""Word problems: the model names the quantities and writes the equations, and SymPy solves them."""

import re
from dataclasses import dataclass

from langchain_core.messages import HumanMessage

from mathcite.agent.answer import Answer, Check, Outcome, Status
from mathcite.agent.models.calling import Dialogue, ModelFailure, prompted
from mathcite.agent.synthesis import assembled
from mathcite.agent.writing.quantities import Formulation, formulation
from mathcite.formulas.computing.domains import exact
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import Node
from mathcite.prompts import load_prompt
from mathcite.tools import worker

_TOKENS, _SECONDS, _TRIES = 450, 10.0, 2


@dataclass(frozen=True)
class Worked:
    formulation: Formulation
    values: dict[Node, Node]
    result: Node

    @property
    def equations(self) -> list[str]:
        return [self.formulation.latex(equation) for equation in self.formulation.needed()]

    @property
    def solution(self) -> list[str]:
        return [f"{self.formulation.latex(name)} = {as_decimal(value)}" for name, value in self.values.items()]


def as_decimal(value: Node) -> str:
    """Prices and measures are not given as fractions."""
    number = exact(value)
    if number is None or number.q == 1 or 10**6 % number.q or number.height_bits() > 40:
        return to_latex(value)
    return f"{float(number):.6f}".rstrip("0")


def solve(problem: str, working: str) -> Worked | None:
    found = formulation(problem, working)
    equations = found.needed()
    if found.wanted is None or not equations or not found.is_about(problem):
        return None
    try:
        solutions = worker.run("mathcite.tools.solver.algebra.equations:values_of", equations, seconds=_SECONDS)
    except TimeoutError, worker.Failure:
        return None
    # Of a quadratic's two solutions, a word problem means the one with no negative quantity.
    sensible = [each for each in solutions if all(value.kind != "negate" for value in each.values())] or solutions
    if len({each.get(found.wanted) for each in sensible}) != 1 or found.wanted not in sensible[0]:
        return None
    return Worked(
        found, {name: sensible[0][name] for name in found.labels if name in sensible[0]}, sensible[0][found.wanted]
    )


def _objection(problem: str, worked: Worked | None) -> str:
    if worked is None:
        return "Those equations don't determine an answer."
    asked = re.split(r"[.!]\s", problem.strip())[-1]
    value = exact(worked.result)
    if value is not None and value < 0 and re.search(r"\bhow (?:many|much|long|far|old|tall)\b", asked, re.I):
        return "Those equations give a negative amount."
    return ""


def work_out(problem: str, dialogue: Dialogue) -> Worked:
    """Raises `ModelFailure`."""
    messages = prompted("word_problem", problem)
    for _ in range(_TRIES):
        reply = dialogue.reply(messages, _TOKENS, on_text=lambda text: not re.search(r"answer is.*\n", text + " "))
        worked = None if dialogue.was_cut_short else solve(problem, reply.text)
        objection = _objection(problem, worked)
        if worked and not objection:
            return worked
        messages += [reply.model_copy(update={"content": reply.text or "…", "tool_calls": []})]
        messages += [HumanMessage(f"{objection} {load_prompt('word_problem_again')}\n{problem}")]
    raise ModelFailure("wrote no equations that give a possible answer")


def written(worked: Worked, model: str) -> Answer:
    result, reading = as_decimal(worked.result), "A word problem."
    paragraphs = [
        f"**The answer is ${result}$**, if these equations say what the problem does. They are the model's reading "
        "of it, which is unchecked:",
        "\n".join(f"{number}. ${equation}$" for number, equation in enumerate(worked.equations, 1)),
        "SymPy solves them: "
        + ", ".join(f"${value}$" for value in worked.solution)
        + ". Checked by substituting back.",
    ]
    checks = [
        Check(equation, Outcome.UNCHECKED, "The model's reading of the problem.") for equation in worked.equations
    ]
    checks.append(Check(result, Outcome.CONFIRMED, "It solves those equations: checked by substituting back."))
    return Answer(assembled(paragraphs, [], reading), Status.ANSWERED, [], result, model, reading, checks)
