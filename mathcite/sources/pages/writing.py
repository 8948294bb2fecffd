"""A row of boxes as LaTeX."""

import re
from collections.abc import Iterator, Sequence

from mathcite.formulas.printing import symbol_latex
from mathcite.formulas.reading.mathml import escaped, escaped_text
from mathcite.formulas.reading.tokens import join
from mathcite.formulas.symbols import FUNCTIONS, LIMITS, NAMED_OPERATORS, RELATIONS
from mathcite.sources.pages.fonts import Style
from mathcite.sources.pages.glyphs import Box

SPACE = 0.14  # ems: less than a thin space, and more than any kern
QUAD = 0.85
NAMES = NAMED_OPERATORS | FUNCTIONS | LIMITS | {"mod"}
SHORT_WORDS = frozenset(
    "a A I am an as at be by do he if in is it me my no of on or so to up "
    "us we all and any are but can few for get has "
    "how its let may new nor not now odd off one our out per put say see "
    "set sum the too two use via was way who why yet "
    "that then thus with where when from each some let map law act add end "
    "key low net row top ten six big far fix lie due".split()
)
_SIGNS = {
    "′": "'",
    "‖": r"\|",
    "⋅": r"\cdot",
    "…": r"\ldots",
    "¦": "|",
    "¤": "",
    "∘": r"\circ",
    "√": r"\surd",
    "∖": r"\setminus",
    "–": "-",
    "’": "'",
}


def built(latex: str, parts: Sequence[Box], like: Box) -> Box:
    """One box in place of several, on the baseline of `like`."""
    left, right = min(box.left for box in parts), max(box.right for box in parts)
    top, bottom = max(box.top for box in parts), min(box.bottom for box in parts)
    return Box(latex, Style.MATH, left, right, like.baseline, like.size, top, bottom, is_built=True)


def gap(before: Box, after: Box) -> float:
    """In ems. Between the end of one line and the start of the next, it is a space."""
    width = (after.left - before.right) / max(before.size, after.size)
    return width if width > -1.5 else 0.3


def is_letter(box: Box) -> bool:
    return box.style != Style.MATH and not box.is_built and box.text.isalpha()


def words(boxes: Sequence[Box]) -> Iterator[list[Box]]:
    """Letters of one text font, with nothing between them, go together. Every other box is by itself."""
    word: list[Box] = []
    for box in boxes:
        if word and not (
            is_letter(box)
            and is_letter(word[-1])
            and box.style == word[-1].style
            and gap(word[-1], box) < SPACE
            and not (word[-1].below or word[-1].above)
        ):
            yield word
            word = []
        word.append(box)
    if word:
        yield word


def text_of(boxes: Sequence[Box]) -> str:
    return "".join(box.text for box in boxes)


def latex_of(boxes: Sequence[Box]) -> str:
    tokens: list[str] = []
    groups = list(words(boxes))
    for place, word in enumerate(groups):
        before = gap(groups[place - 1][-1], word[0]) if place else 0
        after = gap(word[-1], groups[place + 1][0]) if place + 1 < len(groups) else 0
        is_wide = before > QUAD and not {word[0].text, groups[place - 1][-1].text} & RELATIONS  # as eqnarray sets them
        if place + 1 < len(groups) and after < SPACE and _is_prescript(word[0], groups[place + 1][0]):
            tokens.append(f"{{}}{'^' if word[0].baseline > groups[place + 1][0].baseline else '_'}{{{latex_of(word)}}}")
            continue
        beside = [
            text_of(other)
            for other in groups[max(0, place - 1) : place + 2]
            if len(other) > 1 and other[0].style == word[0].style
        ]
        if len(word) > 1 and len(beside) > 1 and not NAMES.intersection(beside):  # words in a row are prose
            before, after = (1 if space > SPACE else 0 for space in (before, after))
            tokens += [r"\quad"] * is_wide + [rf"\text{{{' ' * before}{escaped_text(text_of(word))}{' ' * after}}}"]
        else:
            tokens += [r"\quad"] * is_wide + [
                _word(word, before, after) if is_letter(word[0]) else _sign(word[0], min(before, after))
            ]
        below, above = latex_of(word[-1].below), latex_of(word[-1].above)
        primes = re.match("'*", above)[0]  # type: ignore[index]
        tokens += [
            primes,
            f"_{{{below}}}" * bool(below and not primes),
            f"^{{{above[len(primes) :]}}}" * (above != primes),
        ]
        tokens.append(f"_{{{below}}}" * bool(below and primes))
    latex = re.sub(r"(\\math(?:cal|frak))\{(\w)\}\1\{(\w)\}(?:\1\{(\w)\})?", r"\1{\2\3\4}", join(tokens))
    latex = re.sub(r"\\text\{([^{}]*?) ?\}((?:\\text\{[^{}]*\})+)", _one_text, latex)
    latex = (
        re.sub(r"\\lim\\(sup|inf)\b", r"\\lim\1", latex)
        .replace("...", r"\ldots ")
        .replace(r"\cdot\cdot\cdot", r"\cdots")
    )
    return re.sub(r"(?:\\quad)?\(\\bmod ?([^()]*)\)", r"\\pmod{\1}", latex)


def _is_prescript(box: Box, base: Box) -> bool:
    return box.size < 0.8 * base.size and abs(box.baseline - base.baseline) > 0.1 * base.size and not base.is_tall


def _one_text(found: re.Match[str]) -> str:
    return r"\text{" + re.sub(" +", " ", "".join(re.findall(r"\\text\{([^{}]*)\}", found[0]))) + "}"


def _sign(box: Box, space: float) -> str:
    if box.text in ("|", "‖") and space > 0.2 and not box.is_tall:
        return r"\mid" if box.text == "|" else r"\parallel"
    if box.is_tall and box.text in "()[]{}|" and (height := (box.top - box.bottom) / box.size) > 1.5:
        return (r"\bigg" if height > 2.1 else r"\Big") + escaped(box.text)
    if box.is_built or (box.text.startswith("\\") and len(box.text) > 1):
        return box.text
    if box.text.isdigit() and box.style == Style.BOLD:
        return rf"\mathbf{{{box.text}}}"
    return _SIGNS.get(box.text) or (escaped(box.text) if box.text.isascii() else symbol_latex(box.text))


def _word(word: list[Box], before: float, after: float) -> str:
    text, style = text_of(word), word[0].style
    is_apart = len(text) > 1 and (
        max(before, after) > 0.22
        if text.lower() in SHORT_WORDS
        else len(text) > 3 and (after > 0.25 or (before > 0.3 and not after))
    )
    if style == Style.ITALIC and len(text) < 4 and not is_apart:
        return join(symbol_latex(letter) for letter in text)
    if style == Style.BOLD and len(text) < 3:
        return rf"\mathbf{{{text}}}"
    if text in NAMED_OPERATORS or text == "mod":
        return "\\" + text.replace("mod", "bmod")
    if len(text) == 1 and min(before, after) < 0.3:
        return rf"\mathrm{{{text}}}" if text.isascii() else symbol_latex(text)
    if text in NAMES or not (is_apart or min(before, after) > 0.3):
        return rf"\operatorname{{{text}}}"
    return rf"\text{{{' ' * (before > SPACE)}{escaped_text(text)}{' ' * (after > SPACE)}}}"
