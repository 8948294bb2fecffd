"""Solve equations, inequalities and systems."""

from contextlib import suppress
from dataclasses import replace

import sympy
from flint import acb

from mathcite.formulas.computing.algebra import atoms
from mathcite.formulas.computing.symbolic import Translator
from mathcite.formulas.computing.values import Uncertain, Undefined, Unsupported, unknowns
from mathcite.formulas.notation import interpreted
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, INFINITY, ZERO, Node, build, relation
from mathcite.formulas.variables import free_variables
from mathcite.tools.calculus import Unsolved, resolve
from mathcite.tools.checking import shapes
from mathcite.tools.checking.conditions import limits
from mathcite.tools.checking.points import boundaries, difference, random_points
from mathcite.tools.checking.setting import Setting, decimal
from mathcite.tools.solver import givens
from mathcite.tools.solver.algebra import real_line, whole_numbers
from mathcite.tools.solver.algebra.expressions import evaluate, rounded, tidiest
from mathcite.tools.solver.algebra.real_line import Piece, Place
from mathcite.tools.solver.calculus import differential
from mathcite.tools.solver.task import SUBSTITUTED, Misread, Solution, Task, math
from mathcite.tools.verdict import provided

_OR = r" \text{ or } "


def solve(task: Task) -> Solution:
    operands = givens.flattened(task.operands)
    named = [
        name for node in task.options.get("for", ()) for name in (node.children if node.kind == "list" else [node])
    ]
    named += [node for node in operands if givens.is_name(node) or node.kind == "apply"]
    stated = [node for node in operands if node not in named]
    if {"roots", "zeros", "zeroes"} & set(task.words) and len(stated) == 1:
        body = own.body if (own := givens.definition(stated[0])) and free_variables(own.body) else stated[0]
        stated = [body if shapes.is_statement(body) else relation("=", body, ZERO)]
    if solution := _of_another_kind(task, stated, named):
        return solution
    if not stated or not all(map(givens.is_name, named)) or ("or" in task.words and len(stated) > 1):
        raise Misread
    if not all(map(shapes.is_statement, stated)):
        if named or task.words[0] != "solve" or any(free_variables(node) and node.kind == "add" for node in stated):
            raise Misread  # it may be an equation whose "= 0" was left out
        return evaluate(task)
    setting = Setting(stated)
    parts = [shapes.plain(resolve(setting, interpreted(node))) for node in stated]
    names = sorted({name for node in parts for name in unknowns(node)})
    if not names or set(named) - set(names):
        raise Misread
    if len(names) == 1 and not setting.is_complex:
        window = [shapes.plain(w) if shapes.is_statement(w) else shapes.membership(names[0], w) for w in _window(task)]
        solution = _in_one_variable(task, parts + window, names[0])
        stated += [w if shapes.is_statement(w) else relation("∈", names[0], w) for w in _window(task)]
    elif "range" in task.options or "decimals" in task.options or any(part.text != "=" for part in parts):
        raise Misread
    else:
        wanted = named if len(named) >= len(parts) else names if len(parts) > 1 or len(names) == 1 else []
        solution = _system(task, parts, wanted or _subject(parts[0], names))
    reading = f"Solve {', '.join(map(math, stated))}" + f" for {', '.join(map(math, named))}" * bool(named)
    return replace(
        solution, read_as=reading, subject=stated[0] if len(stated) == 1 else Node("logic", "and", tuple(stated))
    )


def _of_another_kind(task: Task, stated: list[Node], named: list[Node]) -> Solution | None:
    """A differential equation, a recurrence or a congruence."""
    if stated and all(map(shapes.is_statement, stated)) and not task.options.keys() - {"for", "range"}:
        if differential.differentiated(stated):
            return differential.solve_ode(stated, named)
        if "range" not in task.options and (sequence := differential.recurring(stated)):
            if any(sequence[1] not in name.walk() for name in named):  # one term is asked for
                raise Misread
            return differential.solve_recurrence(stated, *sequence)
        stated = list(map(_as_congruence, stated))
        if "range" not in task.options and all(node.kind == "modulo" for node in stated):
            return whole_numbers.congruences(stated)
        if any(node.kind == "modulo" for node in stated):
            raise Misread
    return None


