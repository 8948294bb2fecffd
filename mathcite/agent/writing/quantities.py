"""A model's working on a word problem, as named quantities and equations. None of its arithmetic is kept."""

import itertools
import re
from dataclasses import dataclass, field
from fractions import Fraction

from mathcite.formulas.printing import to_latex
from mathcite.formulas.tree import BLANK, Node, function, relation
from mathcite.tools.working.reading.claims import readable
from mathcite.tools.working.reading.units import in_symbols

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,30})(?:\.\d{1,30})?|\.\d{1,30}"
_NAME = r"(?!(?:is|are|was|were|has|have|had|be|by|of|to|so|and|gets?)\b)[A-Za-z][A-Za-z0-9_]{0,29}\b"
_ATOM = rf"(?:[-(] ?)*+(?:(?:{_NUMBER})(?:%|[a-z]\b| \d+/\d+)?|{_NAME})(?: ?\))*+"
_SIDE = rf"{_ATOM}(?:(?: ?[-+*/×÷^] ?|(?=\()){_ATOM})*+"
_EQUATION = re.compile(rf"(?<![\w.]){_SIDE}(?: ?[=≈] ?{_SIDE})+")
_TOKEN = re.compile(rf"(?P<number>(?:(?<![\w)] )(?<![\w)])-)?(?:{_NUMBER}))|(?P<name>{_NAME})")
_ANSWER = re.compile(rf"answer is:? \$?(?:(?P<number>-?(?:{_NUMBER})(?:/[1-9]\d*)?)|(?P<name>{_NAME}))", re.I)
_DESCRIBED = re.compile(r"\b(?:[Tt]he|[Hh]er|[Hh]is|[Tt]heir) (?:number of )?([A-Za-z ]{3,45}?) (?:is|are|was|were) $")
_COUNTED = re.compile(r" (?!(?:per|for|and|the|more|each|left|with)\b)([a-z]{3,20})\b")
_NAMING = frozenset(
    "total number amount cost price difference between and of the in on for per left remaining now at first new income "
    "profit he she they has had have all each time age sum".split()
)
_IN_WORDS = re.compile(
    r"\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|dozen|half|twice|double|triple)", re.I
)
_KNOWN = ("sqrt", "pi", "floor", "ceil", "min", "max", "gcd", "lcm", "abs")
_CONVERSIONS, _MOST_EQUATIONS = (60, 100, 1000), 40


def _value(text: str) -> Fraction | None:
    is_plain = re.fullmatch(rf"-?(?:{_NUMBER})(?:/[1-9]\d*)?", text := text.strip().rstrip("%"))
    top, _, bottom = text.replace(",", "").partition("/")
    return Fraction(top) / int(bottom or 1) if is_plain else None


def numbers_in(text: str) -> set[Fraction | None]:
    return set(map(_value, re.findall(_NUMBER, text)))


