"""Match one canonical operator tree against another, up to the names of variables and the order of what commutes."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from mathcite.formulas.canonical import is_commutative
from mathcite.formulas.tree import DOTS, Node
from mathcite.formulas.variables import bound_by, bound_variables, is_number

Substitution = dict[Node, Node]
# Applied to something, these letters name one function each: E[X] is not g(X).
_FIXED_HEADS = frozenset("EPΓζφϕπOo")
_MAX_STEPS = 5000


def _is_name(node: Node) -> bool:
    """A letter, or a numbered one such as x₁. A word such as `Fix` is not one to rename."""
    if node.kind == "index":
        return node.children[0].kind == "variable" and node.children[1].kind == "number"
    return node.kind == "variable" and len(node.text) == 1


def _plain(node: Node) -> str:
    return unicodedata.normalize("NFKC", node.text).replace("ϕ", "φ").replace("Pr", "P")


@lru_cache(maxsize=8192)
def names_in(node: Node) -> frozenset[Node]:
    """The free letters."""
    if _is_name(node):
        return frozenset([node])
    return frozenset().union(*map(names_in, node.children)) - {bound_by(node)}


def matches(pattern: Node, target: Node, instances: bool = False) -> Iterator[Substitution]:
    """Each one-to-one renaming of the pattern's letters that gives the target. With `instances`, a free letter that
    stands for a number may become any expression."""
    return _Matcher(pattern, target, instances).match(pattern, target, {})


class _Matcher:
    def __init__(self, pattern: Node, target: Node, instances: bool) -> None:
        self._instances, self._steps = instances, _MAX_STEPS
        self._pattern, self._target = pattern, target

    # Most matches fail before they reach a letter, and need none of these.
    @cached_property
    def _bound(self) -> tuple[set[Node | None], set[Node | None]]:
        return bound_variables(self._pattern), bound_variables(self._target)

    @cached_property
    def _heads(self) -> set[Node]:
        """A letter that the pattern applies, or differentiates or integrates by, can only be renamed."""
        places = {"apply": 0, "index": 0, "prime": 0, "derivative": 1, "integral": 1}
        return {node.children[places[node.kind]] for node in self._pattern.walk() if node.kind in places}

    @cached_property
    def _varying(self) -> set[Node]:
        return {node.children[1] for node in self._target.walk() if node.kind in ("derivative", "integral", "limit")}

    def match(self, pattern: Node, target: Node, known: Substitution) -> Iterator[Substitution]:
        self._steps -= 1
        if self._steps < 0:
            return
        if _is_name(pattern):
            if pattern in known:
                yield from [known] if known[pattern] == target else []
            elif self._may_stand_for(pattern, target, known):
                yield {**known, pattern: target}
        elif (pattern.kind, len(pattern.children)) != (target.kind, len(target.children)) or not _same_label(
            pattern, target
        ):
            return
        elif pattern.kind == "apply" and {_plain(pattern.children[0]), _plain(target.children[0])} & _FIXED_HEADS:
            if _plain(pattern.children[0]) == _plain(target.children[0]):
                yield from self._in_order(pattern.children[1:], target.children[1:], known)
        elif is_commutative(pattern) or _are_unordered_products(pattern, target):
            yield from self._in_any_order(pattern.children, target.children, known)
        else:
            yield from self._in_order(pattern.children, target.children, known)

    def _may_stand_for(self, name: Node, target: Node, known: Substitution) -> bool:
        if not self._instances or name in self._bound[0] or name in self._heads:
            return (
                _is_name(target)
                and target not in known.values()
                and (name in self._bound[0]) == (target in self._bound[1])
            )
        captured = any(part in self._bound[1] or part in self._varying for part in target.walk())
        return (
            not captured and is_number(target, False) == is_number(name, False) and target.kind not in ("blank", "dots")
        )

    def _in_order(
        self, patterns: Sequence[Node], targets: Sequence[Node], known: Substitution
    ) -> Iterator[Substitution]:
        if not patterns:
            yield known
        elif len(patterns) < 200:
            for extended in self.match(patterns[0], targets[0], known):
                yield from self._in_order(patterns[1:], targets[1:], extended)

    def _in_any_order(
        self, patterns: Sequence[Node], targets: Sequence[Node], known: Substitution
    ) -> Iterator[Substitution]:
        if not patterns:
            yield known
        for place, target in enumerate(targets if len(patterns) < 200 else ()):
            for extended in self.match(patterns[0], target, known):
                yield from self._in_any_order(patterns[1:], (*targets[:place], *targets[place + 1 :]), extended)


def _same_label(pattern: Node, target: Node) -> bool:
    return pattern.text == target.text or {pattern.text, target.text} in ({"ln", "log"}, {"d", "∂"})


def _are_unordered_products(*nodes: Node) -> bool:
    """Order doesn't matter if, in each, at most one factor might be a matrix."""
    if nodes[0].kind != "multiply" or DOTS in nodes[0].children:
        return False
    return all(sum(not is_number(factor, False) for factor in node.children) <= 1 for node in nodes)
