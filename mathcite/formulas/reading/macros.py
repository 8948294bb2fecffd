"""User-defined commands. They are expanded here, within a budget: math-core can crash on a recursive one."""

import re
from typing import NamedTuple

from mathcite.errors import FormulaError
from mathcite.formulas.reading.tokens import Stream, is_word_command, join, tokenize

# Stands for a line break that an expansion swallowed: it counts as a line, but never ends a paragraph.
SOFT_BREAK = "\v"
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_PROGRAMMING = re.compile(r"\\(@[a-z]|if(?!f\b)|csname|expandafter|futurelet)")
_BUDGET, _BUDGET_A_TOKEN = 20_000, 20

_NEW_COMMANDS = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_DOCUMENT_COMMANDS = {rf"\{verb}DocumentCommand" for verb in ("New", "Renew", "Provide", "Declare")}
DEFINERS = frozenset(
    _NEW_COMMANDS
    | {r"\def", r"\gdef", r"\edef", r"\xdef", r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"}
    | _DOCUMENT_COMMANDS
    | {r"\newenvironment", r"\renewenvironment"}
)
# An environment that only wraps a standard one, unless that is for looks: a home-made `proof` keeps its name.
_WRAPS = re.compile(r"\\\[|\\begin\s*\{(?!(?:triv)?list|quot|cent|desc|mini|tcol|md|fram|shad|lrbox|adjust)(\w+)")
# Authors redefine these for looks, and the standard meaning is the one to index.
_KEPT = frozenset(
    "\\" + name
    for name in "begin end mathbb mathcal mathbf mathrm mathfrak mathscr frac binom sqrt left right text emph item "
    "label ref eqref cref autoref cite input include section subsection chapter operatorname proof".split()
)


class Macro(NamedTuple):
    body: list[str]
    arity: int = 0
    default: list[str] | None = None  # of the first argument, which is then optional
    is_sized: bool = False  # a star or a size in brackets may come first


class Macros:
    """A table of definitions that grows as text is expanded."""

    def __init__(self, inherited: Macros | None = None) -> None:
        self.table: dict[str, Macro] = dict(inherited.table) if inherited else {}

    def learn(self, preamble: str) -> None:
        """Take the definitions from text that prints nothing."""
        stream = Stream(tokenize(preamble))
        while stream:
            if (token := stream.take()) in DEFINERS:
                self._define(token, stream)

    def expand(self, latex: str, learns: bool = True) -> str:
        """The text with its definitions learned and removed, and every known macro replaced.

        Lines keep their numbers.
        """
        definers = DEFINERS if learns else frozenset()
        if definers.isdisjoint(names := _COMMAND.findall(latex)) and self.table.keys().isdisjoint(names):
            return latex
        tokens = tokenize(latex)
        stream, budget = Stream(tokens), _BUDGET + _BUDGET_A_TOKEN * len(tokens)
        output: list[str] = []
        unread = len(tokens)  # tokens of the source itself, under those pushed back
        while stream:
            token = stream.take()
            if token in (r"\begin", r"\end") and token in self.table:
                token = self._environment(token, stream)
            if (token not in self.table and token not in definers) or token in (r"\begin", r"\end"):
                output.append(token)
                unread = min(unread, len(stream.rest))
                continue
            if token in definers:
                self._define(token, stream)
                body = []
            else:
                body = self._call(self.table[token], stream, budget)
            if len(stream.rest) < unread:
                consumed = tokens[len(tokens) - unread : len(tokens) - len(stream.rest)]
                body += SOFT_BREAK * sum(part.count("\n") + part.count(SOFT_BREAK) for part in consumed)
                unread = len(stream.rest)
            budget -= len(body) + 1
            if budget < 0:
                raise FormulaError(f"the macro {token} expands without end", latex, max(0, latex.find(token)))
            stream.push(body)
        return join(output)

    def _environment(self, edge: str, stream: Stream) -> str:
        """`\\begin{name}` as one token, if the name is one that has been defined."""
        ahead = "".join(stream.rest[:-40:-1])
        name = edge + ahead[: ahead.find("}") + 1]
        if name == edge or name not in self.table:
            return edge
        stream.argument()
        return name

    @staticmethod
    def _call(macro: Macro, stream: Stream, budget: int) -> list[str]:
        arguments = []
        if macro.is_sized and not stream.accept("*"):
            stream.optional()
        if macro.default is not None:
            given = stream.optional()
            arguments.append(macro.default if given is None else given)
        arguments += [stream.argument() for _ in range(macro.arity - len(arguments))]
        body: list[str] = []
        template = iter(macro.body)
        for token in template:
            if token == "#" and (token := next(template, "")) in "123456789"[: len(arguments)] and token:
                body += arguments[int(token) - 1]
                if len(body) > budget:
                    break
            else:
                body.append(token)
        return [token.replace("\n", " ").replace(SOFT_BREAK, " ") for token in body]

    def _define(self, definer: str, stream: Stream) -> None:
        stream.accept("*")
        name = join(stream.argument()).strip()
        if definer.endswith("def"):
            parameters = [token for token in stream.until("{") if not token.isspace()]
            macro = Macro(stream.until("}"), parameters.count("#"))
            if len(parameters) != 2 * macro.arity:
                return  # delimited parameters
        elif definer == r"\let":
            stream.accept("=")
            target = stream.argument()
            macro = Macro(target) if join(target) in _KEPT else self.table.get(join(target), Macro(target))
        elif definer == r"\DeclareMathOperator":
            macro = Macro([r"\operatorname", "{", *stream.argument(), "}"])
        elif definer == r"\DeclarePairedDelimiter":
            macro = Macro([*stream.argument(), "#", "1", *stream.argument()], 1, is_sized=True)
        elif definer in _DOCUMENT_COMMANDS:
            kinds = re.fullmatch(r"(?:O\{([^{}]*)\})?(m*)", "".join(join(stream.argument()).split()))
            body = stream.argument()
            if not kinds:
                return
            default = None if kinds[1] is None else tokenize(kinds[1])
            macro = Macro(body, len(kinds[2]) + (default is not None), default)
        else:
            arity = join(stream.optional() or "0").strip()
            default = stream.optional()
            macro = Macro(stream.argument(), int(arity) if arity in tuple("0123456789") else 0, default)
            if definer not in _NEW_COMMANDS:
                self._define_environment(name, macro, Macro(stream.argument()))
                return
        if definer == r"\providecommand" and name in self.table:
            return
        if _PROGRAMMING.search(join(macro.body)):
            self.table.pop(name, None)  # only TeX could run it, so it stays a symbol
        elif is_word_command(name) and name not in _KEPT and not self._leads_back(name, macro):
            self.table[name] = macro

    def _define_environment(self, name: str, begin: Macro, end: Macro) -> None:
        inner = _WRAPS.search(join(begin.body))
        if inner and inner[1] != name and name != "proof" and not _PROGRAMMING.search(join(begin.body + end.body)):
            self.table |= {rf"\begin{{{name}}}": begin, rf"\end{{{name}}}": end}
            self.table |= dict.fromkeys((r"\begin", r"\end"), Macro([]))  # so that `expand` looks at environments

    def _leads_back(self, name: str, macro: Macro) -> bool:
        # `\let\old\x \def\x{\old…}` wraps a built-in command, which then keeps its own meaning.
        return macro.body == [name] or any(self.table.get(token) == Macro([name]) for token in macro.body)
