"""What is assumed of the variables: `x > 0`, `n integer`, `z \\in \\mathbb{C}`, `n = 1, 2, 3, \\dots`, `A matrix`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from mathcite.errors import FormulaError
from mathcite.formulas.formula import parse
from mathcite.formulas.tree import DOTS, ONE, TWO, ZERO, Node, relation

_SIGNS = {"positive": ">", "negative": "<", "nonnegative": "≥", "nonpositive": "≤", "nonzero": "≠"}
_TYPES = {"integer": "ℤ", "whole": "ℤ", "natural": "ℕ", "real": "ℝ", "complex": "ℂ", "odd": "ℤ", "even": "ℤ"}
_OTHER_TYPES = {"matrix": "matrix", "matrice": "matrix", "vector": "vector", "operator": "other", "element": "other",
                "set": "other", "permutation": "other", "quaternion": "other"}  # fmt: skip
ADJECTIVE = "|".join([*_SIGNS, *_TYPES, *_OTHER_TYPES, "number", "square", "group"])
_IN_WORDS = re.compile(rf"(.+?)\s+(?:(?:is|are|be)\s+)?(?:an?\s+)?((?:(?:{ADJECTIVE})s?\s*)+)")


@dataclass
class Assumptions:
    facts: list[Node] = field(default_factory=list)
    integers: set[Node] = field(default_factory=set)
    complexes: set[Node] = field(default_factory=set)
    reals: set[Node] = field(default_factory=set)
    others: dict[Node, str] = field(default_factory=dict)  # letters that are not numbers

    def add(self, statement: Node) -> bool:
        """False if it is not a statement that can be assumed."""
        if statement.kind in ("list", "chain") or statement.text == "and":
            return all(map(self.add, statement.children))
        if statement.kind == "logic" and statement.text in ("or", "not"):
            self.facts.append(statement)
            return True
        if statement.kind != "relation":
            return False
        left, right = statement.children
        for name in left.children if left.kind == "list" else [left]:
            if statement.text == "∈" and right.kind in ("constant", "mark", "index"):
                if not self._add_member(name, right):
                    return False
            elif statement.text == "=" and right.kind == "list" and DOTS in right.children:
                if not self._add_counter(name, right.children):
                    return False
            else:
                self.facts.append(relation(statement.text, name, right))
                if name.kind == "function" and name.text in ("Re", "Im"):
                    self.complexes.update(part for part in name.walk() if part.kind == "variable")
        return True

    def _add_member(self, name: Node, numbers: Node) -> bool:
        if numbers.kind != "constant":  # ℝ⁺, ℕ₀
            mark = numbers.text or numbers.children[1].text
            sign = {"+": ">", "−": "<", "∗": "≠", "0": "≥"}.get(mark)
            if sign is None or numbers.children[0].text not in ("ℝ", "ℤ", "ℕ"):
                return False
            self.facts.append(relation(sign, name, ZERO))
            numbers = Node("constant", "ℤ") if mark == "0" else numbers.children[0]
        if numbers.text not in ("ℕ", "ℤ", "ℝ", "ℂ") or name.kind not in ("variable", "index"):
            return False
        {"ℂ": self.complexes, "ℝ": self.reals}.get(numbers.text, self.integers).add(name)
        if numbers.text == "ℕ":
            self.facts.append(relation("≥", name, ONE))
        return True

    def _add_counter(self, name: Node, values: tuple[Node, ...]) -> bool:
        listed = [value.text for value in values[: values.index(DOTS)]]
        if (
            not listed
            or not all(map(str.isdigit, listed))
            or [int(n) - int(listed[0]) for n in listed] != list(range(len(listed)))
        ):
            return False
        self.integers.add(name)
        self.facts.append(relation("≥", name, values[0]))
        if values[-1] != DOTS:
            self.facts.append(relation("≤", name, values[-1]))
        return True

    def add_words(self, names: Iterable[Node], words: Iterable[str]) -> bool:
        for name, word in ((name, word.removesuffix("s")) for word in words for name in names):
            if name.kind not in ("variable", "index"):
                return False
            if word in _SIGNS:
                self.facts.append(relation(_SIGNS[word], name, ZERO))
            elif word in _OTHER_TYPES:
                self.others[name] = _OTHER_TYPES[word]
            elif word in _TYPES:
                self._add_member(name, Node("constant", _TYPES[word]))
            if word in ("odd", "even"):
                self.facts.append(relation("=", Node("operation", "mod", (name, TWO)), ONE if word == "odd" else ZERO))
        return True


def read_assumptions(texts: Iterable[str]) -> Assumptions:
    assumptions = Assumptions()
    for text in [texts] if isinstance(texts, str) else texts:
        plain = re.sub(r"\\text\s*\{([^{}]*)\}", r" \1 ", text.replace("$", "")).replace("non-", "non").strip()
        if worded := _IN_WORDS.fullmatch(plain):
            names = parse(re.sub(r",?\s+and\s+", ",", worded[1])).opt
            read = names is not None and assumptions.add_words(
                names.children if names.kind == "list" else [names], worded[2].split()
            )
        else:
            statement = parse(text).opt
            read = statement is not None and assumptions.add(statement)
        if not read:
            raise FormulaError("an assumption is a statement like `x > 0` or `n integer`", text)
    return assumptions
