"""Which files a LaTeX document takes in, and so which document each file is part of."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mathcite.errors import FormulaError
from mathcite.formulas.reading.macros import Macros
from mathcite.formulas.reading.tokens import tokenize
from mathcite.sources.documents import count_lines
from mathcite.sources.files.tree import Tree
from mathcite.sources.latex.source import Source, cleaned, decided, switches

MAX_DEPTH = 15  # TeX's own limit
INPUT = re.compile(
    r"\\(?:input|include|subfile|InputIfFileExists)(?![a-zA-Z])\s*(?:\{(?P<name>[^{}#\\]{1,250})\}|(?P<bare>[\w./-]{1,250}))"
    r"|\\(?:sub)?(?:import|inputfrom|includefrom)\*?\s*\{(?P<folder>[^{}#\\]{0,250})\}\s*\{(?P<file>[^{}#\\]{1,250})\}"
)
_LOAD = re.compile(
    rf"{INPUT.pattern}|\\(?P<loader>usepackage|RequirePackage|documentclass|LoadClass)\s*(?:\[[^\]]*\])?\s*\{{(?P<packages>[^{{}}]+)\}}"
)
_BY_MACRO = re.compile(r"\\(?:input|include)\s*\{([^{}#\\]*[#\\][^{}]*)\}")
_EXTERNAL = re.compile(r"\\externaldocument\s*(?:\[([^\]]*)\])?\s*\{([^{}]+)\}")
_FIGURE = re.compile(r"\\includegraphics\*?\s*(?:\[[^\]]*\])*\s*\{([^{}]+)\}")


@dataclass
class Outline:
    """A main file and what it takes in."""

    main: Path
    preamble: str = ""  # with the text of each local file where that is loaded
    loaded: list[Path] = field(default_factory=list)
    parts: dict[Path, dict[int, Path]] = field(default_factory=dict)  # for each, what it takes in, by offset
    sources: dict[Path, Source] = field(default_factory=dict)  # of the parts
    externals: dict[str, Path] = field(default_factory=dict)  # other documents, by the prefix of their labels
    faults: list[tuple[Path, int, str, bool]] = field(default_factory=list)  # the last says whether text is lost


def source_of(tree: Tree, path: Path) -> Source:
    return cleaned(tree.text(path))


def _shared_source(tree: Tree, path: Path) -> Source:
    return tree.once(source_of, path)


def _named(found: re.Match[str]) -> str:
    name = found["name"] or found["bare"] or os.path.join(found["folder"] or "", found["file"])
    return name.strip().strip('"')


def _target(tree: Tree, name: str, folders: tuple[Path, ...]) -> Path | None:
    found = (tree.find(folder, name + ending) for folder in folders for ending in (".tex", ""))
    return next(filter(None, found), None)


def outline(tree: Tree, main: Path, source: Source) -> Outline:
    found = Outline(main)
    found.preamble = _with_loaded(tree, found, source.preamble, (main,))
    for prefix, name in _EXTERNAL.findall(found.preamble):
        if (other := _target(tree, name, (main.parent,))) and other != main:
            found.externals[f"{prefix}\0{name}"] = other
    _take_in(tree, found, source, (main,), _input_macros(found.preamble, source.body))
    return found


def _input_macros(preamble: str, body: str) -> Macros:
    """Those that stand for an `\\input` or for part of its file's name, and so are needed before any other."""
    macros, wanted = Macros(), Macros()
    if names := _BY_MACRO.findall(preamble + body):
        macros.learn(preamble)
        used = set(tokenize("".join(names)))
        wanted.table = {
            name: macro
            for name, macro in macros.table.items()
            if name in used or {r"\input", r"\include"} & set(macro.body)
        }
    return wanted


def _followed(tree: Tree, found: Outline, name: str, line: int, chain: tuple[Path, ...], is_text: bool) -> Path | None:
    target = _target(tree, name, (found.main.parent, chain[-1].parent))
    if target in chain:
        cycle = " → ".join(path.name for path in (*chain[chain.index(target) :], target))
        fault = f"is cyclic ({cycle})", True
    elif target and len(chain) >= MAX_DEPTH:
        fault = f"is nested more than {MAX_DEPTH} deep", True
    elif target:
        return target
    elif not is_text or Path(name).suffix.lower() not in ("", ".tex"):
        return None  # part of TeX itself, or a figure
    elif not all(tree.holds(found.main.parent / (name + ending)) for ending in ("", ".tex")):
        fault = "is outside the folder being added", True
    else:
        fault = "names a file that isn't there", False
    found.faults.append((chain[-1], line, f"\\input{{{name}}} {fault[0]}, and was not followed", fault[1]))
    return None


