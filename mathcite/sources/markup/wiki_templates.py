"""What Wikipedia's templates for mathematics and prose print, as HTML in which `<m>` holds LaTeX."""

import re

from mathcite.formulas.symbols import GREEK


def _math(inner: str) -> str:
    return f'<span class="texhtml">{inner}</span>'


def _command(latex: str) -> str:
    return _math(f"<m>\\{latex}{{</m>{{1}}<m>}}</m>")


_FENCES = {
    "abs mabs": "||", "norm": "‖‖", "mset brace": "{}", "pars open-open": "()", "closed-closed": "[]",
    "open-closed": "(]", "closed-open": "[)", "floor": "⌊⌋", "ceil": "⌈⌉", "angbr": "⟨⟩", "bra": "⟨|", "ket": "|⟩",
}  # fmt: skip
_SIGNS = {
    "=": "=", "!": "|", "pipe": "|", "!!": "‖", "'": "&#39;", "ndash": "–", "mdash": "—", "nbsp": " ", "langle": "⟨",
    "rangle": "⟩", "(": "&#123;", ")": "&#125;", "prime": "′", "times": "×", "minus": "−", "thinsp": " ",
}  # fmt: skip
# A field is the name or number of an argument, or several of which the first that is given counts.
_PRINTED = {
    "math bigmath": _math("{1}"),
    "mvar var": _math("<i>{1}</i>"),
    "nowrap nobr nobreak small big center quote blockquote em ill visible_anchor equationref equationnote": "{1,text}",
    "block_indent in5 bi plainlist": "<p>{text,2,1}</p>",
    "hidden collapse": "<p>{1,header}</p><p>{2,content}</p>",
    "efn refn notetag": "<dt-fn>{1}</dt-fn>",
    "sfrac frac fraction": _math("<m>\\frac{</m>{1}<m>}{</m>{2}<m>}</m>"),
    "sqrt radic radical": _math("<m>\\sqrt[</m>{2}<m>]{</m>{1}<m>}</m>"),
    "math_theorem theorem": '<div class="theorem"><div class="title">{name}</div>{math_statement,1}</div>',
    "math_proof": '<div class="proof">{proof,1}</div>',
    "numblk": "<p>{2} ({3})</p>",
    "equation_box_1": "<p>{equation}</p>",
    "su": "<sub>{b}</sub><sup>{p}</sup>",
    "sub": "<sub>{1}</sub>",
    "sup": "<sup>{1}</sup>",
    "subsup": "{1}<sub>{2}</sub><sup>{3}</sup>",
    "bra-ket": "⟨{1}|{2}⟩",
    "e": "×10<sup>{1}</sup>",
    "convert": "{1} {2}",
    "lang": "{2}",
    "harvtxt": "{1} ({2})",
    **{name: _command(name) for name in ("overline", "underline", "vec", "hat", "mathbb", "mathcal")},
    **{names: f"&#{ord(pair[0])};{{1}}&#{ord(pair[1])};" for names, pair in _FENCES.items()},
}
_TEMPLATES = _SIGNS | GREEK | {name: form for names, form in _PRINTED.items() for name in names.split()}


def printed(name: str, values: dict[str, str]) -> str | None:
    """None for a template that isn't known."""
    name, whole = (name if name in GREEK else name.lower()).replace(" ", "_"), ""
    numbered = [value for key, value in values.items() if key.isdecimal()]
    if name in ("sfrac", "frac", "fraction"):
        *wholes, above, below = ["1"] * (len(numbered) == 1) + numbered or ["", ""]
        whole, values = "".join(wholes), {"1": above, "2": below}
    elif name in ("math_theorem", "theorem") and len(numbered) > 1:
        values = {"name": numbered[0], "1": numbered[1]}
    elif name == "val":
        power = f"×10<sup>{values['e']}</sup>" if "e" in values else ""
        return f"{'±'.join(numbered[:2])}{power} {values.get('u') or values.get('ul', '')}".rstrip()
    elif name.endswith("_list"):
        return "".join(f"<p>- {item}</p>" for item in numbered)
    if name not in _TEMPLATES:
        return None
    filled = re.sub(
        r"\{([\w,]+)\}", lambda keys: next(filter(None, map(values.get, keys[1].split(","))), ""), _TEMPLATES[name]
    )
    return whole + filled.replace("\\sqrt[</m><m>]", "\\sqrt")
