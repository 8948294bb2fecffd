"""Arithmetic with its units and its words, as people write it: `$4 x 3 bags = $12`, `20% of 50 is 10`."""

import re

from mathcite.formulas.finding.delimited import delimited

# Two of one kind in an equation may be a conversion, which the numbers alone can't confirm or refute.
_MEASURES = [
    re.compile(rf"(?<![a-z\\])({words})(?:e?s)?\b", re.I)
    for words in (
        "second|sec|minute|min|hour|hr|day|week|month|year|decade",
        "mm|cm|km|m(?=\\W*$|\\s*\\})|(?:milli|centi|kilo)?met(?:er|re)|inch|in(?=\\s*\\})|foot|feet|ft|yard|mile",
        "cent|dollar|penny|pennies|dime|nickel|quarter",
        "mg|kg|g(?=\\s*\\})|(?:milli|kilo)?gram|ounce|oz|pound|lb|ton",
        "ml|(?:milli)?lit(?:er|re)|cup|pint|quart|gallon|ounce|teaspoon|tablespoon",
    )
]
_SCALED = re.compile(r"\b(?:dozen|hundred|thousand|[mbt]r?illion|percent|cents?|pairs?|radians?)\b|\d[kK]\b|¢")
_TEXT = (
    r"\\(?:text|mathrm|mbox|textrm)\s*\{(?!\s*(?:or|and|if|for|of|mod|to|is|so|times|plus|minus|e|i|d)\s*\})[^{}\d]*\}"
)
_LATEX_UNIT = re.compile(rf"(?<=[\d}})%])(?:\s|\\[,;! ]|~)*{_TEXT}(?:\^\{{?[23]\}}?)?(?:\s*/\s*{_TEXT})?(?!\s*\d)")
_LATEX_RATE = re.compile(rf"(?<=\d)(?:\s|\\[,; ])*(?:\\frac\{{{_TEXT}\}}\{{{_TEXT}\}}|/\s*{_TEXT})")
_NOT_A_UNIT = (
    "of|or|and|is|are|was|so|to|by|than|times|plus|minus|less|more|then|if|for|with|from|gives|equals|squared|cubed"
    "|mod|sin|cos|tan|log|ln|sqrt|pi|dx|dy|dt|xy|ab|divided|multiplied|we|which|because|since|as|in|at|that|has|have"
)
_WORD = rf"(?!(?:{_NOT_A_UNIT})\b)[a-zA-Z][a-z]+"
_TYPED_UNIT = re.compile(
    rf"(?<=[\d%])(?:(?: {_WORD}){{1,3}}(?:/[a-z]+| per [a-z]+)?|/[a-z]{{3,}}| ?\({_WORD}(?: [a-z']+){{0,5}}\))"
    r"(?=\)?[ \t]*(?:[+*×÷/=]|[x-] )[ \t]*[\d(.])"
)
_NUMBER = r"\d(?:[\d,]{0,30}\d)?(?:\.\d{1,30})?"
_IN_WORDS = [
    (rf"(?<![\d/.])({_NUMBER}%|\d+/\d+) of (?={_NUMBER}(?: [a-z]+)? (?:=|is \d))", r"\1 * "),
    (r"(?<=[\d)%]) (?:times|multiplied by|[xX]) (?=[\d(])", " * "),
    (r"(?<=[\d)]) divided by (?=[\d(])", " ÷ "),
    (r"(?<=[\d)]) plus (?=[\d(])", " + "),
    (r"(?<=[\d)]) minus (?=[\d(])", " - "),
    (
        rf"([-+*×÷] {_NUMBER}),? (?:which )?(?:is equal to|equals|is|makes|gives) (?=-?{_NUMBER}(?:[.,]?\s|\.?$))",
        r"\1 = ",
    ),
]


def is_converted(text: str) -> bool:
    return bool(_SCALED.search(text)) or any(len(set(kind.findall(text.lower()))) > 1 for kind in _MEASURES)


def without_units(latex: str) -> str:
    latex = re.sub(r"\\\$|[€£$]", "", latex)
    latex = re.sub(rf"^\s*{_NUMBER}\s*(?={_TEXT}\s*=)", "", latex)  # "3 boxes = 3 × 12" counts two things
    named = re.compile(rf"(?:^|(?<=[-+=({{])|(?<=\\times)|(?<=\\cdot))\s*{_TEXT}")
    # A name such as \text{cost} ends in a brace too, and what follows it is no unit.
    return _LATEX_UNIT.sub(" ", _LATEX_RATE.sub(" ", named.sub(r" \\text{quantity} ", latex)))


def _unless_a_name(unit: re.Match[str]) -> str:
    """A lone number before an equals sign is part of a name: "age in 8 years = 34 + 8"."""
    is_lone = not re.search(r"(?:[-+*×÷/=]|\bx) ?\(?[\d,.]+%?$", unit.string[max(0, unit.start() - 30) : unit.start()])
    return unit[0] if is_lone and re.match(r"\s*=", unit.string[unit.end() : unit.end() + 5]) else ""


def in_symbols(prose: str) -> str:
    """The words outside delimiters, with currency signs and the units inside a calculation left out."""
    parts, at = [], 0
    for span in [*delimited(prose), None]:
        text = prose[at : span.outer_start if span else None].replace("**", "")
        text = re.sub(r"<<[^<>]*>>|\\?[$€£](?= ?\.?\d)", "", text)
        for pattern, replacement in _IN_WORDS[:1]:
            text = re.sub(pattern, replacement, text)
        text = "".join(
            sentence if is_converted(sentence) else _TYPED_UNIT.sub(_unless_a_name, sentence)
            for sentence in re.split(r"(?<=[.:\n])(?=\s)", text)
        )
        for pattern, replacement in _IN_WORDS[1:]:
            text = re.sub(pattern, replacement, text)
        parts.append(re.sub(r"(?<=[\w)%])[ \t]*\n(?![ \t]*=)", ";\n", text))  # a typed formula ends with its line
        if span:
            parts.append(prose[span.outer_start : span.outer_end])
            at = span.outer_end
    return "".join(parts)