def _as_congruence(node: Node) -> Node:
    """`2x = 1 mod 5`, in which the modulus is meant for both sides."""
    if node.text != "=" or node.children[1].text != "mod":
        return node
    residue, modulus = node.children[1].children
    return build("modulo", relation("≡", node.children[0], residue), modulus)


def _subject(equation: Node, names: list[Node]) -> list[Node]:
    if givens.definition(equation):
        raise Misread
    return [givens.main_variable(*names)]


def _window(task: Task) -> list[Node]:
    ends = task.options.get("range", ())
    return [Node("interval", "[]", ends)] if len(ends) == 2 else list(ends)


def _ends(setting: Setting, parts: list[Node], variable: Node) -> tuple[Place | None, Place | None]:
    """The bounds that the statements put on the variable outright."""
    low = high = None
    for part in givens.flattened(parts):
        if part.kind == "relation" and part.text in "<≤>≥" and variable in part.children:
            smaller, larger = part.children if part.text in "<≤" else part.children[::-1]
            if not free_variables(smaller):
                low = real_line.place(setting, smaller)
            elif not free_variables(larger):
                high = real_line.place(setting, larger)
    return (low, high) if low and high and low.value < high.value else (None, None)


def _in_one_variable(task: Task, parts: list[Node], variable: Node) -> Solution:
    statement = parts[0] if len(parts) == 1 else Node("logic", "and", tuple(parts))
    setting, name = Setting([statement]), to_latex(variable)
    if INFINITY in statement.walk():
        raise Misread
    low, high = _ends(setting, parts, variable)
    cycle = None if low else real_line.period(setting, boundaries(statement), variable)
    if cycle is not None:
        return _periodic(setting, statement, variable, cycle)
    pieces = real_line.solution_set(setting, statement, variable, low, high)
    is_equation = len(parts) == 1 and statement.text == "="
    if any(piece.low is None or piece.low != piece.high for piece in pieces):
        if "decimals" in task.options:
            raise Misread
        latex = (
            real_line.as_intervals(pieces) if "intervals" in task.options else real_line.as_inequalities(pieces, name)
        )
        everywhere = pieces == [Piece(None, None, False, False)]
        sentence = (
            f"It holds for every real ${name}$."
            if everywhere
            else f"${name} \\in {latex}$."
            if "intervals" in task.options
            else f"${latex}$."
        )
        return Solution(sentence, latex, check="by testing each boundary point and each interval between them")
    places = [piece.low for piece in pieces if piece.low]
    if task.option("decimals") != BLANK:
        values = [(r"\approx", rounded(setting, p.node, int(task.option("decimals").text))) for p in places]
    else:
        values = [
            ("=", p.latex) if p.exact and "decimals" not in task.options else (r"\approx", decimal(p.value, 8))
            for p in places
        ]
    unreal = _unreal_roots(setting, statement, variable) if is_equation and "real" not in task.options else []
    if not values and not unreal:
        return Solution("There is no real solution.", r"\emptyset", check="by a numerical search")
    sentence = " or ".join(f"${name} {sign} {latex}$" for sign, latex in values) or "There is no real solution"
    if unreal:
        sentence += ". The solutions that are not real are " + " and ".join(
            f"${name} {sign} {latex}$" for sign, latex in unreal
        )
    is_algebraic = all(
        atom == variable or not free_variables(atom) for side in boundaries(statement) for atom in atoms(side)
    )
    check = SUBSTITUTED + ("" if is_algebraic else ", and by a numerical search for others")
    steps, rule = _working(setting, statement, variable) if is_equation else ((), "")
    return Solution(sentence + ".", ", ".join(latex for _, latex in values + unreal), "", check, steps, rule)


