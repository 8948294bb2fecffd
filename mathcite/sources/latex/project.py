"""A whole LaTeX document, over all its files: macros expanded, numbers worked out and references resolved."""

import re
from pathlib import Path

from mathcite.errors import FormulaError
from mathcite.formulas.reading.macros import DEFINERS, Macros
from mathcite.sources.documents import UNKNOWN_REFERENCE, Role, keep_lines
from mathcite.sources.files.tree import Tree
from mathcite.sources.latex import inputs
from mathcite.sources.latex.counters import Counters
from mathcite.sources.latex.numbering import PART, Numbering, Printed, with_settings_kept
from mathcite.sources.marks import mark

_REFERENCE = re.compile(
    r"\\(?P<command>(?:eq|auto|name|labelc|[cCv])?ref)\*?\s*\{(?P<labels>[^{}]*)\}|\\hyperref\s*\[(?P<linked>[^\]]*)\]"
    r"|(?=\\PMlinkname\s*\{(?:[^{}]|\{[^{}]*\}){0,300}\}\s*\{(?P<entry>\w+)\})"
)
_OVERLAID = r"item|only|alt|uncover|(?:in)?visible|onslide|alert|action|structure|text\w+|emph|color|begin\{[a-z]+\}"
_OVERLAY = re.compile(rf"(\\(?:{_OVERLAID}))<[\d+.|@a-z:(), -]*[\d+-]\)?>")


def _definitions(_: Tree, preamble: str) -> Macros:
    macros = Macros()
    macros.learn(preamble)
    return macros


class Project:
    def __init__(self, tree: Tree, outline: inputs.Outline, inherited: str = "") -> None:
        """`inherited` is the preamble to use if the main file has none."""
        source = outline.sources[outline.main]
        self.outline, self.preamble = outline, outline.preamble or inherited
        self.macros = Macros(
            tree.once(_definitions, inherited) if not outline.preamble else _definitions(tree, self.preamble)
        )
        self.counters = Counters(self.preamble + source.body * ("\\newtheorem" in source.body), self.macros)
        self._tree, self._paths = tree, list(outline.parts)
        self._places = {path: place for place, path in enumerate(self._paths)}
        self._bodies: dict[Path, str | FormulaError] = {}
        outlines_sections = re.search(r"\\AtBeginSection\b.{0,200}?frame", self.preamble, re.DOTALL) is not None
        self._numbering = Numbering(self.counters, outline.main.stem, outlines_sections, self._take_in)
        self._expand(outline.main)

    def _take_in(self, place: int) -> None:
        if (path := self._paths[place]) not in self._bodies:
            self._expand(path)

    def _expand(self, path: Path) -> None:
        self._bodies[path], source = "", self.outline.sources[path]
        taken = self.outline.parts[path]
        # A file is expanded at one go, so what its parts define has to be known first.
        for part in taken.values():
            if any(definer in (text := self.outline.sources[part].body) for definer in DEFINERS):
                self.macros.table = _definitions(self._tree, text).table | self.macros.table

        def placed(command: re.Match[str]) -> str:
            return keep_lines(
                PART.format(self._places[taken[at]]) if (at := command.start()) in taken else "", command[0]
            )

        body = inputs.INPUT.sub(placed, source.body)
        if path != self.outline.main:
            self.macros.learn(source.preamble)
        if self.counters.document_class == "beamer":
            body = _OVERLAY.sub(r"\1", body)
        try:
            self._bodies[path] = self._numbering.marked(self.macros.expand(with_settings_kept(body)))
        except FormulaError as error:
            self._bodies[path] = error
        for part in taken.values():  # those whose `\input` a macro swallowed
            self._take_in(self._places[part])

    def body(self, path: Path) -> str:
        """With each reference as a link, and as `\\ref{what it prints}`."""
        if isinstance(body := self._bodies[path], FormulaError):
            raise body
        return _REFERENCE.sub(self._resolved, re.sub(r"(\\[cC]ref)range(\{[^{}]*\})", r"\1\2 to \1", body))

    def _lookup(self, label: str) -> tuple[str, Printed] | None:
        if label in self._numbering.labels:
            return mark(Role.LINK, f"{self.outline.main.stem}#{label}"), self._numbering.labels[label]
        for key, path in self.outline.externals.items():
            prefix = key.partition("\0")[0]
            if label.startswith(prefix):
                labels = project_of(self._tree, path)._numbering.labels
                if (own := label.removeprefix(prefix)) in labels:
                    return mark(Role.LINK, f"{path.stem}#{own}"), labels[own]
        return None

    def _resolved(self, found: re.Match[str]) -> str:
        if found["entry"]:
            return mark(Role.LINK, found["entry"])
        if found["linked"] is not None:
            return keep_lines((self._lookup(found["linked"].strip()) or [""])[0], found[0])
        command, links, shown = found["command"], "", []
        for label in found["labels"].split(",") if "c" in command.lower() else [found["labels"]]:
            link, (word, number) = self._lookup(label.strip()) or ("", Printed("", ""))
            number = (
                f"({number})"
                if number and (command == "eqref" or (word == "Equation" and "c" in command.lower()))
                else number
            )
            is_named = command in ("autoref", "cref", "Cref", "nameref")
            links += link
            shown.append(f"{word} {number}" if number and is_named else number or UNKNOWN_REFERENCE)
        return keep_lines(rf"{links}\ref{{{' and '.join(shown)}}}", found[0])


def _shared(tree: Tree, main: Path) -> Project:
    source = inputs.source_of(tree, main)
    known = inputs.owner(tree, main)
    nearest = None if source.preamble else inputs.nearest_main(tree, main)
    outline = known if known and known.main == main else inputs.outline(tree, main, source)
    return Project(tree, outline, nearest.preamble if nearest else "")


def project_of(tree: Tree, path: Path) -> Project:
    """A document of one file, to which no other refers, is not worth keeping."""
    known = inputs.owner(tree, path)
    return tree.once(_shared, known.main) if known else _shared(tree, path)
