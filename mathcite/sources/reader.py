"""Hand each file to its format's reader, with the definitions that it takes from other files."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from mathcite.errors import FormulaError
from mathcite.formulas.reading.macros import Macros
from mathcite.sources import latex, markdown, plain_text, records
from mathcite.sources.documents import Document, Problem, Unreadable
from mathcite.sources.files import SourceFile, read_lines, read_text

VERSION = "1"  # raise it when any file would be read differently: `add` then reads every file again
_LOADS = re.compile(r"\\(input|include|subfile|usepackage|RequirePackage)\s*(?:\[[^\]]*\])?\s*\{([^{}\0]+)\}")


class Reader:
    """Reads the files under one root, and nothing outside it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._mains = cache(self._main_files)
        self._definitions = cache(latex.definitions)
        self._names = cache(lambda folder: {path.name for path in folder.iterdir()})

    def fingerprint(self, file: SourceFile) -> str:
        """Changes when the file, what it takes from others, or the way it is read does."""
        digest = hashlib.blake2b(VERSION.encode(), digest_size=16)
        if file.format == "records":
            for line in read_lines(file.path):
                digest.update(line.encode())
        else:
            text = read_text(file.path)
            digest.update(f"{text}\0{self._context(file, text)}".encode())
        return digest.hexdigest()

    def documents(self, file: SourceFile, complain: Callable[[Problem], None]) -> Iterator[Document]:
        if file.format == "records":
            yield from records.read(
                read_lines(file.path), lambda message, line: complain(Problem(file.name, message, line))
            )
            return
        text = read_text(file.path)
        context = self._context(file, text)
        macros = Macros(self._definitions(context))
        try:
            if file.format == "latex":
                yield latex.read(text, file.path.stem, macros, context)
            else:
                yield (markdown if file.format == "markdown" else plain_text).read(text, file.path.stem, macros)
        except FormulaError as error:
            raise Unreadable(error.problem) from None

    def _folders(self, path: Path) -> list[Path]:
        return [folder for folder in path.parents if folder.is_relative_to(self._root)]

    def _context(self, file: SourceFile, text: str) -> str:
        if file.format == "markdown":  # Obsidian keeps a vault's macros in preamble.sty
            styles = [
                folder / "preamble.sty" for folder in self._folders(file.path) if "preamble.sty" in self._names(folder)
            ]
            return "\n".join(map(self._text, styles[::-1]))
        if file.format != "latex":
            return ""
        own = self._loaded(latex.preamble_of(text), file.path.parent, {file.path})
        if r"\documentclass" in text:
            return own
        mains = [main for folder in self._folders(file.path) for main in self._mains(folder)]
        return next((preamble for preamble, parts in mains if file.path in parts), "") + own

    def _text(self, path: Path) -> str:
        with suppress(Unreadable):
            if path.resolve().is_relative_to(self._root):
                return read_text(path)
        return ""

    def _targets(self, text: str, folder: Path) -> Iterator[Path]:
        for command, names in _LOADS.findall(latex.without_comments(text)):
            for name in map(str.strip, names.split(",")):
                if command in ("usepackage", "RequirePackage"):
                    if f"{name}.sty" in self._names(folder):
                        yield folder / f"{name}.sty"
                elif len(name) < 250:
                    yield (folder / (name if name.endswith((".tex", ".sty")) else f"{name}.tex")).resolve()

    def _loaded(self, preamble: str, folder: Path, seen: set[Path]) -> str:
        """The text of the local files that a preamble loads, and of those that they load."""
        texts, waiting = [], list(self._targets(preamble, folder))
        while waiting:
            if (path := waiting.pop(0)) not in seen:
                seen.add(path)
                texts.append(latex.preamble_of(self._text(path)))
                waiting[:0] = self._targets(texts[-1], folder)
        return "\n".join(texts)

    def _main_files(self, folder: Path) -> list[tuple[str, set[Path]]]:
        """For each whole document in the folder that has parts: its preamble, and the files that it takes in."""
        mains = []
        for name in sorted(name for name in self._names(folder) if name.lower().endswith(".tex")):
            text = self._text(folder / name)
            if r"\documentclass" in text and re.search(r"\\(input|include|subfile)\b", text):
                parts = {folder / name}
                self._loaded(text, folder, parts)
                preamble = latex.preamble_of(text)
                mains.append((self._loaded(preamble, folder, {folder / name}) + "\n" + preamble, parts))
        return mains
