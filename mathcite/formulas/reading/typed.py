"""What people type (`e^(-2t)`, `x^10`, `3 2/5`, `50%`, `sqrt x`), as the LaTeX that it means."""

import re

from mathcite.errors import FormulaError
from mathcite.formulas.reading.tidy import TEXT_COMMANDS
from mathcite.formulas.reading.tokens import Stream, join
from mathcite.formulas.symbols import FUNCTIONS, GREEK, SPELLINGS
from mathcite.formulas.tree import MAX_DEPTH

_TOKEN = re.compile(
    r"""\\[a-zA-Z]+ | \\. | \?[a-zA-Z][a-zA-Z0-9]* | [a-zA-Z]+ | %\n | \s+
    | (?:\d+\.\d+|1)[eE][-+]?\d+ | \d+[eE]\d+ | \d*\.\d+ | \d+
    | << | >> | <=> | <-> | =/= | \+/- | -+> | <= | >= | => | ==> | == | ~= | \*\* | \.\.\.+ | .""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_OPERATORS = {
    "<=": r"\le", ">=": r"\ge", "=/=": r"\ne", "==": "=", "~=": r"\approx", "<=>": r"\iff", "<->": r"\iff",
    "=>": r"\implies", "==>": r"\implies", "->": r"\to", "-->": r"\to", "+/-": r"\pm", "...": r"\ldots", "%": r"\%",
    "%\n": "", "<<": r"\ll", ">>": r"\gg",
}  # fmt: skip
_HAS_COMMAND = frozenset("sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan exp ln log lg det dim ker "
                         "deg arg gcd max min sup inf Pr".split())  # fmt: skip
_FUNCTIONS = {
    typed: "\\" + name if name in _HAS_COMMAND else rf"\operatorname{{{name}}}"
    for typed, name in ({name: name for name in FUNCTIONS} | SPELLINGS).items()
}
_FENCES = {"abs": ("|", "|"), "norm": (r"\|", r"\|"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_ROOTS = {"sqrt": r"\sqrt", "cbrt": r"\sqrt[3]"}
_WORDS = {
    **{name: "\\" + name for name in GREEK if name not in ("xi", "nu", "Xi")},  # those are as often products
    **{name: "\\" + name for name in ("sum", "prod", "int", "lim", "limsup", "liminf", "infty", "nabla")},
    **{word: rf"\text{{ {word} }}" for word in ("and", "or", "if", "for", "iff")},
    "infinity": r"\infty", "Pi": r"\pi", "mod": r"\bmod", "eps": r"\epsilon",
}  # fmt: skip
# Someone who writes commands would have written one for these.
_PLAIN_WORDS = {"inf": r"\infty", "oo": r"\infty", "in": r"\in"}
MATH_WORDS = frozenset({*_FUNCTIONS, *_FENCES, *_ROOTS, *_WORDS, *_PLAIN_WORDS, "binom"})
_RUN_TOGETHER = re.compile(
    r"([a-z]??)(sqrt|(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|log|ln|exp|pi)((?:[a-z]|theta|pi)?|[a-z](?:sin|cos)[a-z]?)"
)
_VERBATIM = TEXT_COMMANDS.union(
    "\\" + name
    for name in "qvar begin end label tag color textcolor operatorname hspace vspace require ref eqref "
    "mathrm mathbf mathit mathsf mathtt mathcal mathbb mathfrak mathscr".split()
)
_ENDS_DIVISOR = (*"+-*×·÷=<>,)]}", "<=", ">=", r"\div", r"\times", r"\cdot")
_ENDS_OPERAND = ("", ")", "]", "}", ",", "=", "^", "_")


def to_latex(typed: str, plain: bool) -> str:
    """`plain` says that the user wrote no commands, so that braces and `~` are meant as they look."""
    return _Typing(typed, plain).convert(_TOKEN.findall(typed))


def is_run_together(word: str) -> bool:
    """Whether this is like `sinx` or `xlnx`, and not like `cost` or `using`."""
    parts = _RUN_TOGETHER.fullmatch(word)
    return parts is not None and word != "cost" and set(parts[1] + parts[3][:1]) <= set("xyztnrp")


def _is_number(token: str) -> bool:
    return token[-1:].isdigit() and token.isascii() and token[0] in ".0123456789"


def _bracket_a_fraction(stream: Stream) -> None:
    """After a division sign, a slash makes a fraction: 2/3 ÷ 3/8 is not ((2/3)/3)/8."""
    stream.skip_spaces()
    depth, slashes, at = 0, 0, len(stream.rest)
    while at and at > len(stream.rest) - 100:
        token = stream.rest[at - 1]
        is_sign = token == "-" and (at == len(stream.rest) or stream.rest[at] in ("/", "^"))
        is_gap = token.isspace() and not (stream.rest[at].isdigit() and stream.rest[at - 3 : at - 2] == ["/"])
        if not depth and not is_sign and (is_gap or token in _ENDS_DIVISOR):
            break
        depth += (token in ("(", "{")) - (token in (")", "}"))
        slashes, at = slashes + (token == "/" and not depth), at - 1
    if slashes == 1 and not depth:
        stream.rest[at:] = [")", *stream.rest[at:], "("]


class _Typing:
    def __init__(self, source: str, plain: bool) -> None:
        self.source, self.plain, self.depth = source, plain, 0

    def convert(self, tokens: list[str]) -> str:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise FormulaError(f"this is nested more than {MAX_DEPTH} deep", self.source)
        stream, nesting = Stream(tokens), int(self.depth > 1)
        output: list[str] = []
        while stream:
            token = stream.take()
            nesting += (token in ("(", "[", "{", r"\{")) - (token in (")", "]", "}", r"\}"))
            previous = output[-1] if output else ""
            if token in ("÷", r"\div"):
                _bracket_a_fraction(stream)
            if token in ("^", "_", "**"):
                output += ["_" if token == "_" else "^", self._script(stream, token != "_", previous)]
            elif _is_number(token):
                output.append(self._number(token, stream, output, nesting))
            elif token[0].isalpha() and token.isascii():
                output += self._word(token, stream, previous)
            elif token[0] == "\\":
                output += self._command(token, stream)
            else:
                output += self._sign(token, stream, previous)
        self.depth -= 1
        return join(output)

    def _operand(self, stream: Stream) -> list[str]:
        """The tokens of the one thing that a script or a root applies to."""
        stream.skip_spaces()
        token = stream.take()
        if token in ("(", "{"):
            return stream.until(")", "(") if token == "(" else stream.until("}")
        if token == "-" and stream and (stream.rest[-1][0].isalnum() or stream.rest[-1][0] in "(\\."):
            if stream.peek() == "(":
                return [token, "(", *self._operand(stream), ")"]
            return [token, *self._operand(stream)]
        if self.plain and token in ("inf", "oo"):
            return [token]
        if (token in MATH_WORDS and token not in _WORDS) or token == r"\sqrt":
            if stream.peek() == "(":
                return [token, "(", *self._operand(stream), ")"]
        elif token.isalpha() and token not in _WORDS and len(token) > 1:
            stream.push([token[1:]])
            return [token[0]]
        return [token] if token else []

    def _script(self, stream: Stream, raised: bool, base: str) -> str:
        following = stream.peek()
        if following in ("", "}", "^", "_", "**") or (following[0] == "\\" and following != r"\sqrt"):
            return ""
        if self.plain and not raised and following.isalpha() and stream.peek(1) not in ("_", "^"):
            stream.skip_spaces()
            return "{" + self.convert([stream.take()]) + "}"  # a_ij, but a_nx^n
        tokens, floors = self._operand(stream), 0
        if (
            self.plain
            and base[-1:] == "e"
            and _is_number(tokens[-1] if tokens else "")
            and stream.rest[-1:] in (["x"], ["t"])
        ):
            tokens.append(stream.take())  # nobody types e^2x for e²·x
        # A tower groups to the right.
        while raised and following != "{" and stream.rest[-1:] in (["^"], ["**"]):
            if not floors and following == "(":
                tokens = ["(", *tokens, ")"]
            stream.take()
            bracketed = stream.peek() in ("(", "{")
            floor = self._operand(stream)
            tokens += ["^", "{", *(["(", *floor, ")"] if bracketed and stream.peek() == "^" else floor)]
            floors += 1
        return "{" + self.convert(tokens + ["}"] * floors) + "}"

    def _number(self, token: str, stream: Stream, output: list[str], nesting: int) -> str:
        if "e" in token.lower():
            mantissa, exponent = token.lower().split("e")
            return rf"({mantissa}\times 10^{{{exponent.lstrip('+')}}})"
        coming = stream.rest[:-6:-1] + [""] * 5
        if self.plain and coming[:3] == [" ", "x", " "] and _is_number(coming[3]):
            stream.rest[-2] = "*"
        if token.isdigit():
            if self.plain and coming[0] == "C" and coming[1].isdigit():
                del stream.rest[-2:]
                return rf"\binom{{{token}}}{{{coming[1]}}}"
            if coming[0] == " " and coming[1].isdigit() and coming[2] == "/" and coming[3].isdigit():
                del stream.rest[-4:]
                return rf"{token}\frac{{{coming[1]}}}{{{coming[3]}}}"
            if len(token) <= 3 and token[0] != "0" and not nesting and output[-1:] != [","]:
                token += _thousands(stream)
        previous = output[-1] if output else ""
        if self.plain and token.isdigit() and len(previous) == 1 and previous.isalpha():
            is_base = coming[0] == "^" and not coming[1].isdigit()  # n2^n, but x1^2
            return token if is_base else f"_{{{token}}}"
        # math-core would join `2 3` into 23.
        return token + r"\," if self.plain and coming[0].isspace() and _is_number(coming[1]) else token

    def _word(self, word: str, stream: Stream, previous: str) -> list[str]:
        called = stream.peek() == "("
        if word in _ROOTS:
            return [_ROOTS[word], "{", self.convert(self._operand(stream)), "}"]
        if word in _FENCES and called:
            return [r"\left", _FENCES[word][0], " ", self.convert(self._operand(stream)), r"\right", _FENCES[word][1]]
        if word == "binom" and called:
            inner = Stream(self._operand(stream))
            return [r"\binom{", self.convert(inner.until(",")), "}{", self.convert(inner.rest[::-1]), "}"]
        if word == "lim":
            return [r"\lim", *self._approach(stream)]
        if word == "log" and stream.rest[-2:] in (["(", "2"], ["(", "10"]):
            return [rf"\log_{{{stream.take()}}}"]
        if self.plain and word in _PLAIN_WORDS and (word != "in" or previous.isspace()):
            return [_PLAIN_WORDS[word]]
        if word in _FUNCTIONS or word in _WORDS:
            return [_FUNCTIONS.get(word) or _WORDS[word]]
        if (is_run_together(word) or word == "cost") and (parts := _RUN_TOGETHER.fullmatch(word)):
            stream.push([part for part in parts.groups() if part])
            return []
        if called and len(word) > 2 and word.istitle():
            return [rf"\operatorname{{{word}}}"]
        # A word is one name: as a product of letters it would equal its anagrams.
        if len(word) > 3 and word[1:].islower() and re.search("[eiou]", word) and list(word) != sorted(word):
            return [rf"\text{{{word}}}"]
        return [word]

    def _approach(self, stream: Stream) -> list[str]:
        """The `x -> 0+` of a limit typed with no subscript."""
        if stream.peek() == "(" and stream.peek(2) in ("->", "→"):
            return ["_{", self.convert(self._operand(stream)), "}"]
        if stream.peek(1) not in ("->", "→", r"\to"):
            return []
        tokens = []
        for _ in range(2):
            stream.skip_spaces()
            tokens.append(stream.take())
        stream.skip_spaces()
        while stream and not stream.rest[-1].isspace() and stream.rest[-1] != "(":
            tokens.append(stream.take())
        if tokens[-1] in "+-" and tokens[-2] != "^":
            tokens.insert(-1, "^")
        return ["_{", self.convert(tokens), "}"]

    def _command(self, command: str, stream: Stream) -> list[str]:
        if command in _VERBATIM and stream.peek() == "{":
            inside = "".join(stream.argument())
            # Two upright letters, as in `\mathrm{mc}^2`, are a product unless they are a function or a unit.
            is_product = (
                command == r"\mathrm"
                and re.fullmatch("(?!d|[ckm][mg]|id|im|op)[a-z]{2}", inside)
                and inside not in _FUNCTIONS
            )
            return [inside] if is_product else [command, "{", inside, "}"]
        if command == r"\sqrt":
            index = stream.optional()
            root = [command] if index is None else [command, "[", self.convert(index), "]"]
            if self.plain or stream.peek() == "(":
                return [*root, "{", self.convert(self._operand(stream)), "}"]
            return root
        if command == r"\frac" and self.plain:  # from ½
            return [command, "{", *stream.argument(), "}{", *stream.argument(), "}"]
        return [command]

    def _sign(self, sign: str, stream: Stream, previous: str) -> list[str]:
        following = stream.rest[-1] if stream else ""
        if sign == "%" and self.plain and _is_number(stream.peek()):
            return [r"\bmod"]
        if sign == "=>" and not re.search("[<>=≤≥]", self.source.replace("=>", "")) and _is_number(stream.peek()):
            return [r"\ge"]
        if sign in "+-" and not stream.peek() and _is_number(previous) and re.search("->|→|\\\\to", self.source):
            return [f"^{{{sign}}}"]  # x -> 0+
        if sign in _OPERATORS:
            return [_OPERATORS[sign]]
        if sign[0] == "?" and len(sign) > 1:
            return [rf"\text{{{sign}}}"]
        if sign == "*" and previous and stream.peek() not in _ENDS_OPERAND:
            return [r"\cdot"]
        if sign == "!" and following == "=" and self._means_unequal(previous):
            stream.take()
            return [r"\ne"]
        if sign == "+" and following == "-" and (not previous.strip() or previous == "=") and self.plain:
            if previous != " " or stream.rest[-2:-1] == [" "] or self.source.count("= +-"):
                stream.take()
                return [r"\pm"]
        if sign in "ΣΠ" and (following == "_" or (self.plain and stream.peek()[:1].isalnum())):
            return [r"\sum" if sign == "Σ" else r"\prod"]
        if self.plain and sign == "~":
            return [r"\sim"]
        if self.plain and sign in "[{" and stream.peek() == sign and (matrix := self._matrix(sign, stream)):
            return [matrix]
        if self.plain and sign == "{":
            inner = stream.until("}")
            if {",", "|", ":"} & set(inner):
                return [r"\{", self.convert(inner), r"\}"]
            brackets = "()" if {"+", "-"} & set(inner[1:]) else "{}"
            return [brackets[0], self.convert(inner), brackets[1]]
        return [sign]

    def _means_unequal(self, previous: str) -> bool:
        """`x != 3` and `x!=3`, but not `5!=120` or `n!=n(n-1)!`."""
        return previous.isspace() or (
            self.plain and previous.isalpha() and self.source.count("!") == self.source.count("!=")
        )

    def _matrix(self, opening: str, stream: Stream) -> str:
        closing = "]" if opening == "[" else "}"
        trial = Stream(stream.rest[::-1])
        rows: list[list[list[str]]] = []
        while trial.accept(opening):
            cells = Stream(trial.until("}") if opening == "{" else trial.until("]", "["))
            rows.append([])
            while cells:
                rows[-1].append(cells.until(","))
            trial.accept(",")
        if len(rows) < 2 or not trial.accept(closing):
            return ""
        stream.rest = trial.rest
        body = r" \\ ".join(" & ".join(map(self.convert, cells)) for cells in rows)
        return rf"\begin{{pmatrix}}{body}\end{{pmatrix}}"


def _thousands(stream: Stream) -> str:
    """The rest of a number like 1,234,567. A list such as 1,234,56 is left alone."""
    at = len(stream.rest)
    while at > 1 and stream.rest[at - 1] == "," and re.fullmatch(r"\d{3}(\.\d+)?", stream.rest[at - 2]):
        at -= 2
    if at and stream.rest[at - 1] == "," and at > 1 and not stream.rest[at - 2].isspace():
        return ""
    digits = "".join(token for token in stream.rest[at:][::-1] if token != ",")
    del stream.rest[at:]
    return digits
