"""Formulas that met in the index by their values, put to the checker."""

from functools import lru_cache
from typing import Literal, NamedTuple

from mathcite.formulas.canonical import canonical
from mathcite.formulas.computing.algebra import equal_by_algebra
from mathcite.formulas.printing import to_latex
from mathcite.formulas.searching.fingerprints import fingerprint, parts
from mathcite.formulas.tree import ZERO, Node, relation
from mathcite.retrievers.ranking.likeness import Equality, document_trees
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.compare import compare_trees
from mathcite.tools.verdict import Relation

_SECONDS = 0.5


class Confirmed(NamedTuple):
    ours: Node  # the part of the query
    theirs: Node
    renaming: dict[Node, Node]  # the query's variables to the formula's
    conditions: tuple[str, ...] = ()


def _may_be_undefined(node: Node) -> bool:
    if node.kind in ("divide", "power"):
        return node.children[1].kind != "number" or "." in node.children[1].text
    return node.kind in ("root", "function") and node.text not in ("sin", "cos", "exp", "abs")


@lru_cache(maxsize=1024)
def confirm(equality: Equality, latex: str, is_thorough: bool) -> Confirmed | Literal[False] | None:
    """False if they differ, and None if that isn't known. Unless `is_thorough`, only algebra is tried."""
    tree = document_trees(latex).opt
    own = next((p for p in (parts(tree) if tree else ()) if fingerprint(p, p.variables) == equality.value), None)
    if own is None:
        return None
    renaming = {ours: theirs for ours, theirs in zip(equality.order, own.variables, strict=False) if ours}
    # A variable that cancels out of the query must not be mistaken for one of the formula's.
    spare = {name: Node("variable", f"ω{n}") for n, name in enumerate(equality.part.variables) if name in own.variables}
    ours, theirs = equality.part.tree.substitute(spare | renaming), own.tree
    found = Confirmed(equality.part.tree, theirs, renaming)
    if canonical(ours) == canonical(theirs):
        return found
    if theirs.kind != "relation" and equal_by_algebra(ours, theirs):
        is_total = not any(map(_may_be_undefined, (*ours.walk(), *theirs.walk())))
        if is_total or not is_thorough:
            return found if is_total else found._replace(conditions=(r"\text{both are defined}",))
    if not is_thorough:
        return None
    verdict = compare_trees(ours, theirs, Assumptions(), _SECONDS)
    conditions: list[Node] = []
    if verdict.relation not in (Relation.EQUIVALENT, Relation.UNKNOWN) and own.variables:
        conditions = [relation(">", name, ZERO) for name in own.variables]
        verdict = compare_trees(ours, theirs, Assumptions(facts=conditions), _SECONDS)
    if verdict.relation == Relation.EQUIVALENT:
        return found._replace(conditions=(*map(to_latex, conditions), *verdict.conditions))
    return None if verdict.relation == Relation.UNKNOWN else False
