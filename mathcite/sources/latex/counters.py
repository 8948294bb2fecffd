"""LaTeX's counters, as a preamble sets them up."""

import re
from collections import Counter

from mathcite.formulas.reading.macros import Macros
from mathcite.formulas.reading.tokens import join
from mathcite.sources.documents import KIND_BY_NAME, Kind
from mathcite.sources.latex.prose import to_markdown
from mathcite.sources.leads import counted

LEVELS = ("part", "chapter", "section", "subsection", "subsubsection")
STYLES = {"arabic": "1", "alph": "a", "Alph": "A", "roman": "i", "Roman": "I"}
_GROUP = r"\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
_OPTION = r"\s*(?:\[([^\]]*)\])?"
_NEW_THEOREM = re.compile(rf"\\(?:sp)?newtheorem(\*?){_GROUP}{_OPTION}{_GROUP}{_OPTION}")
_DECLARED = re.compile(
    rf"\\declaretheorem{_OPTION}{_GROUP}{_OPTION}|\\(?:newtcbtheorem|NewTcbTheorem){_OPTION}{_GROUP}{_GROUP}"
)
_WITHIN = re.compile(rf"\\(numberwithin|counterwithin|counterwithout)\*?{_GROUP}{_GROUP}")
_CLASS = re.compile(rf"\\documentclass{_OPTION}{_GROUP}")
_SHOWN = re.compile(rf"\\({'|'.join(STYLES)})\s*\{{(\w+)\}}|\\the([a-zA-Z]+)")


class Counters:
    def __init__(self, preamble: str, macros: Macros) -> None:
        self.document_class = found[2].strip() if (found := _CLASS.search(preamble)) else ""
        self.has_chapters = bool(re.search("book|report|rep$|memoir|thesis|mono", self.document_class))
        self.values: Counter[str] = Counter()
        self.lettered = ""  # the level that counts appendices
        # For each theorem-like environment: the word that it prints, and its counter if it has one.
        self.theorems: dict[str, tuple[str, str]] = {}
        self._macros = macros
        self._forms = {name[4:]: join(macro.body) for name, macro in macros.table.items() if name.startswith(r"\the")}
        self._within = {"subsection": "section", "subsubsection": "subsection"}
        if self.has_chapters:
            self._within |= dict.fromkeys(("section", "equation", "figure", "table"), "chapter")
        self._declare(preamble)

    def _declare(self, preamble: str) -> None:
        for star, name, shared, printed, within in _NEW_THEOREM.findall(preamble):
            self._theorem(name, printed, "" if star else shared or name, within)
        for before, name, after, box_options, box, box_word in _DECLARED.findall(preamble):
            pairs = (option.partition("=") for option in f"{before},{after},{box_options}".split(","))
            options = {key.replace(" ", ""): value.strip(" \n{}") for key, _, value in pairs}

            def option(*keys: str, options: dict[str, str] = options) -> str:
                return next((options[key] for key in keys if key in options), "")

            counter = option("sibling", "numberlike", "sharenumber", "usecounterfrom") or name or box
            printed = option("name", "title") or box_word or name.title()
            within = option("numberwithin", "within", "parent")
            self._theorem(name or box, printed, "" if option("numbered") == "no" else counter, within)
        self._nest(preamble)

    def _nest(self, latex: str) -> None:
        for command, counter, within in _WITHIN.findall(latex):
            self._within[counter] = "" if command == "counterwithout" else within

    def change(self, setting: str) -> None:
        """By a `\\numberwithin`, or by a new `\\thecounter`."""
        self._nest(setting)
        if found := re.search(rf"\\the([a-zA-Z]+)\}}?{_GROUP}", setting):
            self._forms[found[1]] = found[2]

    def filled(self, latex: str, depth: int = 0) -> str:
        """With each counter that it shows written out."""
        return _SHOWN.sub(
            lambda part: self.shown(part[3], depth) if part[3] else counted(self.values[part[2]], STYLES[part[1]]),
            latex,
        )

    def _theorem(self, name: str, printed: str, counter: str, within: str) -> None:
        word = " ".join(to_markdown(self._macros.expand(printed)).replace("*", "").split()).strip(".:")
        counter = self.theorems[counter][1] if counter in self.theorems and counter != name else counter
        self.theorems[name.strip()] = (word or name.title(), "" if self.document_class == "beamer" else counter)
        if within:
            self._within[counter] = within

    def kind(self, environment: str) -> Kind | None:
        if environment in self.theorems:
            words = re.findall(r"\w+", self.theorems[environment][0].lower())
            return next(
                (KIND_BY_NAME[word] for word in (*words, environment.lower()) if word in KIND_BY_NAME), Kind.THEOREM
            )
        return KIND_BY_NAME.get(environment.lower().removesuffix("*"))

    def step(self, counter: str) -> str:
        self.values[counter] += 1
        reset = {counter}
        while inner := {name for name, outer in self._within.items() if outer in reset} - reset:
            reset |= inner
        for name in reset - {counter}:
            self.values[name] = 0
        return self.shown(counter)

    def shown(self, counter: str, depth: int = 0) -> str:
        if depth > len(LEVELS):
            return ""
        if counter in self._forms and "\\" not in (text := self.filled(self._forms[counter], depth + 1)):
            return re.sub(r"[{}\s]", "", text)
        value = counted(self.values[counter], "A" if counter == self.lettered else "I" if counter == "part" else "1")
        return f"{self.shown(outer, depth + 1)}.{value}" if (outer := self._within.get(counter)) else value
