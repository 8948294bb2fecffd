"""Unicode mathematics that has a structure, or that math-core refuses, as LaTeX."""

import re
import unicodedata

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀᴺᴴ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
_STRUCTURED = re.compile(f"([{SUPERSCRIPTS}]+)|([{SUBSCRIPTS}]+)|([¼-¾⅐-⅞])|([！-～𝐴-𝑧𝛢-𝜛ℎ]+)")
_PLAIN = str.maketrans(
    {
        "√": r"\sqrt ", "∛": r"\sqrt[3]", "∜": r"\sqrt[4]", "°": r"^{\circ}", "º": r"^{\circ}", "′": "'", "’": "'",
        "″": "''", "‴": "'''", "−": "-", "–": "-", "—": "-", "‐": "-", "‑": "-", "·": r"\cdot ", "⋅": r"\cdot ",
        "…": r"\ldots ", "⁄": "/", "∕": "/", "〈": "⟨", "〉": "⟩", "∆": "Δ", "µ": "μ", "‖": r"\|", "∗": "*",
        "∑": r"\sum ", "∏": r"\prod ", "∫": r"\int ", "∞": r"\infty ", "\u00a0": " ", "\u200b": "", "\ufeff": "",
        "∅": r"\emptyset ", "∠": r"\angle ", "∡": r"\measuredangle ", "∴": r"\therefore ", "∵": r"\because ",
        "⊤": r"\top ", "⊥": r"\perp ",
        "\u2061": "", "\u2062": "", "\u00ad": "",
    }
)  # fmt: skip


def _structure(match: re.Match[str]) -> str:
    plain = unicodedata.normalize("NFKC", match[0])
    if match[3]:
        return r"\frac{%s}{%s}" % tuple(plain.split("⁄"))  # noqa: UP031
    return plain if match[4] else f"{'^' if match[1] else '_'}{{{plain}}}"


def spell_out(text: str) -> str:
    return text if text.isascii() else _STRUCTURED.sub(_structure, text).translate(_PLAIN)
