"""Practice problems: the one just missed with other numbers, kept only if its answer is confirmed and alike."""

import math
import random
import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from mathcite.agent.tutoring.marking import graded, key_for
from mathcite.agent.tutoring.working import solved
from mathcite.formulas.tree import Node
from mathcite.tools.working.findings import Score
from mathcite.tools.working.mistakes.rules import PRACTICE_FOR_SOLUTIONS, WRONG_RULES
from mathcite.tools.working.reading.claims import readable

_TRIES, _SECONDS = 300, 5.0
_TEMPLATES = {rule.mistake.name: rule.practice for rule in WRONG_RULES}
_TEMPLATES |= {mistake.name: template for mistake, template in PRACTICE_FOR_SOLUTIONS.items()}
_NUMBER = re.compile(r"(?P<script>[\^_]\{?-?|\bd)?(?P<digits>(?<![\d.])\d*\.?\d+)(?! decimal| ?d\.?p|st|nd|rd|th)")


@dataclass(frozen=True, slots=True)
class Practice:
    problem: str
    answer: str | None  # LaTeX; None in hints-only mode


def _shape(node: Node) -> object:
    """The tree less its signs and the sizes of its numbers, so that whole roots stay whole, and two stay two."""
    if node.kind == "negate":
        return _shape(node.children[0])
    if node.kind == "number":
        return "." in node.text
    return node.kind, node.text, sorted(map(repr, map(_shape, node.children)))


def _pattern(problem: str) -> tuple[int, list[bool]]:
    """How many different numbers it has, and which fractions reduce: 4/3 + 6/3 is no practice for 1/2 + 1/3."""
    fractions = re.findall(r"(\d{1,12})(?:/|\}\{)(\d{1,12})", problem)
    numbers = {found["digits"] for found in _NUMBER.finditer(problem) if not found["script"]}
    return len(numbers), [math.gcd(int(above), int(below)) > 1 for above, below in fractions]


def _with_a_number(problem: str) -> str:
    """`sin(x^2)` has none to change, and `sin(3x^2)` has."""
    if any(not found["script"] and found["digits"] != "0" for found in _NUMBER.finditer(problem)):
        return problem
    return re.sub(r"(?<![\w^_\\/])(?<![_^]\{)(?=[xt](?![a-zA-Z]| ?(?:->|→|\\to)))", "3", problem)


def _renumbered(problem: str, chance: random.Random) -> Iterator[str]:
    def other(found: re.Match[str]) -> str:
        digits, places = found["digits"], len(found["digits"].partition(".")[2])
        if digits == "0" or len(digits) > 12 or found["script"]:  # x² + 5x + 6 and x⁴ + 5x + 6 are different lessons
            return found[0]
        size = int(digits.replace(".", ""))
        new = chance.randint(max(2, size // 2), max(9, 2 * size + 3))
        return f"{new / 10**places:.{places}f}"

    distinct, common = _pattern(problem)
    for _ in range(_TRIES):
        own = _pattern(new := _NUMBER.sub(other, problem))
        if own[0] >= distinct and own[1] == common:
            yield new


def _from_template(template: str, chance: random.Random) -> Iterator[str]:
    def product(found: re.Match[str]) -> str:
        return str(int(found[1]) * int(found[2]))

    for _ in range(_TRIES):
        problem = template.format(**dict(zip("abc", chance.sample(range(2, 10), 3), strict=True)))
        yield re.sub(r"(\d+)\*(\d+)", product, problem)


def _verified(problem: str) -> Practice | None:
    """The solver's answer passed its own check, and the grader, which goes another way, takes it."""
    found, key = solved(problem), key_for(problem, None)
    if not (found and key and found[1].check and found[1].result):
        return None
    return Practice(problem, found[1].result) if graded(key, found[1].result).score == Score.RIGHT else None


def like(problem: str, mistake: str | None, seen: Collection[str], chance: random.Random) -> Practice | None:
    deadline, original = time.monotonic() + _SECONDS, solved(_with_a_number(problem))
    result = original and readable(original[1].result or "")
    for other in dict.fromkeys(_renumbered(_with_a_number(problem), chance)) if original and result else ():
        if time.monotonic() > deadline:
            break
        found = None if other == problem or other in seen else solved(other)
        own = found and readable(found[1].result or "")
        if result and own and _shape(own) == _shape(result) and (practice := _verified(other)):
            return practice
    others = dict.fromkeys(_from_template(_TEMPLATES[mistake], chance)) if mistake in _TEMPLATES else ()
    return next(filter(None, (_verified(other) for other in sorted(others, key=lambda each: each in seen)[:20])), None)
