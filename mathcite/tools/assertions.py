"""What a passage asserts, as against what it supposes, asks or warns of."""

import itertools
import re
from collections.abc import Iterator
from functools import lru_cache

from mathcite.errors import FormulaError
from mathcite.formulas.finding.delimited import Span
from mathcite.formulas.formula import parse
from mathcite.formulas.notation import interpreted
from mathcite.formulas.tree import Node, relation

_SUPPOSED = re.compile(
    r"\b(?:suppos\w+|assum\w+|if|whether|unless|let|solve|equation)\b(?:(?!\bthen\b)[^,.;:]){0,40}:?\s*$", re.I
)
_DENIED_BEFORE = re.compile(
    r"(?:\b(?:not|never|false|wrong\w*|mistake\w*|fallacy|incorrect\w*|erroneous\w*|tempting|fails?)|n[’']t)\b"
    r"(?:(?!\b(?:but|then|so)\b)[^.;]){0,80}$",
    re.I,
)
_DENIED_AFTER = re.compile(
    r"[\s,]*(?:(?:which|but this|but that) )?(?:(?:is|are|would be) (?:\w+ "
    r")?(?:false|wrong|incorrect|not|absurd|impossible"
    r"|an? (?:common )?(?:mistake|error|contradiction))|fails|does ?n[o’']t hold|need not|a contradiction)"
)


@lru_cache(maxsize=4096)
def meaning(latex: str) -> Node | None:
    """The operator tree of a formula in a passage."""
    try:
        tree = parse(latex, tex=True).opt
    except FormulaError:
        return None
    return tree and interpreted(tree)


def is_asserted(passage: str, formula: Span) -> bool:
    before = passage[max(0, formula.outer_start - 140) : formula.outer_start]
    after = passage[formula.outer_end : formula.outer_end + 60]
    return not (_SUPPOSED.search(before) or _DENIED_BEFORE.search(before) or _DENIED_AFTER.match(after))


def assertions(tree: Node) -> Iterator[Node]:
    """The two-sided statements that a formula makes. `a = b ≤ c` makes three."""
    if tree.kind == "relation":
        yield tree
    elif tree.kind == "chain":
        links = tree.children[:12]
        for start, end in itertools.combinations(range(len(links) + 1), 2):
            signs = {link.text for link in links[start:end]} - {"=", "≔"}
            if len(signs) <= 1 and (end == start + 1 or "≠" not in signs):
                sign = next(iter(signs), "=")
            elif signs in ({"<", "≤"}, {">", "≥"}):
                sign = min(signs)
            else:
                continue
            yield relation(sign, links[start].children[0], links[end - 1].children[1])
    elif tree.kind == "list" or (tree.kind, tree.text) == ("logic", "and"):
        yield from itertools.chain.from_iterable(map(assertions, tree.children))
    elif (tree.kind, tree.text) == ("logic", "if") or (tree.kind, tree.text) == ("quantifier", "∀"):
        yield from assertions(tree.children[tree.kind == "quantifier"])
    elif tree.kind == "modulo" and tree.children[0].kind == "relation":
        yield relation("≡", *(Node("operation", "mod", (side, tree.children[1])) for side in tree.children[0].children))
