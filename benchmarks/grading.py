"""Whether a result is a textbook's answer, in any of the ways that answers are printed."""

import itertools
import random
import re

import mpmath
import sympy

from mathcite import FormulaError, compare, find_formulas, parse
from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import Node, build

NOTHING = re.compile(r"no (real )?(solution|domain)|emptyset|varnothing|oslash|inconsistent|^none", re.I)
EVERYTHING = re.compile(r"all real|^\$?\\mathbb\{R\}", re.I)
CONSTANT = re.compile(r"\s*\+\s*[CKck]\s*$")


def tree_of(latex):
    try:
        return parse(latex.strip(" .")).opt
    except FormulaError:
        return None


def readings(latex):
    """The formula; the values that it names; the end of a chain of equalities."""
    tree = tree_of(latex)
    if tree is None:
        return []
    parts = (
        tree.children
        if tree.kind == "list" or tree.text in ("or", "[]") or (tree.kind == "tuple" and tree.children[0].text == "=")
        else (tree,)
    )
    values = [part.children[-1].children[1] if part.kind == "chain" else part for part in parts]
    values = [value.children[1] if value.text in ("=", "≈") else value for value in values]
    firsts = [part.children[0].children[1] if part.kind == "chain" else part for part in parts]
    found = [
        tree,
        build("list", *firsts) if len(firsts) > 1 else firsts[0],
        values[0] if len(values) == 1 else build("list", *values),
    ]
    if len(values) > 1 and all(part.kind == "relation" for part in parts):
        found += [build("tuple", *values), build("list", *parts)]
    if tree.text == "or" and all(part.kind in ("list", "tuple") for part in parts):
        found.append(build("list", *(build("tuple", *(one.children[-1] for one in part.children)) for part in parts)))
    if tree.text == "=" and tree.children[1].kind == "variable":
        found.append(tree.children[0])
    return list(dict.fromkeys(map(to_latex, found)))


def printed_forms(answer):
    spans = [span.source for span in find_formulas(answer, bare=False)]
    joined = re.sub(
        r"\s+(and|or)\s+", lambda word: "," if word[1] == "and" else r"\text{ or }", answer.replace("$", " ")
    )
    return list(dict.fromkeys([joined, joined.rpartition(":")[2], *spans[-1:], *spans[:1], ", ".join(spans)]))


def same(a, b, assume=()):
    try:
        return compare(a, b, assume).relation == "equivalent"
    except FormulaError:
        return False


def same_rounded(result, printed):
    """The result, rounded as the printed decimal is."""
    if "," in printed and result.count(",") == printed.count(",") and "(" not in printed:
        return all(
            same(*pair) or same_rounded(*pair) for pair in zip(result.split(","), printed.split(","), strict=True)
        )
    digits = re.fullmatch(r"\s*(-?\d*\.(\d+))\s*", printed)
    return bool(digits) and same(f"|({result}) - ({digits[1]})| \\le 0.6 \\cdot 10^{{-{len(digits[2])}}}", "0 = 0")


def same_family(result, printed):
    """General solutions that are linear in their constants, and span the same functions."""
    try:
        trees = [tree_of(text).children[1] for text in (result, printed)]
        values = [parse(to_latex(tree)).to_sympy() for tree in trees]
    except FormulaError, AttributeError, IndexError:
        return False
    if not all(isinstance(value, sympy.Expr | sympy.MatrixBase) for value in values):
        return False
    values = [value if value.is_Matrix else sympy.Matrix([value]) for value in values]
    chance, columns = random.Random(1), []
    points = [chance.uniform(0.3, 1.6) for _ in range(9)]
    for value in values:
        constants = sorted((s for s in value.free_symbols if s.name[0] in "cC"), key=str)
        others = value.free_symbols - set(constants)
        if (
            not constants
            or len(others) != 1
            or any(value.diff(a, b).expand() != 0 * value for a in constants for b in constants)
        ):
            return False
        parts = [value.subs(dict.fromkeys(constants, 0)), *(value.diff(constant) for constant in constants)]
        columns.append([[complex(entry.subs(*others, x)) for x in points for entry in part] for part in parts])
    (own, *span), (other, *other_span) = columns
    if len(own) != len(other):
        return False

    def rank(rows):
        rows = [[entry / (max(map(abs, row)) or 1) for entry in row] for row in rows if max(map(abs, row)) > 1e-9]
        return sum(value > 1e-9 for value in mpmath.svd_c(mpmath.matrix(rows).T, compute_uv=False))

    return (
        rank(span) == rank(other_span) == rank([*span, *other_span, [a - b for a, b in zip(own, other, strict=True)]])
    )


def same_slope(result, printed):
    """Antiderivatives, up to a constant."""
    first, second = tree_of(CONSTANT.sub("", result)), tree_of(CONSTANT.sub("", printed))
    names = sorted({part for part in first.walk() if part.kind == "variable"}) if first and second else []
    slopes = (
        [to_latex(Node("derivative", "d", (build("add", t), name, Node("number", "1")))) for t in (first, second)]
        for name in names
    )
    return any(same(*pair) or same(*pair, [f"{name.text} > 3"]) for name, pair in zip(names, slopes, strict=True))


def is_right(result, answer):
    if result == r"\emptyset":
        return bool(NOTHING.search(answer))
    if EVERYTHING.search(answer):
        return r"\mathbb{R}" in result or same(result, r"\mathbb{R}")
    if word := re.fullmatch(r"\\text\{([^{}]*)\}", result):
        return word[1] in answer.lower()
    if "at }" in result:
        wanted = re.findall(r"(max|min)\W* at \W*?(?:\w\s*=)?\s*([^$,]+)", answer.replace("$", ""))
        found = re.findall(r"(max|min) at \} \w = ([^,]+)", result)
        return len(found) == len(wanted) > 0 and all(any(k == j and same(a, b) for j, b in wanted) for k, a in found)
    if "diverge" in answer.lower():
        return r"\infty" in result
    for printed in printed_forms(answer):
        if (CONSTANT.search(result) and same_slope(result, printed)) or (
            "C_" in result and same_family(result, printed)
        ):
            return True
        pairs = itertools.product(readings(result), readings(printed))
        if any(same(ours, theirs) or same_rounded(ours, theirs) for ours, theirs in pairs):
            return True
    return False
