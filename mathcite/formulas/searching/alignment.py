"""The largest subtree that two formulas have in common, with their variables paired one to one (as in Tangent-S)."""

from collections import Counter, defaultdict
from typing import NamedTuple

from mathcite.formulas.canonical import is_commutative
from mathcite.formulas.searching.spelling import is_variable, token_of
from mathcite.formulas.searching.tuples import branches
from mathcite.formulas.tree import Node

_MAX_NODES = 300
_VARIABLE, _NUMBER, _WILDCARD = "<variable>", "<number>", "<wildcard>"
# What a pair of nodes counts for, where the same symbol counts for 1.
_RENAMED, _OTHER_NUMBER = 0.9, 0.5


class Tree:
    """Nodes in a list, each before those that hang from it. A formula past the limit is compared by its beginning."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.sorts: list[str] = []  # nodes of one sort can be paired
        self.edges: list[dict[str | int, int]] = []
        self.unordered: set[int] = set()
        self.by_sort: dict[str, list[int]] = defaultdict(list)

    def add(self, node: Node, sort: str) -> int:
        self.by_sort[sort].append(len(self.nodes))
        self.nodes.append(node)
        self.sorts.append(sort)
        self.edges.append({})
        return len(self.nodes) - 1


def of_operators(root: Node) -> Tree:
    tree = Tree()

    def visit(node: Node) -> int:
        sort = {"variable": _VARIABLE, "number": _NUMBER, "wildcard": _WILDCARD}.get(node.kind)
        number = tree.add(node, sort or (node.text or node.kind).replace("log", "ln"))
        if node.kind == "multiply" or is_commutative(node):
            tree.unordered.add(number)
        for place, child in enumerate(node.children):
            if len(tree.nodes) < _MAX_NODES and child.kind != "blank":
                tree.edges[number][place] = visit(child)
        return number

    visit(root)
    return tree


def of_layout(root: Node) -> Tree:
    """Each symbol leads to the next on its line, and to the first of each line that hangs from it."""
    tree = Tree()

    def visit(line: Node, parent: int | None, edge: str) -> None:
        for item in line.children:
            if item.kind != "gap" and len(tree.nodes) < _MAX_NODES:
                symbol, lines = branches(item)
                token = token_of(symbol) or symbol.kind
                sort = {"number": _NUMBER, "wildcard": _WILDCARD}.get(symbol.kind)
                number = tree.add(symbol, _VARIABLE if is_variable(token) else sort or token)
                if parent is not None:
                    tree.edges[parent][edge] = number
                for place, (own_edge, branch) in enumerate(lines):
                    visit(branch, number, own_edge if own_edge != "e" else f"e{place}")
                parent, edge = number, "n"

    visit(root, None, "")
    return tree


class Alignment(NamedTuple):
    recall: float  # the share of the query's nodes that are in the subtree, less a little for each renaming
    precision: float  # the same of the formula's
    root: Node | None = None  # the formula's node at the top of the subtree
    filled: dict[Node, Node] | None = None  # what each variable and wildcard stands for, if all the query is matched
    span: tuple[int, int] = (0, 0)  # the subtree lies within this slice of the formula's nodes


def align(query: Tree, formula: Tree) -> Alignment:
    return _Aligner(query, formula).largest()


class _Aligner:
    def __init__(self, query: Tree, formula: Tree) -> None:
        self._query, self._formula = query, formula
        # For each node of the query: the size of the subtree in common under it and each node of its sort.
        self._common: list[dict[int, float]] = [{} for _ in query.nodes]
        for ours in reversed(range(len(query.nodes))):
            self._fill(ours)

    def _fill(self, ours: int) -> None:
        query, formula, common = self._query, self._formula, self._common
        sort, text, row = query.sorts[ours], query.nodes[ours].text, common[ours]
        other = _RENAMED if sort == _VARIABLE else _OTHER_NUMBER if sort == _NUMBER else 1.0
        edges = [(edge, common[child]) for edge, child in query.edges[ours].items()]
        for theirs in range(len(formula.nodes)) if sort == _WILDCARD else formula.by_sort.get(sort, ()):
            size = 1.0 if formula.nodes[theirs].text == text else other
            if ours in query.unordered:
                size += sum(common[a][b] for a, b in self._children(ours, theirs))
            else:
                below = formula.edges[theirs]
                for edge, sizes in edges:
                    size += sizes.get(below.get(edge, -1), 0.0)
            row[theirs] = size

    def _children(self, ours: int, theirs: int) -> list[tuple[int, int]]:
        left, right, common = self._query.edges[ours], self._formula.edges[theirs], self._common
        if ours not in self._query.unordered:
            return [(child, right[edge]) for edge, child in left.items() if right.get(edge) in common[child]]
        # The best pairs first, and wildcards last, since they take anything.
        options = sorted(
            (self._query.sorts[a] == _WILDCARD, -common[a][b], a, b)
            for a in left.values()
            for b in right.values()
            if b in common[a]
        )
        paired: dict[int, int] = {}
        for _, _, a, b in options:
            if a not in paired and b not in paired.values():
                paired[a] = b
        return list(paired.items())

    def largest(self) -> Alignment:
        query, formula = self._query, self._formula
        _, ours, theirs = max(
            ((size, -a, -b) for a, row in enumerate(self._common) for b, size in row.items()), default=(0, 1, 1)
        )
        if ours > 0:
            return Alignment(0.0, 0.0)
        pairs = [(-ours, -theirs)]
        for pair in pairs:
            pairs += self._children(*pair)
        stands_for = self._wildcards(pairs)
        size, consistent = 0.0, 0
        names: Counter[tuple[Node, Node]] = Counter()
        for a, b in pairs:
            node, own = query.nodes[a], formula.nodes[b]
            if query.sorts[a] in (_VARIABLE, _WILDCARD):
                names[node, stands_for.get(a, own)] += 1
            else:
                is_same = query.sorts[a] != _NUMBER or node.text == own.text
                size, consistent = size + (1 if is_same else _OTHER_NUMBER), consistent + is_same
        chosen: dict[Node, Node] = {}
        taken: set[Node] = set()
        for (node, own), count in sorted(names.items(), key=lambda item: (-item[1], item[0][0] != item[0][1])):
            is_wildcard = node.kind == "wildcard"
            if node not in chosen and (is_wildcard or own not in taken):
                chosen[node] = own
                taken |= set() if is_wildcard else {own}
                size, consistent = size + count * (1 if is_wildcard or node == own else _RENAMED), consistent + count
        absorbed = sum(node.size - 1 for node in stands_for.values())
        return Alignment(
            size / len(query.nodes),
            min(1.0, size / max(1, len(formula.nodes) - absorbed)),
            formula.nodes[-theirs],
            chosen if consistent == len(query.nodes) < _MAX_NODES else None,
            (-theirs, max(b for _, b in pairs) + 1),
        )

    def _wildcards(self, pairs: list[tuple[int, int]]) -> dict[int, Node]:
        """What each wildcard takes. In a sum or a product, the last also takes the operands that are left over."""
        query, formula, paired = self._query, self._formula, dict(pairs)
        taken = {a: formula.nodes[b] for a, b in pairs if query.sorts[a] == _WILDCARD}
        for a, b in pairs if taken else ():
            takers = [child for child in query.edges[a].values() if child in taken]
            if takers and query.nodes[a].kind in ("add", "multiply"):
                used = {paired.get(child) for child in query.edges[a].values() if child != takers[-1]}
                rest = [formula.nodes[child] for child in formula.edges[b].values() if child not in used]
                if len(rest) > 1 and Counter(taken.values())[taken[takers[-1]]] == 1:
                    taken[takers[-1]] = formula.nodes[b]._replace(children=tuple(rest))
        return taken
