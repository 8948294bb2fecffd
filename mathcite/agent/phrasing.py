"""From the words of a question to a task for the solver.

Every word must be accounted for, as the operation, an option or filler. A clause that isn't understood therefore gives
no task, rather than the answer to some other question.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from mathcite.formulas.finding.prose import find_formulas
from mathcite.formulas.formula import parse
from mathcite.formulas.notation import interpreted, with_common_logarithms
from mathcite.formulas.tree import CALCULUS, TWO, ZERO, E, Node, build, function, relation
from mathcite.formulas.variables import free_variables
from mathcite.tools.solver.operations import OPERATIONS
from mathcite.tools.solver.task import Task

F = r"§(\d+)"  # a formula's place in the wording
FILLER = frozenset(
    """a an the of and is are what whats find compute calculate evaluate determine work out give get me please
    pls can could
    would you i need want to know tell help with how do does much following given if let suppose when where that this it
    its value values exact exactly expression expressions function quantity result answer your equal equals hi hey hello
    thanks thank be for possible each then so obtain state""".split()
)
_NUMBER_WORDS = dict(zip("one two three four five six seven eight nine ten".split(), range(1, 11), strict=True))
_ORDINALS = {
    "first": 1,
    "second": 2,
    "third": 3,
    "fourth": 4,
    "fifth": 5,
    "1st": 1,
    "2nd": 2,
    "3rd": 3,
    "4th": 4,
    "5th": 5,
}
_PLACES = {"whole number": 0, "integer": 0, "tenth": 1, "hundredth": 2, "thousandth": 3}
_OPTIONS = {
    "decimals": [
        rf"(?:round(?:ed)? )?(?:(?:correct|accurate|your answers?) )?to {F} (?:decimal places?|decimals|dp|d p|places)",
        r"as a decimal|in decimal form|in decimals|numerically|approximately|approximate",
    ],
    "left": [r"from (?:the left|below)"],
    "right": [r"from (?:the right|above)"],
    "approach": [rf"(?:as|when) {F} (?:approaches|goes to|tends to|tends towards?) {F}", rf"as {F}"],
    "integers": [r"(?:whole|natural|counting) numbers|(?:positive )?integers|numbers"],
    "range": [
        rf"(?:for )?from {F} to {F}",
        rf"between {F} and {F}",
        rf"for {F} to {F}",
        rf"(?:on|over|in|within) (?:the (?:interval|range) )?{F}",
    ],
    "for": [rf"(?:with respect to|wrt|w r t) {F}", rf"for {F}(?: and {F})?(?! to)"],
    "at": [rf"(?:at|about|around) (?:the point )?{F}"],
    "terms": [rf"first {F} (?:non ?zero )?terms"],
    "degree": [
        rf"(?:through|up to|to)(?: and including)? (?:the )?(?:(?:degree|order) )?{F}(?: term)?",
        rf"(?:degree|order) {F}",
    ],
    "order": [rf"order {F}"],
    "real": [r"(?:over the )?reals?(?: numbers)?"],
    "intervals": [r"(?:(?:express|write|give) (?:\w+ ){1,3})?(?:in|using|give) interval notation"],
}
_IN_WORDS: list[tuple[str, Callable[..., Node | None]]] = [
    (rf"{F} squared", lambda x: build("power", x, TWO)),
    (rf"{F} cubed", lambda x: build("power", x, Node("number", "3"))),
    (rf"{F} factorial", lambda n: function("factorial", n)),
    (rf"{F} percent", lambda x: build("divide", x, Node("number", "100"))),
    (rf"{F} (?:raised )?to the power(?: of)? {F}", lambda x, n: build("power", x, n)),
    (rf"{F} choose {F}", lambda n, k: function("binomial", n, k)),
    (rf"square of {F}", lambda x: build("power", x, TWO)),
    (rf"square root of {F}", lambda x: build("root", x, TWO)),
    (rf"cube root of {F}", lambda x: build("root", x, Node("number", "3"))),
    (rf"remainder (?:when|of) {F} (?:is )?divided by {F}", lambda a, b: Node("operation", "mod", (a, b))),
    (rf"{F} of {F}", lambda share, x: build("multiply", share, x) if share.kind == "divide" else None),
    (rf"{F} (?:times|multiplied by) {F}", lambda a, b: build("multiply", a, b)),
    (rf"{F} divided by {F}", lambda a, b: build("divide", a, b)),
    (rf"{F} plus {F}", lambda a, b: build("add", a, b)),
    (rf"{F} minus {F}", lambda a, b: build("add", a, build("negate", b))),
]
_METHODS = (
    r"(?:gauss(?:ian| jordan)? )?elimination|(?:back |u )?substitution|factoring"
    r"|completing the square|quadratic formula|parts"
    r"|(?:chain|product|quotient|power|lhopitals|cramers) rule|(?:properties|laws|rules) of (?:logarithms|exponents)"
    r"|(?:ratio|root|integral|comparison) test|separation of variables"
    r"|variation of parameters|undetermined coefficients"
    r"|binomial theorem|long division|synthetic division|your calculator|calculator"
)
# Words that say how to work, or what to say if there is no answer. They don't change the answer.
_ASIDES = (
    rf"(?:by|use|using) (?:the |a )?(?:method of )?(?:{_METHODS})(?: to(?: "
    rf"help you)?)?|(?:if|where) possible|if it exists"
    r"|if so do it|show (?:your|the|all) (?:work|steps)|step by step|hint .*"
    r"|if (?:it|(?:the|a) limit|§\d+) does not exist explain why|if it converges find (?:the|its) (?:value|sum)"
    r"|or state that (?:the matrix|it) is not invertible|in terms of §\d+(?= §)"
)


@dataclass
class Wording:
    """A question in lower case without punctuation, with `§0`, `§1`… where its formulas are."""

    text: str
    formulas: list[Node]

    def trees(self, places: Sequence[str | None]) -> tuple[Node, ...]:
        return tuple(self.formulas[int(place)] for place in places if place is not None)

    def place(self, node: Node) -> str:
        self.formulas.append(node)
        return f"§{len(self.formulas) - 1}"


@cache
def _vocabulary() -> frozenset[str]:
    patterns = [text for operation in OPERATIONS.values() for text in (operation.asked_by, operation.words)]
    patterns += [
        *(p for forms in _OPTIONS.values() for p in forms),
        *(p for p, _ in _IN_WORDS),
        "simplify equivalent identity",
    ]
    return FILLER | set(re.findall(r"[a-z]{3,}", " ".join(patterns)))


def _respelled(word: re.Match[str]) -> str:
    """Only the long words that name an operation are mended: a slip in a short one could be any word."""
    if word[0] in _vocabulary():
        return word[0]
    close = get_close_matches(
        word[0], [w for w in _vocabulary() if len(w) > 7 and abs(len(w) - len(word[0])) < 2], 1, 0.88
    )
    return close[0] if close and close[0][:2] == word[0][:2] and close[0][-1] == word[0][-1] else word[0]


def read_wording(question: str) -> Wording | None:
    """None if some formula has no known meaning. Raises `FormulaError` if one is malformed."""
    question = re.sub(r"\blim(?= (?!\(?\w ?(?:->|→)).* as )", "limit", question)
    if re.search(r"\b(?:gcd|lcm|common|mean|average|median|mode|variance|deviation)\b", question):  # 120,180 is a list
        question = re.sub(r"(?<=\b\d{3}),(?=[1-9]\d\d\b)", ", ", question)
    question = re.sub(r"∫(?=\s+(?:from|of))", "integral", question)
    question = re.sub(
        r"\b(\d)(st|nd|rd|th)\b",
        lambda found: next((w for w, n in _ORDINALS.items() if n == int(found[1])), found[0]),
        question,
    )
    wording, parts, at = Wording("", []), [], 0
    for span in find_formulas(question, lone=True):
        # Before a typed formula, "a" may be a factor, and to drop it as an article would change the answer.
        if span.start == span.outer_start and re.search(r"(?<!\S)a $", question[at : span.start]):
            span = span._replace(source="a " + span.source, outer_start=span.start - 2)
        tree = parse(span.source).opt
        if tree is None:
            return None
        parts += [question[at : span.outer_start].replace("§", " section "), f" {wording.place(interpreted(tree))} "]
        at = span.outer_end
    text = re.sub(r"['’]", "", "".join([*parts, question[at:].replace("§", " section ")]).lower())
    text = " ".join(re.sub(r"[.,;:?!()\"“”]|(?<=[a-z])-(?=[a-z])", " ", text).split())
    wording.text = re.sub(r"[a-z]{7,}", _respelled, text)
    return wording


def in_symbols(wording: Wording) -> Wording:
    """Arithmetic that is written in words, as formulas. Only one operation of two operands: more would be ambiguous."""
    wording = Wording(wording.text, list(wording.formulas))

    def number(value: int) -> str:
        return wording.place(Node("number", str(value)))

    def either(found: re.Match[str]) -> str:
        sides = wording.trees(found.groups())
        return (
            wording.place(Node("logic", "or", sides))
            if all(side.kind in ("relation", "chain") for side in sides)
            else found[0]
        )

    text = re.sub(
        r"(?:round(?:ed)? )?(?:your answers? )?to the nearest (" + "|".join(_PLACES) + ")",
        lambda found: f"to {number(_PLACES[found[1]])} places",
        wording.text,
    )
    text = re.sub(
        rf"\b({'|'.join(_NUMBER_WORDS)})(?= decimal| terms| non ?zero terms)",
        lambda found: number(_NUMBER_WORDS[found[1]]),
        text,
    )
    text = re.sub(
        rf"\b({'|'.join(_ORDINALS)})(?: order| degree)?(?= (?:partial )?derivative| degree| taylor| maclaurin)",
        lambda found: f"order {number(_ORDINALS[found[1]])}",
        text,
    )
    text = re.sub(
        rf"(?:negative|(?<=to )minus) {F}",
        lambda found: wording.place(build("negate", *wording.trees(found.groups()))),
        text,
    )
    for pattern, make in _IN_WORDS:
        found = re.search(rf"(?<!\S){pattern}(?!\S)", text)
        operands = wording.trees(found.groups()) if found else ()
        # "x + 1 squared" and "2 + 3 times 4" don't say where their brackets are.
        if found and not any(operand.kind in ("add", "relation") for operand in operands) and (node := make(*operands)):
            text = text[: found.start()] + wording.place(node) + text[found.end() :]
            if len(operands) == 2:
                break
    text = re.sub(rf"{F} or {F}", either, text)
    text = re.sub("(?<=and )the x axis", lambda _: wording.place(relation("=", Node("variable", "y"), ZERO)), text)
    wording.text = " ".join(re.sub(_ASIDES, " ", text).split())
    return wording


def tasks(wording: Wording) -> Iterator[Task]:
    """The readings that account for every word, likeliest first."""
    wording = in_symbols(wording)
    if not wording.formulas:
        return
    for name, operation in OPERATIONS.items():
        text, asked = (
            re.subn(rf"\b(?:{operation.asked_by})\b", " ", wording.text) if operation.asked_by else (wording.text, 1)
        )
        if asked and (task := _reading(name, " ".join(text.split()), wording)):
            yield task
    # An equation with no verb, or with "what is x", is one to solve.
    if task := _reading("solve", wording.text, wording, words=""):
        if any(operand.kind in ("relation", "chain", "list", "logic") for operand in task.operands):
            yield task


def _reading(name: str, text: str, wording: Wording, words: str | None = None) -> Task | None:
    operation, options = OPERATIONS[name], {}
    for option in (option for option in _OPTIONS if option in operation.options.split()):
        for pattern in _OPTIONS[option]:
            for found in re.finditer(rf"(?<!\S)(?:{pattern})(?!\S)", text):
                values = wording.trees(found.groups())
                if option not in options and _fits(option, values):
                    options[option], text = values, text.replace(found[0], " ", 1)
    known = FILLER | set((operation.words if words is None else words).split())
    if any(word not in known and not re.fullmatch(F, word) for word in text.split()):
        return None
    operands = wording.trees(re.findall(F, text))
    parts = [part for operand in operands for part in operand.walk()]
    if operation.function.startswith("algebra") and not any(
        part.kind in (*CALCULUS, "prime") or part == E for part in parts
    ):
        operands = tuple(map(with_common_logarithms, operands))
    return Task(name, operands, options, tuple(wording.text.split()))


def _fits(option: str, values: tuple[Node, ...]) -> bool:
    if option == "for":
        return (
            all(
                part.kind in ("variable", "index", "list", "number", "apply")
                for value in values
                for part in value.walk()
            )
            and values[0].kind != "number"
        )
    if option == "range" and any(value.kind == "relation" and free_variables(value.children[1]) for value in values):
        return False  # between two curves
    if option == "range" and len(values) == 1:
        return values[0].kind in ("interval", "tuple", "chain")
    return option not in ("decimals", "order") or all(
        value.kind == "number" and value.text.isdigit() for value in values
    )