def _working(setting: Setting, equation: Node, variable: Node) -> tuple[tuple[str, ...], str]:
    translator = setting.translator()
    x, gap = translator.symbol(variable), translator.to_sympy(difference(*equation.children))
    if not gap.is_rational_function(x):
        return (), ""
    top, bottom = sympy.fraction(sympy.together(gap))
    top = sympy.expand(top)
    if not top.has(x):
        return (), ""
    top = -top if sympy.LC(top, x).is_negative else top
    steps = []
    if translator.from_sympy(top) != equation.children[0] or equation.children[1] != ZERO:
        action = "Clear the fractions and bring" if bottom != 1 else "Bring"
        steps.append(f"{action} every term to one side: {math(relation('=', translator.from_sympy(top), ZERO))}.")
    factors = sympy.factor_list(top, x)[1]
    if sum(power for _, power in factors) > 1:
        steps.append(f"Factor: {math(relation('=', translator.from_sympy(sympy.factor(top)), ZERO))}.")
    uses_formula = any(sympy.degree(factor, x) == 2 for factor, _ in factors)
    return tuple(steps + ["Use the quadratic formula."] * uses_formula), "quadratic formula" * uses_formula


def _unreal_roots(setting: Setting, equation: Node, variable: Node) -> list[tuple[str, str]]:
    translator = setting.translator()
    x, gap = translator.symbol(variable), translator.to_sympy(difference(*equation.children))
    # A real symbol lets SymPy turn |x|² into x², so the tree itself must be free of functions.
    if not gap.is_rational_function(x) or any(
        part.kind in ("function", "root") and variable in part.walk() for part in equation.walk()
    ):
        return []
    found = []
    for root, exact in real_line.polynomial_roots(sympy.numer(sympy.cancel(gap)), x):
        if not root.is_real:
            node = translator.from_sympy(root)
            own = Setting([node])
            if not exact:
                found.append((r"\approx", decimal(own.at({}, lambda evaluator: acb(evaluator.value(node))), 8)))  # noqa: B023
            elif _satisfies([equation], {variable: node}):
                found.append(("=", to_latex(node)))
    return found


def _periodic(setting: Setting, statement: Node, variable: Node, cycle: Node) -> Solution:
    whole, name = real_line.place(setting, cycle), to_latex(variable)
    pieces = real_line.solution_set(setting, statement, variable, real_line.place(setting, ZERO), whole)
    if any(piece.low != piece.high for piece in pieces):
        if pieces == [Piece(pieces[0].low, whole, True, True)] and pieces[0].low and pieces[0].low.value == 0:
            return Solution(
                f"It holds for every real ${name}$.", rf"{name} \in \mathbb{{R}}", check="by testing one period"
            )
        raise Unsolved(to_latex(statement))
    places = [piece.low for piece in pieces if piece.low and piece.low != whole]
    if not places:
        return Solution("There is no real solution.", r"\emptyset", check="by a numerical search over one period")
    # If the solutions repeat within the period, fewer families describe them.
    for parts in range(len(places), 0, -1):
        size, shift = len(places) // parts, whole.value / parts
        if len(places) % parts == 0 and all(
            abs(b.value - a.value - shift) < real_line.CLOSE for a, b in zip(places, places[size:], strict=False)
        ):
            break
    translator, counter = setting.translator(), Node("variable", "k" if name == "n" else "n")
    step = to_latex(translator.from_sympy(translator.to_sympy(cycle) / parts * translator.symbol(counter)))
    families = [step if p.value == 0 else f"{p.latex} + {step}" for p in places[:size]]
    sign = "=" if all(p.exact for p in places) else r"\approx"
    sentence = " or ".join(f"${name} {sign} {family}$" for family in families) + f", for any integer {math(counter)}."
    return Solution(sentence, ", ".join(families), check=SUBSTITUTED)