@dataclass
class Formulation:
    given: set[Fraction | None]  # the problem's own numbers
    equations: list[Node] = field(default_factory=list)
    labels: dict[Node, str] = field(default_factory=dict)
    wanted: Node | None = None
    _named: dict[str, Node] = field(default_factory=dict)
    _claimed: dict[Fraction, Node] = field(default_factory=dict)  # the model's own value for each quantity

    def _new(self, name: str, description: str = "") -> Node:
        quantity = Node("index", "", (Node("variable", "q"), Node("number", str(len(self.labels) + 1))))
        self.labels[quantity] = name.replace("_", " ").strip() or description
        self._named[name] = quantity
        return quantity

    def _tree(self, side: str) -> Node | None:
        def placed(token: re.Match[str]) -> str:
            if token["name"] in _KNOWN:
                return token[0]
            if name := token["name"]:
                return f" {to_latex(self._named.get(name) or self._new(name))} "
            # A number that the model worked out stands for that quantity, whose true value may be another.
            value, before, after = _value(token[0]), side[: token.start()], side[token.end() :]
            is_in_a_fraction = re.match(r" \d+/|/\d", after) or re.search(r"\d/$", before)
            is_literal = after[:1] == "%" or (is_in_a_fraction and len(token[0]) == 1)
            is_literal = is_literal or (before.rstrip().endswith(("/", "÷")) and value in _CONVERSIONS)
            if value is None or value not in self._claimed or value in self.given or is_literal:
                return token[0].replace(",", "")
            return f" {to_latex(self._claimed[value])} "

        def named(fraction: re.Match[str]) -> str:
            value = _value(fraction[0])
            if value is None or value.denominator == 1 or value not in self._claimed:
                return fraction[0]
            self._named[name := f"fraction_{len(self._named)}"] = self._claimed[value]
            return name

        side = re.sub(r"(?<![\d./])\d+/\d+(?![\d.])", named, side)
        return readable(re.sub(r"(?<=\}) *(?=\()", " * ", _TOKEN.sub(placed, side)))

    def add(self, equation: str, description: str) -> None:
        sides = [side.strip() for side in re.split("[=≈]", equation)]
        name = sides.pop(0) if re.fullmatch(_NAME, sides[0]) else ""
        claimed = _value(sides[-1])
        if (
            name in self._named
            and claimed is not None
            and any(self._named[name] in each.walk() for each in self.equations)
        ):
            if len(sides) == 1 or not any(each.children[0] == self._named[name] for each in self.equations):
                self._claimed[claimed] = self._named[name]  # it has solved for it
                return
        known = set(self.labels)
        first = self._tree(sides[0])
        if first is None:
            return
        is_open = any(part in self.labels and not self._is_defined(part) for part in first.walk())
        if is_open and len(sides) > 1 and (other := self._tree(sides[-1])) is not None:
            self.equations.append(relation("=", first, other))
        elif name or claimed is not None:
            is_awaited = self._named.get(name) in known and name and not self._is_defined(self._named[name])
            self.wanted = self._named[name] if is_awaited else self._new(name, description)
            self.equations.append(relation("=", self.wanted, first))
            if claimed is not None:
                self._claimed[claimed] = self.wanted

    def _is_defined(self, quantity: Node) -> bool:
        own = next((each for each in self.equations if each.children[0] == quantity), None)
        is_solved = quantity in self._claimed.values()
        return is_solved or (
            own is not None
            and not any(part in self.labels and part not in self._claimed.values() for part in own.children[1].walk())
        )

    def conclude(self, answer: re.Match[str]) -> None:
        value, last = _value(answer["number"] or ""), next(reversed(self._claimed), None)
        self.wanted = self._named.get(answer["name"], self.wanted) if value is None else self._claimed.get(value)
        if value is not None and self.wanted is None and last is not None and abs(value - last) < 1 and value % 1 == 0:
            rounded = function("ceil" if value > last else "floor", self._claimed[last])
            self.wanted = self._new("rounded")
            self.equations.append(relation("=", self.wanted, rounded))

    def needed(self) -> list[Node]:
        """The equations that the answer rests on."""
        quantities, found = {self.wanted}, list[Node]()

        def bears_on_it(equation: Node) -> bool:
            head = equation.children[0]
            if head in self.labels and self._is_defined(head):
                return head in quantities
            return any(part in quantities for part in equation.walk())

        while more := [each for each in self.equations if each not in found and bears_on_it(each)]:
            found += more
            quantities.update(part for each in more for part in each.walk() if part in self.labels)
        return [each for each in self.equations if each in found]

    def is_about(self, problem: str) -> bool:
        """Whether it has any of the problem's numbers. A small model sometimes works an example from its prompt."""
        used = {
            _value(part.text)
            for equation in self.needed()
            for part in equation.substitute(dict.fromkeys(self.labels, BLANK)).walk()
        }
        scaled = {value * scale for value in self.given if value for scale in (1, 100, Fraction(1, 100))}
        return not scaled or bool(used & scaled) or bool(_IN_WORDS.search(problem) and used & set(range(2, 13)))

    def latex(self, node: Node) -> str:
        needed = self.needed()
        shown = [part for part in self.labels if any(part in equation.walk() for equation in needed)]
        labels = [self.labels[part] or ("answer" if part == self.wanted else "quantity") for part in shown]
        latex = to_latex(node)
        for place, (part, label) in enumerate(zip(shown, labels, strict=True)):
            name = label if len(label) == 1 else rf"\text{{{label}}}"
            name += f"_{{{labels[:place].count(label) + 1}}}" * (labels.count(label) > 1)
            if len(label) > 1:  # words side by side don't read as a product
                latex = re.sub(r"(?<=[\d})]) (?=" + re.escape(to_latex(part)) + ")", r" \\cdot ", latex)
            latex = latex.replace(to_latex(part), name)
        return latex


def formulation(problem: str, working: str) -> Formulation:
    text = re.sub(r"\\(?:text|mathrm|boxed)\{([^{}]*)\}|\\[()\[\]]|\\?\$|\\left|\\right", r"\1", working)
    text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1) / (\2))", text)
    text = in_symbols(re.sub(r"\\times|\\cdot", "*", text).replace(r"\div", "/").replace(r"\%", "%"))
    text = re.sub(r"[ \t]+", " ", re.sub(r"^ *[-*] ", "", text, flags=re.M))
    found = Formulation(numbers_in(problem))
    for equation in itertools.islice(_EQUATION.finditer(text), _MOST_EQUATIONS):
        before, after = text[max(0, equation.start() - 100) : equation.start()], text[equation.end() :]
        described = _DESCRIBED.search(before) or _COUNTED.match(after)
        words = described[1].lower().split() if described else []
        # A name is shown, so all its words but one are the problem's own, or ones that any quantity may have.
        is_own = sum(word not in _NAMING and word[:4] not in problem.lower() for word in words) <= (len(words) > 1)
        found.add(equation[0], " ".join(words) * is_own)
    for answer in list(_ANSWER.finditer(text))[-1:]:
        if not _EQUATION.match(text, answer.start(answer.lastindex or 0)):
            found.conclude(answer)
    return found
