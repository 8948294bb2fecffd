"""A formula's two trees, drawn as nested lists."""

from html import escape

from mathcite.formulas.formula import Formula
from mathcite.formulas.tree import BLANK, EMPTY, Node

_MOST_NODES = 400
_PLACES = {
    "script": ("base", "below", "above"),
    "fraction": ("over", "under"),
    "stack": ("over", "under"),
    "root": ("within", "index"),
}


def _branch(node: Node, is_layout: bool, name: str = "") -> str:
    places = _PLACES.get(node.kind, ()) if is_layout else ()
    names = [*places, *[""] * len(node.children)]
    below = "".join(
        _branch(child, is_layout, place)
        for child, place in zip(node.children, names, strict=False)
        if child not in (EMPTY, BLANK)
    )
    if name and node.kind != "row":
        return f'<li><span class="inner">{name}</span><ul>{_branch(node, is_layout)}</ul></li>'
    text = name or node.text.lstrip("\\") or ("line" if node.kind == "row" else node.kind)
    kind = "inner" if below else "leaf"
    return f'<li><span class="{kind}">{escape(text)}</span>{below and f"<ul>{below}</ul>"}</li>'


def _figure(caption: str, tree: Node | None, is_layout: bool) -> str:
    if tree is None:
        drawn = "<p>Part of this formula has no known meaning, so it has none.</p>"
    elif tree.size > _MOST_NODES:
        drawn = "<p>It is too large to draw.</p>"
    else:
        drawn = f'<ul class="tree">{_branch(tree, is_layout)}</ul>'
    return f'<figure class="scrolls"><figcaption>{caption}</figcaption>{drawn}</figure>'


def both_trees(formula: Formula) -> str:
    layout = _figure("Layout tree: where each symbol is drawn", formula.slt, True)
    return f'<div class="trees">{layout}{_figure("Operator tree: what it means", formula.opt, False)}</div>'