def _satisfies(equations: list[Node], solution: dict[Node, Node]) -> bool:
    """Whether the solution holds for some values of the letters left in it.

    Real odd roots and complex ones both count.
    """
    filled = Node("logic", "and", tuple(equation.substitute(solution) for equation in equations))
    setting = Setting([filled])
    for point in random_points(setting, 24) if setting.variables else [{}]:
        with suppress(Undefined, Uncertain, Unsupported):
            if setting.at(point, lambda evaluator: evaluator.holds(filled)):
                return True
    return False


def values_of(equations: list[Node]) -> list[dict[Node, Node]]:
    """Each real solution, with the unknowns that it fixes."""
    translator = Translator()
    names = list(dict.fromkeys(name for equation in equations for name in unknowns(equation)))
    gaps = [translator.to_sympy(difference(*equation.children)) for equation in equations]
    found = []
    for values in sympy.solve(gaps, list(map(translator.symbol, names)), dict=True):
        known = {name: values[x] for name in names if (x := translator.symbol(name)) in values}
        trees = {name: translator.from_sympy(value) for name, value in known.items()}
        if all(value.is_real is not False for value in known.values()) and _satisfies(equations, trees):
            found.append({name: tree for name, tree in trees.items() if known[name].is_number})
    return found


def _system(task: Task, equations: list[Node], wanted: list[Node]) -> Solution:
    translator = Translator()
    gaps = [translator.to_sympy(difference(*equation.children)) for equation in equations]
    symbols = list(map(translator.symbol, wanted))
    is_algebraic = all(gap.is_rational_function(*symbols) for gap in gaps)
    periodic = any(
        wave.has(*symbols)
        for gap in gaps
        for wave in gap.atoms(sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sec, sympy.csc)
    )
    if periodic or (len(gaps) > 1 and not is_algebraic):
        raise Unsolved(to_latex(build("list", *equations)))
    found = sympy.solve(gaps, symbols, dict=True)
    is_real = [all(value.is_real is not False for value in values.values()) for values in found]
    if "real" in task.options or (len(gaps) > 1 and any(is_real)):
        found = [values for values in found if all(value.is_real is not False for value in values.values())]
    solutions = [
        {
            name: translator.from_sympy(tidiest(values[x]))
            for name, x in zip(wanted, symbols, strict=True)
            if x in values
        }
        for values in found
    ]
    if not solutions:
        numerators = [sympy.numer(sympy.together(gap)) for gap in gaps]
        if (
            is_algebraic
            and set().union(*(gap.free_symbols for gap in gaps)) <= set(symbols)
            and sympy.groebner(numerators, *symbols).exprs == [1]
        ):
            return Solution(
                "There is no solution: the equations contradict each other.", r"\emptyset", check="by elimination"
            )
    if not solutions or not all(_satisfies(equations, solution) for solution in solutions):
        raise Unsolved(to_latex(build("list", *equations)))
    free = [name for name in wanted if any(name not in solution for solution in solutions)]
    parameters = [
        Node("variable", letter) for letter in "tsr" if all(Node("variable", letter) not in e.walk() for e in equations)
    ]
    if len(solutions) == 1 and 0 < len(free) <= len(parameters):
        renamed = dict(zip(free, parameters, strict=False))
        solutions, free = (
            [{name: solutions[0].get(name, name).substitute(renamed) for name in wanted}],
            list(renamed.values()),
        )
    lines = [", ".join(to_latex(relation("=", *pair)) for pair in solution.items()) for solution in solutions]
    sentence = " or ".join(f"${line}$" for line in lines)
    if free:
        sentence = f"There are infinitely many solutions: {sentence}, for any {', '.join(map(math, free))}"
    else:
        values = [value for solution in solutions for value in solution.values()]
        sentence += provided(
            dict.fromkeys(to_latex(c) for value in values for c in limits(Setting([value]), value) if c.text == "≠")
        )
    single = len(wanted) == 1
    result = (
        ", ".join(to_latex(solution[wanted[0]]) for solution in solutions)
        if single
        else _OR.join(f"({line})" if len(lines) > 1 else line for line in lines)
    )
    return Solution(sentence + ".", result, check=SUBSTITUTED)
