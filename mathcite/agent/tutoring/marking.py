"""From a problem and a typed answer to a grade."""

import re
from collections.abc import Sequence
from contextlib import suppress

from mathcite.agent.tutoring.working import solved
from mathcite.errors import FormulaError, MathciteError
from mathcite.formulas.finding.prose import find_formulas
from mathcite.formulas.formula import parse
from mathcite.formulas.tree import Node
from mathcite.tools import worker
from mathcite.tools.working.findings import Grade, Key, Score
from mathcite.tools.working.reading.claims import NO_SOLUTION, readable
from mathcite.tools.working.reading.units import is_converted, without_units

_SECONDS = 10.0
_NOTHING = re.compile(
    r"(?:there (?:is|are) )?no(?:ne| real)?(?: (?:solutions?|roots?|values?))?|\{ ?\}"
    r"|dne|undefined|does ?n[o']t exist|diverges",
    re.I,
)
_LEAD = re.compile(
    r"^\W*?(?:(?:so |the |final |my )*(?:answer|result|solution)s?(?: is| are|:)|it(?: is|'s)|i got|about|=|≈)\s*", re.I
)
_UNIT = re.compile(
    r"(?<=\d) +(?!(?:or|and|pi|sqrt|sin|cos|tan|log|mod|exp|million|thousand|hundred|percent)\b)[a-z]{3,}(?: [a-z]+)*$"
)
_SHORT_UNIT = re.compile(r"(?<=\d) (?:[ckm]?m|[km]?g|m?[lL]|s|h|ft|in|lbs?|oz)(?:/[sh]|\^?[23²³])?$")
_FORM_WORDS = {"factor": "factor", "expand|multiply out": "expand", "simplif|simplest|lowest terms|reduce": "simplify"}


def read_answer(text: str) -> Node | None:
    """Raises `FormulaError` if it is malformed."""
    text = _LEAD.sub("", text.strip().lstrip("\ufeff")).strip()
    text = re.sub(r"(?<!\.\.)\.$", "", text)
    if _NOTHING.fullmatch(text):
        return NO_SOLUTION
    if re.fullmatch(r"(?:all|any|every) (?:reals?|real numbers?|numbers?)", text, re.I):
        return Node("constant", "ℝ")
    text = without_units(_UNIT.sub("", _SHORT_UNIT.sub("", text)))
    parse(text)
    return readable(text)


def key_for(problem: str, expected: str | None) -> Key | None:
    """The teacher's answer if there is one, and else the solver's."""
    task, solution = solved(problem) or (None, None)
    computed = readable(solution.result or r"\emptyset") if solution and not solution.curve else None
    result = computed if expected is None else read_answer(expected)
    if result is None:
        if expected is not None:
            raise MathciteError("the expected answer has no meaning that the checker knows")
        return None
    asked: Sequence[Node | None] = [readable(span.source.rstrip("=? ")) for span in find_formulas(problem)]
    named = next((name for words, name in _FORM_WORDS.items() if re.search(rf"\b(?:{words})", problem, re.I)), "")
    operation = task.operation if task and not (named == "simplify" and task.operation == "evaluate") else named
    subject = solution.subject if solution and expected is None else None
    return Key(result, subject, operation, tuple(filter(None, asked)), bool(task and "decimals" in task.options))


def _unit(text: str) -> str:
    found = _SHORT_UNIT.search(text.strip()) or _UNIT.search(text.strip())
    return found[0].strip().rstrip("s") if found else ""


def graded(key: Key, answer: str, expected: str | None = None) -> Grade:
    tree = read_answer(answer)
    if tree is None:
        return Grade(Score.UNCHECKED, "That can't be read as a number or a formula.")
    try:
        grade: Grade = worker.run("mathcite.tools.working.grading:grade", key, tree, seconds=_SECONDS)
    except TimeoutError, worker.Failure:
        return Grade(Score.UNCHECKED, "The checker could not tell whether that is right.")
    units = {_unit(answer), _unit(expected or "")} - {""}
    if len(units) > 1 or (grade.score == Score.WRONG and is_converted(answer)):
        return Grade(Score.UNCHECKED, "Its units may not be those expected, and units are not converted.")
    return grade


def final_answer(problem: str, steps: Sequence[str]) -> str | None:
    """The right answer, if the working has reached it: its last line, or its last few such as `x = 2` and `x = 3`."""
    key = key_for(problem, None) if problem and steps else None
    values = [step for step in steps if re.fullmatch(r"\s*[a-zA-Z] ?=[^=]*", step)]
    for answer in dict.fromkeys([*steps[-1:], *(", ".join(values[-count:]) for count in (2, 3) if values)]):
        with suppress(FormulaError):
            if key and graded(key, answer).score == Score.RIGHT:
                return answer
    return None
