"""Divisors, congruences and counting."""

import math as integers

import sympy
from flint import fmpq

from mathcite.formulas.computing.domains import exact
from mathcite.formulas.computing.values import Evaluator
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import Node, build, function
from mathcite.formulas.variables import free_variables
from mathcite.tools.checking.shapes import plain
from mathcite.tools.solver.algebra.expressions import present
from mathcite.tools.solver.task import Misread, Solution, Task, math

_MAX_MODULUS = 200_000


def whole_numbers(nodes: tuple[Node, ...], count: int | None = None) -> list[int]:
    values = [exact(part) for node in nodes for part in (node.children if node.kind in ("list", "tuple") else [node])]
    if not values or any(value is None or value.q != 1 for value in values) or count not in (None, len(values)):
        raise Misread
    return [int(value.p) for value in values if value is not None]


def common(task: Task) -> Solution:
    numbers = whole_numbers(task.operands)
    if len(numbers) < 2:
        raise Misread
    name = "lcm" if {"lcm", "multiple"} & set(task.words) else "gcd"
    node = function(name, *(Node("number", str(abs(number))) for number in numbers))
    return present(task, node, node, verb="Find")


def is_prime(task: Task) -> Solution:
    (number,) = whole_numbers(task.operands, 1)
    if task.words[0] != "is":
        raise Misread
    reading = f"Is ${number}$ prime"
    if sympy.isprime(number):
        return Solution(
            f"**Yes.** ${number}$ is {'almost surely ' * (number >= 2**64)}prime.",
            r"\text{prime}",
            reading,
            "by the Baillie-PSW test",
        )
    divisor = min(sympy.factorint(number, limit=10**6)) if number > 1 else number
    reason = (
        f"${number} = {divisor} \\cdot {number // divisor}$." if 1 < divisor < number else f"${number}$ is not prime."
    )
    return Solution(f"**No.** {reason}", r"\text{not prime}", reading, "by exact arithmetic")


def divisors(task: Task) -> Solution:
    (number,) = whole_numbers(task.operands, 1)
    if number < 1:
        raise Misread
    result = ", ".join(map(str, sympy.divisors(number)))
    return Solution(
        f"The divisors are ${result}$.", result, f"List the positive divisors of ${number}$", "by exact arithmetic"
    )


def modular_inverse(task: Task) -> Solution:
    operands = (
        task.operands[0].children if len(task.operands) == 1 and task.operands[0].text == "mod" else task.operands
    )
    if operands is task.operands and "modulo" not in task.words:
        raise Misread
    number, modulus = whole_numbers(operands, 2)
    reading = f"Invert ${number}$ modulo ${modulus}$"
    if modulus < 2:
        raise Misread
    if (divisor := integers.gcd(number, modulus)) > 1:
        return Solution(f"There is no inverse: ${number}$ and ${modulus}$ share the factor ${divisor}$.", None, reading)
    found = pow(number, -1, modulus)
    return Solution(
        f"The inverse is ${found}$: ${number} \\cdot {found} \\equiv 1 \\pmod{{{modulus}}}$.",
        str(found),
        reading,
        "by multiplying back",
    )


def congruences(statements: list[Node]) -> Solution:
    """By trying every residue, which needs no second check."""
    names = {name for statement in statements for name in free_variables(statement)}
    moduli = whole_numbers(tuple(statement.children[1] for statement in statements))
    parts = [part for statement in statements for part in statement.children[0].walk()]
    # Only a polynomial repeats with the modulus.
    is_polynomial = all(
        part.kind in ("relation", "add", "negate", "multiply", "number", "variable")
        or (part.kind == "power" and part.children[1].kind == "number")
        for part in parts
    )
    if len(names) != 1 or min(moduli) < 1 or integers.lcm(*moduli) > _MAX_MODULUS or not is_polynomial:
        raise Misread
    (name,), modulus, condition = names, integers.lcm(*moduli), Node("logic", "and", tuple(map(plain, statements)))
    found = [n for n in range(modulus) if Evaluator({name: fmpq(n)}).holds(condition)]
    reading = f"Solve {', '.join(map(math, statements))}"
    if not found:
        return Solution("There is no solution.", r"\emptyset", reading, "by trying every residue")
    result = rf"{to_latex(name)} \equiv {', '.join(map(str, found))} \pmod{{{modulus}}}"
    return Solution(
        f"${result}$.", result, reading, "by trying every residue", rule="Chinese remainder theorem" * (len(moduli) > 1)
    )


def count(task: Task) -> Solution:
    given = whole_numbers(task.operands)
    places = [place for place, word in enumerate(task.words) if word[0] == "§"]
    if given[0] > given[-1] and {"from", "of"} & set(task.words[places[0] : places[-1]]):  # 10 from 3
        raise Misread
    numbers = sorted(given)
    is_ordered = bool({"arrange", "arrangements", "permutations", "order"} & set(task.words))
    if numbers[0] < 0 or len(numbers) > 2 or (len(numbers) == 1 and not is_ordered):
        raise Misread
    k, n = (Node("number", str(number)) for number in (numbers[0], numbers[-1]))
    rest = function("factorial", Node("number", str(numbers[-1] - numbers[0])))
    node = (
        function("binomial", n, k)
        if not is_ordered
        else function("factorial", n)
        if k == n
        else build("divide", function("factorial", n), rest)
    )
    solution = present(task, node, node, verb="Count")
    return Solution(
        solution.statement,
        solution.result,
        solution.read_as,
        solution.check,
        rule=f"number of {'permutations' if is_ordered else 'combinations'}",
    )
