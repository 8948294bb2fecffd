"""Text as HTML in which it stays text, with its formulas as MathML chips."""

import re
from collections.abc import Mapping
from functools import lru_cache
from html import escape

from markdown_it import MarkdownIt

from mathcite.agent.answer import Outcome
from mathcite.errors import FormulaError, MathciteError
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import find_formulas
from mathcite.formulas.formula import parse, parse_copied
from mathcite.formulas.reading.layout import to_mathml

MARKS = {
    Outcome.PROVED: "Proved",
    Outcome.CONFIRMED: "Checked by a second route",
    Outcome.REFUTED: "False",
    Outcome.CITED: "From a source",
    Outcome.UNCHECKED: "Unchecked",
}
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.disable(["image", "link", "autolink", "reference", "code", "lheading"])
_OPEN, _CLOSE = "\ue010", "\ue011"  # around the number of a formula, while Markdown is read
_STAND_IN = re.compile(rf"{_OPEN}(\d+){_CLOSE}")
_STRAY = re.compile(rf"[{_OPEN}{_CLOSE}]|&#0*5736[01];|&#x0*e01[01];", re.I)
# A box is dropped in reading a formula, and this is not.
_BOX, _BOXED = r"\xcancel", re.compile(r'<menclose notation="updiagonalstrike downdiagonalstrike"')
_UNKNOWN_COMMAND = re.compile(r"<merror[^>]*><mtext>\\([^<]*)</mtext></merror>")
_FITS_A_PHONE = 16  # symbols
_LONE_SCRIPT = re.compile(r"(?<!\\)([_^])\s*([0-9a-zA-Z])(?=[0-9a-zA-Z]|\.\d)")


@lru_cache(maxsize=8192)
def _drawn(latex: str, display: bool) -> str | None:
    try:
        formula = parse(latex.replace(r"\boxed", _BOX), tex=True)
        mathml = to_mathml(formula.latex, True) if display else formula.mathml
    except FormulaError:
        return None
    if r"\xy" in latex:
        return None
    mathml = _UNKNOWN_COMMAND.sub(r'<mi mathvariant="normal">\1</mi>', mathml)
    return _BOXED.sub('<menclose class="match" notation="box"', mathml)


def chip(latex: str, display: bool = False, mark: Outcome | None = None, shown: str | None = None) -> str:
    """`latex` follows TeX's rules. `shown` is the same with a box around the part that matched."""
    mathml = _drawn(shown or latex, display) or _drawn(latex, display)
    # It may be put into a question, where `x^23` would be a 23rd power.
    symbols = len(re.findall("<m[ion]|<mtext", mathml or ""))
    kind = "display" if display else "slight" if symbols == 1 else "long" if symbols > _FITS_A_PHONE else ""
    attributes = {"class": f"formula {kind}", "data-latex": _LONE_SCRIPT.sub(r"\1{\2}", latex)}
    if kind != "slight" or (
        mark and mark != Outcome.CITED
    ):  # a stop at each lone letter would make the keyboard useless
        attributes["tabindex"] = "0"
    if mark:
        attributes |= {"data-mark": mark, "title": MARKS[mark]}
    drawn = mathml or '<span class="undrawn">a formula or diagram that can’t be drawn</span>'
    # It has no button's role, which would hide the MathML from a screen reader.
    return f"<span{attributed(attributes)}>{drawn}</span>"


def attributed(attributes: Mapping[str, object]) -> str:
    return "".join(f' {name}="{escape(str(value))}"' for name, value in attributes.items())


def button(label: str, **data: object) -> str:
    """`action` sends the rest to its tab's handler; `passage` opens one; `confirm` asks first; `name` labels it."""
    names = {"aria-label" if name == "name" else f"data-{name}": value for name, value in data.items()}
    return f'<button type="button" class="plain"{attributed(names)}>{escape(label)}</button>'


def fold(summary: str, inside: str, **attributes: object) -> str:
    """Both are HTML."""
    return f"<details{attributed(attributes)}><summary>{summary}</summary>{inside}</details>"


def rendered(
    markdown: str,
    marks: Mapping[str, Outcome] | None = None,
    *,
    inline: bool = False,
    sources: tuple[str, int] = ("", 0),
    matched: str | None = None,
) -> str:
    """`sources` is the stem of their ids and their number, for `[1]` to lead to. `matched` is the boxed formula."""
    markdown = _STRAY.sub("", markdown)
    parts, chips, at = [], list[str](), 0
    for span in delimited(markdown):
        own = matched if matched and r"{\boxed{" in span.source else span.source
        parts += [markdown[at : span.outer_start], f"{_OPEN}{len(chips)}{_CLOSE}"]
        chips.append(chip(own, span.display and not inline, (marks or {}).get(span.source), span.source))
        at = span.outer_end
    text = "".join(parts) + markdown[at:]
    html: str = _MARKDOWN.renderInline(text) if inline else _MARKDOWN.render(text)
    html = re.sub(r'<code class="[^"]*"', "<code", html)  # the one attribute that can hold the text's own words

    def link(found: re.Match[str]) -> str:
        is_source = 1 <= int(found[1]) <= sources[1]
        return f'<a class="citation" href="#{sources[0]}-{found[1]}">{found[0]}</a>' if is_source else found[0]

    return _STAND_IN.sub(lambda found: chips[int(found[1])], re.sub(r"\[(\d{1,3})\]", link, html))


def highlighted(markdown: str, formula: str | None, inline: bool = False) -> str:
    """A passage in which the words that matched are in bold."""
    return re.sub(r"(?<=<)(/?)strong(?=>)", r"\1mark", rendered(markdown, inline=inline, matched=formula))


def typed(text: str, lone: bool = False) -> str:
    """A user's own words, with each formula as it is read."""
    parts, at = [], 0
    for span in find_formulas(text, lone=lone):
        try:
            formula = chip(parse_copied(span.source).latex)
        except FormulaError as error:
            formula = f'<span class="unread">{escape(span.source)} <small>({escape(error.problem)})</small></span>'
        parts += [escape(text[at : span.outer_start]), formula]
        at = span.outer_end
    return "".join(parts) + escape(text[at:])


def alert(error: MathciteError) -> str:
    cause = error.problem if isinstance(error, FormulaError) else str(error)
    return f'<p class="alert" role="alert">{escape(cause[:1].upper() + cause[1:])}.</p>'