def _with_loaded(tree: Tree, found: Outline, text: str, chain: tuple[Path, ...]) -> str:
    def targets(load: re.Match[str]) -> Iterator[Path | None]:
        if load["loader"]:
            ending = ".cls" if load["loader"].lower().endswith("class") else ".sty"
            yield from (tree.find(found.main.parent, name.strip() + ending) for name in load["packages"].split(","))
        else:
            name, line = _named(load), 1 + count_lines(text[: load.start()])
            yield _followed(tree, found, name, line, chain, is_text=name.startswith(("/", "..")))

    def loaded(load: re.Match[str]) -> str:
        texts = [load[0]]
        for path in targets(load):
            if path and path not in found.loaded and len(chain) < MAX_DEPTH:
                found.loaded.append(path)
                source = _shared_source(tree, path)
                texts.append(_with_loaded(tree, found, source.preamble or source.body, (*chain, path)))
        return "\n".join(texts)

    return _LOAD.sub(loaded, text)


def _take_in(tree: Tree, found: Outline, source: Source, chain: tuple[Path, ...], macros: Macros) -> None:
    body = decided(
        source.body, switches(found.preamble + source.body) if "\\newif" in found.preamble + source.body else {}
    )
    with suppress(FormulaError):  # it is reported when the file is expanded in full
        body = macros.expand(body, learns=False) if macros.table else body
    source = found.sources[chain[-1]] = source._replace(body=body)
    taken = found.parts[chain[-1]] = {}
    line, counted = source.first_line, 0
    for command in INPUT.finditer(source.body):
        line, counted = line + count_lines(source.body[counted : command.start()]), command.start()
        target = _followed(tree, found, _named(command), line, chain, is_text=True)
        if target and target not in found.parts and target.suffix.lower() in (".tex", ".ltx"):
            taken[command.start()] = target
            _take_in(tree, found, _shared_source(tree, target), (*chain, target), macros)


def _outlines(tree: Tree) -> dict[Path, Outline]:
    """The outline of the largest document that each file has a part in. A file that takes in nothing has none."""
    mains: list[Outline] = []
    fragments: list[Outline] = []
    for path in tree.files(".tex", ".ltx"):
        text = tree.text(path)
        loads = (not load["loader"] or _is_local(tree, path, load) for load in _LOAD.finditer(text))
        if any(loads) or _EXTERNAL.search(text) or _BY_MACRO.search(text):
            source = cleaned(text)
            (mains if source.preamble else fragments).append(outline(tree, path, source))
    owners: dict[Path, Outline] = {}
    for group in (mains, fragments):
        for found in sorted(group, key=lambda found: -len(found.parts)):
            if found.main not in owners:
                owners |= {path: found for path in (*found.parts, *found.loaded) if path not in owners}
    return owners


def _is_local(tree: Tree, path: Path, load: re.Match[str]) -> bool:
    names = load["packages"].split(",")
    return any(tree.find(path.parent, name.strip() + ending) for name in names for ending in (".sty", ".cls"))


def owner(tree: Tree, path: Path) -> Outline | None:
    owners: dict[Path, Outline] = tree.once(_outlines)
    return owners.get(path)


def _mains_by_folder(tree: Tree) -> dict[Path, Outline]:
    owners: dict[Path, Outline] = tree.once(_outlines)
    mains = sorted((found for path, found in owners.items() if path == found.main), key=lambda found: len(found.parts))
    return {found.main.parent: found for found in mains if found.preamble}


def nearest_main(tree: Tree, path: Path) -> Outline | None:
    """For a chapter whose `\\input` is commented out."""
    mains: dict[Path, Outline] = tree.once(_mains_by_folder)
    return next((mains[folder] for folder in tree.above(path) if folder in mains), None)


def figures(tree: Tree) -> set[str]:
    """The names, without folder or ending, of the files that are included as graphics."""
    names = (name for path in tree.files(".tex", ".ltx") for name in _FIGURE.findall(tree.text(path)))
    return {Path(name.strip()).name.lower().removesuffix(".pdf") for name in names}
