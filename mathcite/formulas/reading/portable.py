"""A document's LaTeX in a form that a browser's renderer takes. What it takes already stays exactly as written."""

import re
from functools import lru_cache

from mathcite.formulas.reading.tidy import tidy

_COMMANDS = """label ref eqref cref Cref mbox hbox nonumber notag mathbbm mathds nicefrac sfrac qedhere qed pushQED
ensuremath sp sb protect postdisplaypenalty predisplaypenalty penalty linebreak nolinebreak displaybreak raise
lower pause
alt alert only uncover visible onslide hfil hfill par noindent smallskip medskip bigskip vspace xspace bbox require
pmatrix matrix cases eqalign abs norm eps C Q num widebar mathsection ocircle trianglelefteqslant buildrel mathchoice
hdots lefteqn index cline noalign boldmath unboldmath textsc textsl operatornamewithlimits""".split()
_REFUSED = re.compile(
    rf"\$(?<!\\.)|%(?<!\\.)|#(?<!\\.)|\\(?:{'|'.join(_COMMANDS)})(?![a-zA-Z])|\\(?<!\\.)[*/-]|\\color\[|_\\limits"
    r"|\\begin\{(?:equation|align\*?\}|eqnarray|split|multline|gather\*?\}|tabular|array\}\s*(?:\[|\{[^}]*[*@p]))"
)
_STRAY_AMPERSAND = re.compile(r"(?<!\\)&")
# TeX takes these as a script without braces, and KaTeX does not.
_BARE_SCRIPT = re.compile(
    r"([_^])\s*(\\(?:max|min|inf|sup)(?![a-zA-Z])|\\(?:sqrt|wide\w+|overline|bar|hat|tilde|operatorname)\{[^{}]*\})"
)


@lru_cache(maxsize=2048)
def portable(latex: str, always: bool = False) -> str:
    has_lines = "&" in latex and "\\begin" not in latex and "\\xy" not in latex and _STRAY_AMPERSAND.search(latex)
    latex = tidy(latex) if always or has_lines or _REFUSED.search(latex) else latex
    return _BARE_SCRIPT.sub(lambda bare: f"{bare[1]}{{{bare[2]}}}", latex)
