"""What a step says of whole numbers in words: "91 is prime", "17 ÷ 5 = 3 remainder 2"."""

import re
from collections.abc import Iterator

from flint import fmpz

from mathcite.formulas.tree import ZERO, Node, relation

_OPEN, _CLOSE = r"(?:\$|\\\( ?)?", r"(?:\$| ?\\\))?"
_REMAINDER = re.compile(
    r"(?<![\d.,^_}+*/-])(?<![-+*×] )(\d+) ?(?:÷|\\div|/) ?(\d+) ?= ?(\d+)(?:\\[;, ]|\\quad|[ ,])*"
    r"(?:\\(?:text|mathrm)\{)? ?(?:with (?:a )?)?(?:remainder(?: of)?|R|r) ?\}?(?:\\[;, ]| )*(\d+)(?![.,]?\d)"
)
# Only at the head of a clause, where the number is the whole subject, and nothing supposes or denies it.
_PROPERTY = re.compile(
    rf"(?:(?:^|[.:]\s+|\n\s*)|\b(?:[Ss]ince|[Bb]ecause|but|so|(?:know|[Nn]ote|see) that) ){_OPEN}(?:[^$=\n]{{1,9}} = )?"
    rf"(?P<number>\d{{1,30}}){_CLOSE} is (?P<denied>not )?"
    rf"(?:(?:a )?prime(?: number)?(?=[,.]| and)"
    rf"|(?:divisible by|a multiple of) {_OPEN}(?P<divisor>[1-9]\d{{0,30}}){_CLOSE}"
    r"(?=[,.](?!\d)| and| but)(?![^.]*\?))"
)


def with_remainders(text: str) -> str:
    return _REMAINDER.sub(r"\1 = \2 × \3 + \4", text)


def about_whole_numbers(text: str) -> Iterator[tuple[str, Node]]:
    """Each such statement as arithmetic. Of primality, only what is said of a composite number is given."""
    for found in _PROPERTY.finditer(text):
        number, sign = Node("number", found["number"]), "≠" if found["denied"] else "="
        if found["divisor"]:
            yield found[0], relation(sign, Node("operation", "mod", (number, Node("number", found["divisor"]))), ZERO)
        elif 1 < int(found["number"]) < 10**18:
            least = min(int(prime) for prime, _ in fmpz(found["number"]).factor())
            if least < int(found["number"]):
                divisor = Node("number", str(least))
                yield (
                    found[0],
                    relation("=" if found["denied"] else "≠", Node("operation", "mod", (number, divisor)), ZERO),
                )
