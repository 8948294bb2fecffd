"""Formulas of a real collection with their variables renamed, or with parts replaced by wildcards."""

import random
import re
import string

from mathcite import FormulaError, parse
from mathcite.formulas.reading.tokens import join, tokenize
from mathcite.formulas.searching.spelling import spell

FEWEST_SYMBOLS = 8  # renamed, a shorter one such as f(x) = y is any of hundreds
_WORDS = re.compile(
    r"\\(?:text\w*|[mh]box|mathrm|operatorname\*?|begin|end|mathbb)\s*(?:\{[^{}]*\}|\w)(?:\{[lcr|]+\})?"
)
_PARTS = re.compile(r"(?<=[_^}]\{)[^{}]+(?=\})|(?<=frac\{)[^{}]+|(?<=sqrt\{)[^{}]+|(?<=\()[^(){}\\]+(?=\))")


def _outside_words(latex):
    return _WORDS.sub(lambda found: "\0" * len(found[0]), latex)


def spaced(latex, _):
    return f" {latex} "


def renamed(latex, chance):
    """Every Latin letter but d, e and i becomes another of its case."""
    names = {}
    for alphabet in (string.ascii_lowercase, string.ascii_uppercase):
        letters = [letter for letter in alphabet if letter not in "dei"]
        names |= zip(letters, chance.sample(letters, len(letters)), strict=True)
    masked = "".join(token if len(token) == 1 else "\0" * len(token) for token in tokenize(_outside_words(latex)))
    return "".join(names.get(mask, letter) for mask, letter in zip(masked, latex, strict=True))


def with_wildcards(latex, chance):
    """One or two arguments, scripts, numerators or denominators become wildcards."""
    masked = _outside_words(latex)
    parts = [found for found in _PARTS.finditer(masked) if "\0" not in found[0] and "&" not in found[0]]
    chosen = chance.sample(parts, min(len(parts), chance.choice((1, 2))))
    for name, part in zip("ab", sorted(chosen, key=lambda part: -part.start()), strict=False):
        latex = join([latex[: part.start()], rf"\qvar{{{name}}}", latex[part.end() :]])
    return latex


def sample(library, change, count, seed, fewest=FEWEST_SYMBOLS):
    """Pairs of a formula and its variant."""
    chance = random.Random(seed)
    formulas = [latex for (latex,) in library._catalogue.rows("SELECT latex FROM formulas ORDER BY latex")]
    chance.shuffle(formulas)
    pairs = []
    for latex in formulas:
        variant = change(latex, chance)
        try:
            symbols = [token for token in spell(parse(latex, tex=True).slt) if token[-1] not in "{}"]
            parse(variant)
        except FormulaError:
            continue
        if variant != latex and len(symbols) >= fewest:
            pairs.append((latex, variant))
            if len(pairs) == count:
                break
    return pairs
