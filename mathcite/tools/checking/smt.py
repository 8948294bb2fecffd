"""Statements about real numbers, decided by z3.

What z3 has no theory of, such as `sin x`, becomes a new variable with a few true facts about it. "No solution" is then
still a proof; a solution is only a candidate, unless the encoding is `faithful`.
"""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import z3
from flint import acb, ctx, fmpq

from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.domains import domain, exact, exponent_of
from mathcite.formulas.computing.values import Evaluator, Uncertain, Undefined, Unsupported, number_node
from mathcite.formulas.tree import BLANK, PI, E, Node, build, function
from mathcite.formulas.variables import is_number
from mathcite.tools.checking.setting import Point, Setting
from mathcite.tools.worker import seconds_left

_SIGNS = {"=": "=", "≠": "distinct", "<": "<", "≤": "<=", ">": ">", "≥": ">="}
_ARITHMETIC = {"add": "+", "multiply": "*", "negate": "-"}
_MAX_POWER, _MAX_ROOT = 24, 6
_RANGES = {"sin": "(<= (- 1.0) @ 1.0)", "cos": "(<= (- 1.0) @ 1.0)", "tanh": "(< (- 1.0) @ 1.0)", "cosh": "(>= @ 1.0)"}


class Search(NamedTuple):
    impossible: bool = False
    point: Point | None = None
    faithful: bool = False  # the point really is a solution
    rounded: bool = False  # it has irrational coordinates, given to six places


def _literal(value: fmpq) -> str:
    size = f"{abs(value.p)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return f"(- {size})" if value < 0 else size


def _all(parts: Sequence[str]) -> str:
    return f"(and true {' '.join(parts)})"


