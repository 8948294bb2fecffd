"""The next step from a line of working, as a teacher would put it. This runs in the worker."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from mathcite.formulas.computing.algebra import whole_exponent
from mathcite.formulas.symbols import TRIGONOMETRIC
from mathcite.formulas.tree import BLANK, TWO, ZERO, Node, build, negated, relation
from mathcite.formulas.variables import free_variables
from mathcite.tools.checking.setting import Setting
from mathcite.tools.solver.calculus.basics import derivative_rule
from mathcite.tools.solver.task import math
from mathcite.tools.working.findings import Move
from mathcite.tools.working.judging.solutions import is_solved
from mathcite.tools.working.logic import UNDECIDED, gap
from mathcite.tools.working.mistakes.naming import tidy, unfolded
from mathcite.tools.working.mistakes.slips import inner_part, terms_of, total

_BALANCE = "balancing an equation"


class _Algebra:
    def __init__(self, node: Node) -> None:
        self._translator = Setting([node]).translator()

    def value(self, node: Node) -> Any:
        return self._translator.to_sympy(node)

    def tree(self, value: Any) -> Node:
        return self._translator.from_sympy(value)

    def math(self, value: Any) -> str:
        return math(self.tree(value))


def _has_bracket(node: Node) -> bool:
    products = (part for part in node.walk() if part.kind in ("multiply", "negate", "power"))
    return any(
        child.kind == "add" and free_variables(child)
        for part in products
        for child in part.children[: 1 if part.kind == "power" else None]
    )


def _for_equation(line: Node) -> Move | None:
    algebra, (name,) = _Algebra(line), free_variables(line)
    x, sides = algebra.value(name), list(map(algebra.value, line.children))
    varying = [part for part in line.walk() if name in free_variables(part)]

    def after(change: Any) -> Node:
        return relation(line.text, *(algebra.tree(sympy.expand(change(side))) for side in sides))

    for part in varying:
        if part.kind == "root" and part.children[1] == TWO and line.text == "=":
            squared = after(lambda side: side**2) if part in line.children else None
            how = (
                "Square both sides, and check each solution at the end."
                if squared
                else f"Get {math(part)} alone on one side."
            )
            return Move("What undoes a square root?", "extraneous solutions", how, squared)
        if part.text == "abs":
            how = f"Take two cases, as {math(part.children[0])} is negative or not."
            return Move("How many numbers have a given absolute value?", "absolute value", how)
        if part.text in ("ln", "log"):
            return Move(
                "What undoes a logarithm?", "logarithm", "Get one logarithm alone, and raise its base to each side."
            )
        if part.kind == "power" and name in free_variables(part.children[1]):
            how = f"Get {math(part)} alone, and take the logarithm of each side."
            return Move("How can the unknown be brought down from an exponent?", "logarithm of a power", how)
    below = sympy.lcm([sympy.denom(sympy.together(side)) for side in sides])
    if below != 1 and (line.text == "=" or below.is_positive):
        cleared = after(lambda side: sympy.cancel(side * below))
        return Move(
            "Can you get rid of the fractions?", _BALANCE, f"Multiply both sides by {algebra.math(below)}.", cleared
        )
    whole = sympy.expand(sides[0] - sides[1])
    if not whole.is_polynomial(x):
        return None
    if sympy.degree(whole, x) > 1:
        return _for_polynomial(line, algebra, whole, x)
    if _has_bracket(line):
        return Move(
            "What can be done with the brackets?",
            "distributive law",
            "Multiply out the brackets.",
            after(lambda side: side),
        )
    if any(
        len(terms_of(side)) > len(sympy.Add.make_args(value)) for side, value in zip(line.children, sides, strict=True)
    ):
        return Move("Can any terms be put together?", "like terms", "Combine the like terms.", after(lambda side: side))
    own, other = sides if sides[0].has(x) else sides[::-1]
    if term := other.coeff(x, 1) * x or own.coeff(x, 0):
        is_negative = term.could_extract_minus_sign()
        how = (
            f"Add {algebra.math(-term)} to both sides."
            if is_negative
            else f"Subtract {algebra.math(term)} from both sides."
        )
        return Move(
            f"Can you get the terms in {math(name)} alone on one side?", _BALANCE, how, after(lambda side: side - term)
        )
    flips = line.text != "=" and own.coeff(x, 1).is_negative
    how = f"Divide both sides by {algebra.math(own.coeff(x, 1))}{', and reverse the inequality' * bool(flips)}."
    return Move(
        f"What is {math(name)} multiplied by?",
        "multiplying an inequality by a negative number" if flips else _BALANCE,
        how,
    )


def _for_polynomial(line: Node, algebra: _Algebra, whole: Any, x: Any) -> Move:
    left, other = line.children
    if left.kind == "power" and left.children[1] == TWO and not free_variables(other) and line.text == "=":
        return Move(
            "How many numbers have a given square?",
            "square root",
            "Take the square root of each side, with both signs.",
        )
    if other != ZERO:
        moved = relation(line.text, algebra.tree(whole), ZERO)
        return Move(
            "What would you like one side to be?", "zero product property", "Bring every term to one side.", moved
        )
    if left.kind in ("multiply", "power"):
        how = (
            "Set each factor equal to zero."
            if line.text == "="
            else "Find the sign of each factor between their zeros."
        )
        return Move("When is a product zero?", "zero product property", how)
    if sum(power for _, power in sympy.factor_list(whole)[1]) > 1:
        return Move(
            "Can the left side be written as a product?", "zero product property", _for_factoring(left).instruction
        )
    values = ", ".join(
        f"${name} = {algebra.math(whole.coeff(x, power))[1:]}" for name, power in zip("abc", (2, 1, 0), strict=True)
    )
    how = (
        f"Use the quadratic formula, with {values}."
        if sympy.degree(whole, x) == 2
        else "It has no rational root to factor out."
    )
    return Move("If it won't factor, what always works?", "quadratic formula", how)


def _for_factoring(node: Node) -> Move:
    algebra, letters = _Algebra(node), free_variables(node)
    if not letters:
        return Move(
            "What small prime divides it?",
            "fundamental theorem of arithmetic",
            "Divide by the least prime that goes into it, and repeat.",
        )
    value = sympy.expand(algebra.value(node))
    terms = sympy.Add.make_args(value)
    if (common := sympy.gcd_list(terms)) not in (1, -1):
        return Move(
            "What do all the terms have in common?",
            "distributive law",
            f"Take out the common factor {algebra.math(common)}.",
        )
    degree, x = sympy.total_degree(value), algebra.value(letters[0])
    if len(terms) == 2:
        rule = "difference and sum of two cubes" if degree % 2 else "difference of two squares"
        return Move(
            "Is each term a perfect power?", rule, f"Write each term as a {'cube' if degree % 2 else 'square'}."
        )
    if degree == 2 and len(letters) == 1:
        a, b, c = (value.coeff(x, power) for power in (2, 1, 0))
        how = f"Look for two numbers whose product is {algebra.math(a * c)} and whose sum is {algebra.math(b)}."
        return Move("How do the coefficients come from the two brackets?", "vieta's formulas", how)
    return Move(
        "Can you find a root?",
        "rational root theorem",
        "Try the divisors of the constant term as roots, or group the terms in pairs.",
    )


def _for_calculus(node: Node) -> Move | None:
    body, variable = node.children[:2]
    deeper = tidy(unfolded(node))
    if node.kind == "limit":
        how = "Put the value in. If that gives 0/0 or ∞/∞, cancel a common factor or differentiate above and below."
        return Move("What happens if you just put the value in?", "l'hopital's rule", how)
    if body.kind == "add":
        rule = derivative_rule(body.children[0], variable) if node.kind == "derivative" else "power rule for integrals"
        return Move("Can you take it a term at a time?", rule or "derivative", "Take each term by itself.", deeper)
    if node.kind == "derivative":
        rule = derivative_rule(body, variable) or "derivative"
        how = f"Apply the {rule}." if rule != "derivative" else "It is one of the standard derivatives."
        return Move(
            "Is it a power, a product, a quotient, or one function inside another?",
            rule,
            how,
            deeper if deeper != node else None,
        )
    varying = (
        [part for part in body.children if variable in free_variables(part)]
        if body.kind in ("multiply", "divide")
        else [body]
    )
    nudge = "What would you differentiate to get this?"
    then = " Then take its value at the upper limit, less that at the lower." * (node.children[2] != BLANK)
    algebra = _Algebra(node)
    for part in varying:
        if (inner := inner_part(part, variable)) is not None:
            rest = algebra.value(body) / algebra.value(part) / algebra.value(inner).diff(algebra.value(variable))
            if not sympy.simplify(rest).has(algebra.value(variable)):
                return Move(nudge, "integration by substitution", f"Substitute $u = {math(inner)[1:]}.{then}")
    if len(varying) == 2 and body.kind == "multiply":
        first = min(
            varying,
            key=lambda part: (part.text not in ("ln", "log", "arctan"), not algebra.value(part).is_polynomial()),
        )
        return Move(nudge, "integration by parts", f"Integrate by parts, with $u = {math(first)[1:]}.{then}")
    if algebra.value(body).is_polynomial():
        return Move(
            nudge, "power rule for integrals", f"Raise the exponent by one, and divide by the new exponent.{then}"
        )
    return Move(nudge, "antiderivative", f"Look for it among the standard derivatives, read backwards.{then}")


def _for_expression(node: Node) -> Move | None:
    algebra, terms = _Algebra(node), [negated(t) if t.kind == "negate" else t for t in terms_of(node)]
    if free_variables(node) and any(part.text in TRIGONOMETRIC for part in node.walk()):
        how = "Write it in sines and cosines of one angle, and look for an identity that fits."
        return Move("Is there an identity that ties these functions together?", "pythagorean identity", how)
    if len(terms) > 1 and any(term.kind == "divide" for term in terms):
        below = sympy.lcm([algebra.value(term.children[1]) for term in terms if term.kind == "divide"])
        over = [
            build("divide", algebra.tree(sympy.cancel(algebra.value(term) * below)), algebra.tree(below))
            for term in terms_of(node)
        ]
        how = f"Write each term over {algebra.math(below)}."
        return Move(
            "Are the denominators the same?", "adding fractions", how, total(over) if total(over) != node else None
        )
    if node.kind == "divide" and node.children[1].kind == "divide":
        turned = build("multiply", node.children[0], build("divide", *node.children[1].children[::-1]))
        return Move(
            "How do you divide by a fraction?",
            "dividing by a fraction",
            "Multiply by the divisor's reciprocal.",
            turned,
        )
    if node.kind == "multiply" and all(part.kind == "divide" for part in node.children):
        return Move(
            "What happens to the tops, and to the bottoms?",
            "multiplying fractions",
            "Multiply the numerators, and the denominators.",
        )
    if node.kind == "divide":
        return Move(
            "What do the top and the bottom have in common?",
            "equivalent fractions",
            "Factor the numerator and the denominator, and cancel what they share.",
        )
    if _has_bracket(node):
        squares = [part for part in node.walk() if whole_exponent(part) == 2 and part.children[0].kind == "add"]
        if squares:
            twice = node.substitute({squares[0]: build("multiply", *squares[0].children[:1] * 2)})
            return Move(
                "What does squaring a bracket mean?", "square of a sum", "Write the square as a product.", twice
            )
        return Move(
            "What can be done with the brackets?",
            "distributive law",
            "Multiply every term in a bracket by what stands outside it.",
        )
    if node.kind == "root":
        return Move(
            "Is there a square among its factors?",
            "square root of a product",
            "Write what is under the root as a square times the rest.",
        )
    if free_variables(node):
        if node.kind == "power":
            return Move(
                "What happens to the exponents?", "power of a power", "Raise each factor, multiplying the exponents."
            )
        if node.kind == "multiply":
            return Move(
                "What happens to the exponents?",
                "product of powers",
                "Multiply the numbers, and add the exponents of each letter.",
            )
        return Move(
            "Can any terms be put together?", "like terms", "Group the terms that have the same letters and powers."
        )
    first = next((p for p in reversed(list(node.walk())) if p.kind in ("add", "multiply", "divide", "power")), node)
    return (
        Move("Which operation comes first?", "order of operations", f"Work out {math(first)} first.")
        if first != node
        else None
    )


def next_move(line: Node, operation: str) -> Move | None:
    line, move = tidy(line), None
    with suppress(*UNDECIDED, sympy.PolynomialError):
        if line.text == "and":
            how = "Solve one equation for one letter, and put that into the others."
            move = Move("Can you get an equation with just one unknown?", _BALANCE, how)
        elif line.kind == "relation" and len(free_variables(line)) == 1:
            move = None if is_solved(line) else _for_equation(line)
        elif line.kind == "relation" and free_variables(gap(line)):
            how = "Gather the terms that have that letter on one side, and divide by what multiplies it."
            move = Move("Can you get the letter that is asked for alone?", _BALANCE, how)
        elif calculus := next((p for p in line.walk() if p.kind in ("derivative", "integral", "limit")), None):
            move = _for_calculus(calculus)
            move = replace(move, line=line.substitute({calculus: move.line})) if move and move.line else move
        elif operation == "factor":
            move = _for_factoring(line)
        elif line.kind not in ("logic", "list", "chain", "relation", "matrix"):
            move = _for_expression(line)
    return (
        replace(move, line=None)
        if move and move.line and move.line.kind == "relation" and is_solved(move.line)
        else move
    )
