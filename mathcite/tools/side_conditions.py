"""The conditions under which a passage states a formula, and whether a question meets them."""

import re
from collections.abc import Iterator

from mathcite.formulas.computing.domains import exact
from mathcite.formulas.finding.delimited import Span, delimited
from mathcite.formulas.finding.prose import sentences
from mathcite.formulas.matching import Substitution, names_in
from mathcite.formulas.printing import to_latex
from mathcite.formulas.symbols import ORDERS
from mathcite.formulas.tree import Node, relation
from mathcite.tools.assertions import meaning
from mathcite.tools.assumptions import Assumptions
from mathcite.tools.compare import check_claim
from mathcite.tools.verdict import Relation

_INTRODUCES = re.compile(
    r"\b(?:if|for|when|whenever|where|provided|suppose|assume|assuming|let|given|with|that|and)\b[^.;]{0,60}$", re.I
)
_SETS_UP = re.compile(r"\W*(?:\w+\W+)?(?:let|suppose|assume|for|given|fix)\b", re.I)
_OTHER_CASE = re.compile(
    r"\b(?:diverges?|otherwise|but|while|whereas|equality|fails?|[Pp]roof|Thus|Hence|Therefore)\b|;"
)
_KINDS = r"((?:(?:positive|non-?negative|negative|non-?zero|real|natural|whole|odd|even|integers?|numbers?)\s+)+)"
_NAMES = r"(\$[^$]{1,20}\$(?:(?:,|,? and)\s*\$[^$]{1,20}\$)*)"
_TYPED_BEFORE = re.compile(_KINDS + _NAMES)
_TYPED_AFTER = re.compile(_NAMES + r"\s+(?:be|is|are)\s+(?:an?\s+|any\s+)?" + _KINDS.replace(r"\s+", r"\b\s*"))
_SECONDS = 0.5


def scope_of(passage: str, formula: Span) -> str:
    """The formula's sentence, up to any other case that it goes on to, after the earlier ones that set things up."""
    parts = []
    for start, end in sentences(passage):
        if start <= formula.start < end:
            rest = passage[formula.outer_end : end]
            parts.append(f"{passage[start : formula.outer_start]} … {_OTHER_CASE.split(rest)[0]}")
        elif end <= formula.start and _SETS_UP.match(passage[start:end]):
            parts.append(passage[start:end])
    return " ".join(parts)


def _conditions(tree: Node) -> Iterator[Node]:
    if tree.kind in ("list", "chain") or tree.text == "and":
        for part in tree.children:
            yield from _conditions(part)
    elif tree.kind == "relation" and tree.text in ORDERS | {"≠", "∈", "∉"}:
        yield tree


def stated_conditions(passage: str, formula: Span) -> Assumptions:
    scope, stated = scope_of(passage, formula), Assumptions()
    trees = [meaning(span.source) for span in delimited(scope) if _INTRODUCES.search(scope[: span.outer_start])]
    own = meaning(formula.source)
    if own is not None and (own.kind == "list" or own.text in ("if", "∀")):
        trees += [part for part in own.children if part.size < own.size / 2]
    for condition in (condition for tree in trees if tree for condition in _conditions(tree)):
        stated.add(condition)
    typed = [*(found.groups()[::-1] for found in _TYPED_BEFORE.finditer(scope)), *_TYPED_AFTER.findall(scope)]
    for names, words in typed:
        letters = [
            part
            for span in delimited(names)
            if (tree := meaning(span.source))
            for part in tree.walk()
            if part.kind == "variable"
        ]
        stated.add_words(letters, words.replace("-", "").split())
    return stated


def unmet_or_open(
    passage: str, formula: Span, substitution: Substitution, asked: Assumptions
) -> tuple[str, ...] | None:
    """None if the question breaks one of the passage's conditions; otherwise those that it leaves open."""
    stated, still_open = stated_conditions(passage, formula), []
    for name in stated.integers & substitution.keys():
        value = substitution[name]
        if not names_in(value) and ((number := exact(value)) is None or number.q != 1):
            return None
    for fact in stated.facts:
        if not names_in(fact) or not names_in(fact) <= substitution.keys():
            continue
        condition = fact.substitute(substitution)
        if asked.facts or not names_in(condition):
            if check_claim(condition, asked, _SECONDS).relation == Relation.EQUIVALENT:
                continue
            opposite = relation(
                {"<": "≥", "≤": ">", ">": "≤", "≥": "<", "≠": "=", "=": "≠"}.get(condition.text, "="),
                *condition.children,
            )
            if not names_in(condition) or check_claim(opposite, asked, _SECONDS).relation == Relation.EQUIVALENT:
                return None
        still_open.append(to_latex(condition))
    return tuple(dict.fromkeys(still_open))