class _Encoding:
    def __init__(self, setting: Setting) -> None:
        self.setting, self.faithful = setting, True
        self.lines: list[str] = []
        self.variables: dict[Node, str] = {}
        self._terms: dict[Node, str] = {}
        self._logarithms: list[tuple[str, str]] = []  # pairs (u, ln u)

    def _declare(self, sort: str) -> str:
        self.lines.append(f"(declare-const v{len(self.lines)} {sort})")
        return f"v{len(self.lines) - 1}"

    def _fact(self, text: str) -> None:
        self.lines.append(f"(assert {text})")

    def statement(self, node: Node) -> str:
        if node.kind == "chain" or (node.kind == "logic" and node.text in ("and", "or", "not")):
            word = node.text or "and"
            unit = {"and": "true ", "or": "false ", "not": ""}[word]
            return f"({word} {unit}{' '.join(map(self.statement, node.children))})"
        if node.kind == "relation" and node.text in _SIGNS:
            defined = [self.statement(condition) for side in node.children for condition in domain(side)]
            return _all([*defined, f"({_SIGNS[node.text]} {' '.join(map(self.term, node.children))})"])
        if node.kind not in ("defined", "variable"):
            raise Unsupported(node.text or node.kind)
        key = build("truth", canonical(node))
        if key not in self._terms:
            self._terms[key] = self._declare("Bool")
            self.faithful &= node.kind == "variable"
            if node.kind == "defined" and node.children[0].kind == "power":
                self._fact(f"(=> (> {self.term(node.children[0].children[0])} 0.0) {self._terms[key]})")
        return self._terms[key]

    def term(self, node: Node) -> str:
        if node.kind in _ARITHMETIC:
            return f"({_ARITHMETIC[node.kind]} {' '.join(map(self.term, node.children))})"
        if (value := exact(node)) is not None:
            return _literal(value)
        key = canonical(node)
        if key not in self._terms:
            self._terms[key] = self._compound(node)
        return self._terms[key]

    def _compound(self, node: Node) -> str:
        kind, name, parts = node.kind, node.text, node.children
        if not is_number(node) or name == "∞" or kind in ("plusminus", "blank", "wildcard"):
            raise Unsupported(name or kind)
        if kind == "variable" or (kind in ("index", "accent") and parts[0].kind == "variable"):
            whole = node in self.setting.integers
            self.variables[node] = self._declare("Int" if whole else "Real")
            return f"(to_real {self.variables[node]})" if whole else self.variables[node]
        if kind == "divide":
            return (
                self._quotient(*map(self.term, parts))
                if not exact(parts[1])
                else f"(/ {self.term(parts[0])} {self.term(parts[1])})"
            )
        if kind in ("power", "root") and (exponent := exponent_of(node)) is not None:
            if abs(exponent.p) <= _MAX_POWER and exponent.q <= _MAX_ROOT:
                return self._power(self.term(parts[0]), exponent)
        if kind == "cases":
            text = "0.0"
            for value, condition in (case.children for case in reversed(parts)):
                text = (
                    self.term(value)
                    if condition == BLANK
                    else f"(ite {self.statement(condition)} {self.term(value)} {text})"
                )
            return text
        if name == "mod" and kind == "operation":
            whole_part = function("floor", build("divide", *parts))
            return f"(- {self.term(parts[0])} (* {self.term(parts[1])} {self.term(whole_part)}))"
        if kind == "function" and (text := self._function(name, parts)):
            return text
        return self._opaque(node)

    def _function(self, name: str, parts: tuple[Node, ...]) -> str:
        if name in ("max", "min") and len(parts) > 1:
            a, b = self.term(parts[0]), self.term(parts[1] if len(parts) == 2 else function(name, *parts[1:]))
            return f"(ite ({'>' if name == 'max' else '<'} {a} {b}) {a} {b})"
        if name == "log" and len(parts) == 2:
            return self.term(build("divide", *(function("ln", part) for part in parts)))
        if len(parts) != 1:
            return ""
        rewritten = {
            "tan": build("divide", function("sin", *parts), function("cos", *parts)),
            "cot": build("divide", function("cos", *parts), function("sin", *parts)),
            "log": function("ln", *parts),
            "exp": build("power", E, *parts),
        }.get(name)
        forms = {
            "abs": "(ite (< @ 0.0) (- @) @)",
            "sgn": "(ite (< @ 0.0) (- 1.0) (ite (> @ 0.0) 1.0 0.0))",
            "floor": "(to_real (to_int @))",
            "ceil": "(- (to_real (to_int (- @))))",
        }
        if name in forms:
            return f"(let ((u {self.term(parts[0])})) {forms[name].replace('@', 'u')})"
        return self.term(rewritten) if rewritten else ""

    def _quotient(self, above: str, below: str) -> str:
        name = self._declare("Real")
        self._fact(f"(or (= {below} 0.0) (= (* {name} {below}) {above}))")
        return name

    def _power(self, base: str, exponent: fmpq) -> str:
        if exponent.q > 1:
            root = self._declare("Real")
            inverts = f"(= (* {' '.join([root] * int(exponent.q))}) {base})"
            self._fact(inverts if exponent.q % 2 else f"(or (< {base} 0.0) (and (>= {root} 0.0) {inverts}))")
            base = root
        power = f"(let ((u {base})) (* 1.0 1.0{' u' * abs(int(exponent.p))}))"
        return power if exponent >= 0 else self._quotient("1.0", power)

    def _opaque(self, node: Node) -> str:
        name, self.faithful = self._declare("Real"), False
        with suppress(Unsupported, Undefined, Uncertain), ctx.workprec(80):
            value = acb(Evaluator({}).value(node)).real
            if 1e-30 < abs(value) < 1e30:
                low, high = (fmpq(m) * fmpq(2) ** int(e) for m, e in (value.lower().man_exp(), value.upper().man_exp()))
                self._fact(f"(<= {_literal(low)} {name} {_literal(high)})")
        if node.kind == "function" and node.text in _RANGES:
            self._fact(_RANGES[node.text].replace("@", name))
            partner = canonical(function({"sin": "cos", "cos": "sin"}.get(node.text, ""), *node.children))
            if other := self._terms.get(partner):
                self._fact(f"(= (+ (* {name} {name}) (* {other} {other})) 1.0)")
        elif node.kind == "function" and node.text == "ln" and len(node.children) == 1:
            self._note_logarithm(self.term(node.children[0]), name)
        elif node == E:
            self._note_logarithm(name, "1.0")
        elif node.kind == "power" and (node.children[0] in (E, PI) or (exact(node.children[0]) or 0) > 0):
            base, exponent = node.children
            self._fact(f"(> {name} 0.0)")
            self._note_logarithm(
                name, self.term(exponent if base == E else build("multiply", exponent, function("ln", base)))
            )
        return name

    def _note_logarithm(self, u: str, log: str) -> None:
        """The logarithm rises, and lies under its tangent at 1."""
        self._fact(f"(=> (> {u} 0.0) (and (<= {log} (- {u} 1.0)) (= (= {log} (- {u} 1.0)) (= {u} 1.0))))")
        for v, other in [("1.0", "0.0"), *self._logarithms[:8]]:
            self._fact(
                f"(=> (and (> {u} 0.0) (> {v} 0.0)) (and (= (< {u} {v}) (< {log} "
                f"{other})) (= (= {u} {v}) (= {log} {other}))))"
            )
        self._logarithms.append((u, log))


def search(setting: Setting, *statements: Node, seconds: float = 0.5) -> Search:
    """Look for a point of the setting at which all the statements hold."""
    if setting.is_complex:
        return Search()
    encoding = _Encoding(setting)
    try:
        asserted = _all([encoding.statement(statement) for statement in itertools.chain(setting.facts, statements)])
    except Unsupported:
        return Search()
    text = "\n".join([*encoding.lines, f"(assert {asserted})"])
    solver = z3.Solver() if "Int" in text or "to_int" in text else _REAL_SOLVER.solver()
    solver.set("timeout", max(1, int(1000 * min(seconds, seconds_left() / 2))))
    solver.from_string(text)
    outcome = solver.check()
    if outcome != z3.sat:
        return Search(impossible=outcome == z3.unsat)
    model, point, rounded = solver.model(), {}, False
    for variable, name in sorted(encoding.variables.items()):
        value = model.eval((z3.Int if variable in setting.integers else z3.Real)(name), model_completion=True)
        if z3.is_algebraic_value(value):
            digits, rounded = value.as_decimal(6).rstrip("?"), True
            point[variable] = (
                build("negate", Node("number", digits[1:])) if digits[0] == "-" else Node("number", digits)
            )
        else:
            point[variable] = number_node(fmpq(value.as_string()))
    return Search(False, point, encoding.faithful, rounded)


def negation(statement: Node) -> Node:
    return Node("logic", "not", (statement,))


_REAL_SOLVER = z3.Then("simplify", "elim-term-ite", "tseitin-cnf", "nlsat")
