"""The claims that one formula makes."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from mathcite.errors import FormulaError
from mathcite.formulas.formula import parse
from mathcite.formulas.notation import interpreted
from mathcite.formulas.tree import BLANK, Node, build, relation
from mathcite.formulas.variables import free_variables
from mathcite.tools.working.reading.cues import Cue
from mathcite.tools.working.reading.units import is_converted, without_units

NO_SOLUTION = Node("constant", "∅")
STATEMENTS = ("relation", "chain", "logic", "modulo")


@dataclass(frozen=True)
class Claim:
    tree: Node | None  # None if it can't be read
    source: str
    cues: Cue = Cue.NONE
    problem: str = ""  # why it can't be read


_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{(?:align|aligned|eqnarray|gather|gathered|split|equation)\*?\}")
_THEN = (
    r"\\(?:implies|Rightarrow|Longrightarrow|Leftrightarrow|iff|therefore|rightarrow)\b|[⇒⟹⇔∴]|<?=>|\s->\s(?=.*[=<>])"
)
_ROWS = re.compile(rf"({_THEN})|\\\\(?:\[\w+\])?|,?\s*\\q?quad\b|;(?<!\\;)")
_JOINED = re.compile(r",?\s*(?:\\q?quad\s*)?\\text\s*\{\s*(or|and)\s*\}\s*(?:\\q?quad\b)?")
_RELATION = re.compile(r"[{}()\[\]]|(?<![<>!])=|≈|\\approx\b")


def _tree(source: str) -> Node | None:
    """Raises `FormulaError`. None if it has words in it, or notation with no known meaning."""
    tree = parse(source).opt
    if tree is None or any(p.kind == "variable" and len(p.text) > 1 and p.text.isascii() for p in tree.walk()):
        return None
    return _between_limits(interpreted(tree), bool(re.search(r"\]\s*_", source)))


def _between_limits(node: Node, has_brackets: bool) -> Node:
    """`[F]_a^b` and `F|_a^b` as F(b) − F(a)."""
    node = node.map(lambda child: _between_limits(child, has_brackets))
    is_bracketed = has_brackets and node.kind == "power" and node.children[0].kind == "index"
    if not is_bracketed and node.kind != "evaluated":
        return node
    body, low, high = (*node.children[0].children, node.children[1]) if is_bracketed else node.children
    letters = free_variables(body)
    if len(letters) != 1 or any(end == BLANK or end.kind == "relation" for end in (low, high)):
        return node
    return build("add", body.substitute({letters[0]: high}), build("negate", body.substitute({letters[0]: low})))


def readable(source: str) -> Node | None:
    try:
        return _tree(source)
    except FormulaError:
        return None


def links_of(tree: Node) -> tuple[Node, ...]:
    return tree.children if tree.kind == "chain" else (tree,)


def is_statement(tree: Node) -> bool:
    return tree.kind in STATEMENTS or (tree.kind == "list" and all(map(is_statement, tree.children)))


def _sides(source: str) -> tuple[list[str], list[str]]:
    """What lies between the equals signs that are outside every bracket, and those signs."""
    sides, signs, depth, at = [], [], 0, 0
    for found in _RELATION.finditer(source):
        depth += (found[0] in "{([") - (found[0] in "})]")
        if depth == 0 and found[0] not in "})]":
            sides.append(source[at : found.start()])
            signs.append("=" if found[0] == "=" else "≈")
            at = found.end()
    return [*sides, source[at:]], signs


def _readable_part(source: str, first: bool = True, last: bool = True) -> Node | None:
    """The equation among the sides that can be read: of `total cost = 3 + 4 = 7`, the last two."""
    texts, signs = _sides(source)
    sides = [readable(text) if text.strip() else BLANK for text in texts]
    sides[0], sides[-1] = sides[0] if first else None, sides[-1] if last else None
    kept = [(place, side) for place, side in enumerate(sides) if side is not None and not is_statement(side)]
    links = [relation(max(signs[i:j]), left, right) for (i, left), (j, right) in itertools.pairwise(kept)]
    return build("chain", *links) if len(links) > 1 else links[0] if links else None


def claims_in(source: str, cues: Cue, first: bool = True, last: bool = True) -> Iterator[Claim]:
    source = _JOINED.sub(r" \\text{ \1 } ", source)
    is_table = re.search(r"\\begin\{(?:\w?matrix|array|cases)", source)
    rows = [source] if is_table else _ROWS.split(_ENVIRONMENT.sub(" ", source).replace("&", " "))
    pieces = [(row, follows) for row, follows in zip(rows[::2], [None, *rows[1::2]], strict=True) if row.strip()]
    for place, (row, follows) in enumerate(pieces):
        own = cues | (Cue.RESULT if r"\boxed" in row else Cue.NONE) | (Cue.PERCENT if "%" in row else Cue.NONE)
        own = own & ~Cue.SUPPOSED | Cue.DERIVED if follows else own
        own |= Cue.CONVERTED if is_converted(row) else Cue.NONE
        text = re.sub(r"(?<!\.\.)[.,;:]\s*$|\s*=\s*\??\s*$", "", without_units(row).strip())
        text = re.sub(r" (?:or|\\text\{ or \})(?=[^=<>]*$)", ",", text) if "=" in text else text  # x = 1 or 5
        opens, closes = first or place > 0, last or place < len(pieces) - 1
        try:
            tree, problem = _tree(text) if opens and closes else None, ""
        except FormulaError as error:
            tree, problem = None, error.problem
        if tree is None and not (Cue.BARE in cues and problem):
            tree = _readable_part(text, opens, closes)
        yield Claim(tree, row.strip(), own, problem)
