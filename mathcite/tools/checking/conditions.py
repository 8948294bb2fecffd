"""Where two expressions with different domains agree, in a form that a student would write."""

from collections.abc import Iterator
from contextlib import suppress

from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.algebra import Algebra
from mathcite.formulas.computing.domains import domain
from mathcite.formulas.computing.values import Undefined, Unsupported
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import ZERO, Node, build, relation
from mathcite.tools.checking.setting import Setting, counters
from mathcite.tools.checking.smt import negation, search


def limits(setting: Setting, tree: Node) -> list[Node]:
    """The tree's domain, as simple statements about its variables."""
    found: dict[Node, Node] = {}
    for condition in domain(tree, setting.is_complex):
        for simple in _simplified(setting, condition):
            if any(part.kind == "variable" for part in simple.walk()):
                found.setdefault(canonical(simple), simple)
    return list(found.values())


def _simplified(setting: Setting, condition: Node) -> Iterator[Node]:
    if condition.text == "and" or (condition.text == "or" and len(condition.children) == 1):
        for part in condition.children:
            yield from _simplified(setting, part)
        return
    if condition.kind == "defined":
        node = condition.children[0]
        if node.kind == "power" and not setting.integers.intersection(node.children[1].walk()):
            yield relation("≠" if setting.is_complex else ">", node.children[0], ZERO)
        return
    if condition.kind == "relation" and condition.text == "≠" and condition.children[1] == ZERO:
        with suppress(Unsupported, Undefined):
            algebra = Algebra(condition.children)
            for factor, _ in algebra.quotient(condition.children[0]).numerator.factor()[1]:
                monic = factor / factor.leading_coefficient()
                first = monic.context().term(1, monic.monoms()[0])
                solved = first.total_degree() == 1
                yield relation(
                    "≠", algebra.tree(first if solved else factor), algebra.tree(first - monic) if solved else ZERO
                )
            return
    yield condition


def ranges(setting: Setting, *trees: Node) -> tuple[str, ...]:
    """The ranges that were taken from custom, where a reader might have meant wider ones."""
    exponents = {name for tree in trees for node in tree.walk() if node.kind == "power" for name in counters(node)}
    whole = sorted(
        (exponents & setting.integers & set(setting.variables if exponents else ())) - setting.assumptions.integers
    )
    groups = (("ℤ", whole), ("ℝ", sorted(setting.cartesian - setting.assumptions.reals)))
    return tuple(
        to_latex(relation("∈", build("list", *names), Node("constant", numbers))) for numbers, names in groups if names
    )


def conditions(setting: Setting, left: Node, right: Node) -> tuple[str, ...]:
    """What one needs, to be defined, that the other doesn't."""
    own, other = limits(setting, left), limits(setting, right)
    needed: list[Node] = []
    for mine, theirs in ((own, other), (other, own)):
        shared = {canonical(condition) for condition in theirs}
        for condition in mine:
            if (
                canonical(condition) not in shared
                and not search(setting, *theirs, negation(condition), seconds=0.1).impossible
            ):
                needed.append(condition)
    return tuple(sorted({to_latex(condition) for condition in needed}))
