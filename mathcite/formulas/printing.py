"""An operator tree as LaTeX, with the brackets that its structure needs."""

import re
from collections.abc import Callable, Iterable

from mathcite.formulas.reading.tokens import join
from mathcite.formulas.symbols import GREEK
from mathcite.formulas.tree import BLANK, ONE, TWO, Node

_COMMANDS = {letter: "\\" + name for name, letter in GREEK.items()} | {
    "∞": r"\infty", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "±": r"\pm", "∓": r"\mp", "∑": r"\sum", "∏": r"\prod",
    "∫": r"\int", "∂": r"\partial", "→": r"\to", "∈": r"\in", "…": r"\ldots", "−": "-", "#": r"\#", "⊤": r"\top",
    "∼": r"\sim", "≈": r"\approx", "≡": r"\equiv", "∪": r"\cup", "∩": r"\cap", "mod": r"\bmod", "⇒": r"\implies",
    "⇔": r"\iff", "∣": r"\mid", "and": r"\text{ and }", "or": r"\text{ or }", "if": r"\text{ if }", "not": r"\neg",
    **{letter: rf"\mathbb{{{name}}}" for letter, name in zip("ℕℤℚℝℂ", "NZQRC", strict=True)},
}  # fmt: skip
_FENCES = {
    "abs": ("|", "|"), "norm": (r"\|", r"\|"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil"),
    "inner": (r"\langle", r"\rangle"), "angled": (r"\langle", r"\rangle"), "bracket": ("[", "]"),
}  # fmt: skip
_POSTFIXES = {"factorial": "!", "doublefactorial": "!!", "degrees": r"^{\circ}", "truncated": r"\ldots"}
_BUILT_IN = frozenset("sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan exp ln log det dim gcd max min sup "
                      "inf lim limsup liminf ker".split())  # fmt: skip
# How tightly each kind binds; anything else is an atom.
_STATEMENT, _RELATION, _OPERATION, _SUM, _PRODUCT, _POWER, _ATOM = range(7)
_BINDING = {
    "logic": _STATEMENT, "quantifier": _STATEMENT, "list": _STATEMENT, "modulo": _RELATION, "relation": _RELATION,
    "chain": _RELATION, "operation": _OPERATION, "add": _SUM, "negate": _SUM, "plusminus": _SUM, "iterated": _SUM,
    "limit": _SUM, "integral": _SUM, "derivative": _SUM, "multiply": _PRODUCT, "prefix": _PRODUCT, "divide": _POWER,
    "power": _POWER, "mark": _POWER, "root": _POWER,
}  # fmt: skip


def to_latex(node: Node) -> str:
    if not node.children:
        return (
            "" if node == BLANK else rf"\text{{?{node.text}}}" if node.kind == "wildcard" else symbol_latex(node.text)
        )
    return _PRINTERS[node.kind](node, *node.children)


def symbol_latex(text: str) -> str:
    if text[:1] == "Δ" and text[1:]:
        return r"\Delta " + symbol_latex(text[1:])
    if text in _COMMANDS:
        return _COMMANDS[text]
    return "\\" + text if text in _BUILT_IN else rf"\operatorname{{{text}}}" if text[1:].isalpha() else text


def _fence(opening: str, latex: str, closing: str) -> str:
    tall = re.search(r"\\(frac|sum|int|prod|begin|binom)", latex)
    return join([r"\left" * bool(tall), opening, latex, r"\right" * bool(tall), closing])


def _at_least(binding: int, node: Node) -> str:
    own = _POWER if node.kind == "function" and node.text in _POSTFIXES else _BINDING.get(node.kind, _ATOM)
    return to_latex(node) if own >= binding else _fence("(", to_latex(node), ")")


def _commas(nodes: Iterable[Node]) -> str:
    return ", ".join(to_latex(node) or r"\cdot" for node in nodes)


def _scripts(below: Node, above: Node) -> str:
    return "".join(f"{mark}{{{to_latex(part)}}}" for mark, part in (("_", below), ("^", above)) if part != BLANK)


def _sum(_: Node, *terms: Node) -> str:
    if len(terms) == 1:
        return to_latex(terms[0])
    shown = [_at_least(_PRODUCT if term.kind == "add" else _SUM, term) for term in terms]
    signs = ["" if term.kind in ("negate", "plusminus") else "+ " for term in terms]
    return " ".join(
        [shown[0], *(sign + re.sub("^-", "- ", latex) for sign, latex in zip(signs[1:], shown[1:], strict=True))]
    )


def _product(_: Node, *factors: Node) -> str:
    latex = ""
    for place, factor in enumerate(factors):
        trails = place == len(factors) - 1 and factor.kind in ("iterated", "integral", "limit")
        shown = _at_least(_SUM if trails else _POWER, factor)
        # Side by side these would read as one number, a mixed number or a call.
        dotted = shown[:1].isdigit() or (shown.startswith(r"\frac") and latex[-1:].isdigit())
        dotted |= shown.startswith(("(", r"\left(")) and latex[-1:] in tuple("fghFGHP")
        latex += (r" \cdot " if dotted else " ") * bool(latex) + shown
    return latex


def _function(node: Node, *arguments: Node) -> str:
    if node.text == "abs" and (inner := to_latex(arguments[0])).count("|"):  # bare bars inside bars are ambiguous
        return rf"\left|({inner})\right|" if arguments[0].text == "abs" else rf"\left|{inner}\right|"
    if node.text in _FENCES:
        return _fence(_FENCES[node.text][0], " " + _commas(arguments), _FENCES[node.text][1]).replace("| ", "|", 1)
    if node.text in _POSTFIXES:
        return _at_least(_ATOM, arguments[0]) + _POSTFIXES[node.text]
    if node.text.startswith("bessel"):
        return f"{node.text[-1]}_{{{to_latex(arguments[0])}}}" + _fence("(", to_latex(arguments[1]), ")")
    if node.text == "binomial":
        return rf"\binom{{{to_latex(arguments[0])}}}{{{to_latex(arguments[1])}}}"
    if node.text == "log" and len(arguments) == 2:
        return rf"\log_{{{to_latex(arguments[1])}}}" + _fence("(", to_latex(arguments[0]), ")")
    return symbol_latex(node.text) + _fence("(", _commas(arguments), ")")


def _power(_: Node, base: Node, exponent: Node) -> str:
    return f"{_at_least(_ATOM, base)}^{{{to_latex(exponent)}}}"


def _prime(_: Node, base: Node, order: Node) -> str:
    marks = "'" * int(order.text) if order.text in ("1", "2", "3") else f"^{{({to_latex(order)})}}"
    return _at_least(_ATOM, base) + marks


def _derivative(node: Node, body: Node, variable: Node, order: Node) -> str:
    d, power = symbol_latex(node.text), _scripts(BLANK, BLANK if order == ONE else order)
    below = f"{d} {to_latex(variable)}{power}"
    if not body.children:
        return rf"\frac{{{d}{power} {to_latex(body)}}}{{{below}}}"
    return rf"\frac{{{d}{power}}}{{{below}}}" + _fence("(", to_latex(body), ")")


def _infix(binding: int) -> Callable[..., str]:
    def show(node: Node, *operands: Node) -> str:
        if node.text == "not":
            return f"{symbol_latex(node.text)} {_at_least(_POWER, operands[0])}"
        if len(operands) == 1:
            return to_latex(operands[0])
        return f" {symbol_latex(node.text)} ".join(_at_least(binding, operand) for operand in operands).strip()

    return show


def _table(name: str) -> Callable[..., str]:
    def show(_: Node, *lines: Node) -> str:
        body = r" \\ ".join(
            " & ".join(to_latex(cell) or r"\text{otherwise}" for cell in line.children) for line in lines
        )
        return rf"\begin{{{name}}} {body} \end{{{name}}}"

    return show


def _side(node: Node) -> str:
    return to_latex(node) if node.kind == "list" else _at_least(_OPERATION, node)


_PRINTERS: dict[str, Callable[..., str]] = {
    "add": _sum,
    "multiply": _product,
    "function": _function,
    "power": _power,
    "prime": _prime,
    "derivative": _derivative,
    "operation": _infix(_SUM),
    "logic": _infix(_RELATION),
    "matrix": _table("pmatrix"),
    "cases": _table("cases"),
    "case": lambda _, value, condition: rf"{to_latex(value)} \text{{ if }} {to_latex(condition)}",
    "relation": lambda node, left, right: f"{_side(left)} {symbol_latex(node.text)} {_side(right)}".strip(),
    "chain": lambda _, first, *rest: " ".join(
        [to_latex(first), *(f"{symbol_latex(link.text)} {_side(link.children[1])}" for link in rest)]
    ),
    "negate": lambda _, term: "-" + _at_least(_PRODUCT, term),
    "plusminus": lambda node, term: f"{symbol_latex(node.text)} {_at_least(_PRODUCT, term)}",
    "divide": lambda _, above, below: rf"\frac{{{to_latex(above)}}}{{{to_latex(below)}}}",
    "root": lambda _, radicand, index: (
        rf"\sqrt{'' if index == TWO else f'[{to_latex(index)}]'}{{{to_latex(radicand)}}}"
    ),
    "index": lambda _, base, index: f"{_at_least(_ATOM, base)}_{{{to_latex(index)}}}",
    "mark": lambda node, base: f"{_at_least(_ATOM, base)}^{{{symbol_latex(node.text)}}}",
    "accent": lambda node, base: rf"\{node.text if node.text.isalpha() else 'check'}{{{to_latex(base)}}}",
    "apply": lambda _, head, *arguments: _at_least(_POWER, head) + _fence("(", _commas(arguments), ")"),
    "adjoin": lambda _, head, *arguments: f"{_at_least(_POWER, head)}[{_commas(arguments)}]",
    "prefix": lambda node, body, below, above: (
        f"{symbol_latex(node.text)}{_scripts(below, above)} {_at_least(_POWER, body)}"
    ),
    "iterated": lambda node, body, below, above: (
        f"{symbol_latex(node.text)}{_scripts(below, above)} "
        f"{_at_least(_SUM if body.kind == 'iterated' else _PRODUCT, body)}"
    ),
    "integral": lambda node, body, variable, lower, upper: (
        f"{symbol_latex(node.text)}{_scripts(lower, upper)} "
        f"{_at_least(_SUM if body.kind == 'integral' else _PRODUCT, body)}"
        + (rf" \, d{to_latex(variable)}" if variable != BLANK else "")
    ),
    "limit": lambda node, body, variable, target: (
        symbol_latex(node.text)
        + _scripts(variable if target == BLANK else Node("relation", "→", (variable, target)), BLANK)
        + f" {_at_least(_PRODUCT, body)}"
    ),
    "evaluated": lambda _, body, below, above: rf"\left. {to_latex(body)} \right|{_scripts(below, above)}",
    "list": lambda _, *items: _commas(items),
    "tuple": lambda _, *items: _fence("(", _commas(items), ")"),
    "set": lambda _, *items: _fence(r"\{", _commas(items), r"\}"),
    "setbuilder": lambda _, element, condition: _fence(r"\{", f"{to_latex(element)} : {to_latex(condition)}", r"\}"),
    "interval": lambda node, *ends: _fence(node.text[0], _commas(ends), node.text[1]),
    "modulo": lambda _, statement, modulus: rf"{to_latex(statement)} \pmod{{{to_latex(modulus)}}}",
    "quantifier": lambda node, bound, body: (
        f"{node.text} {to_latex(bound)}" + (f" : {to_latex(body)}" * (body != BLANK))
    ),
}
