"""What a reader is given: its file, and a way to the files around it that never leaves the folder being added."""

import os
import unicodedata
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mathcite.sources.documents import Note, Problem, Unreadable
from mathcite.sources.files.folders import Complain, Source
from mathcite.sources.files.opening import read_text

if TYPE_CHECKING:
    from mathcite.sources.pages.recognition.recogniser import Recogniser


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _listing(_: Tree, folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return {key: name for name in sorted(os.listdir(folder)) for key in (_folded(name), f"/{name}")}
    return {}


class Tree:
    def __init__(self, source: Source) -> None:
        self.root, self._source = Path(os.path.realpath(source.root)), source
        self.is_one_file = source.is_one_file
        self._known: dict[Hashable, Any] = {}

    def once[T](self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(self, *arguments)`, remembered for as long as this folder is being read."""
        if (key := (compute, *arguments)) not in self._known:
            self._known[key] = compute(self, *arguments)
        result: T = self._known[key]
        return result

    def holds(self, path: Path) -> bool:
        return "\0" not in str(path) and Path(os.path.realpath(path)).is_relative_to(self.root)

    def find(self, folder: Path, name: str) -> Path | None:
        """The file of that name, in whatever case Windows or macOS would have found it."""
        if "/" not in name and _folded(name) not in self.once(_listing, folder):
            return None
        path = Path(os.path.normpath(folder / name))
        if not path.parent.is_relative_to(self.root):
            return None
        names = self.once(_listing, path.parent)
        found = names.get(f"/{path.name}") or names.get(_folded(path.name))
        return (
            path.parent / found
            if found and self.holds(path.parent / found) and (path.parent / found).is_file()
            else None
        )

    def above(self, path: Path) -> list[Path]:
        """The folders that hold it, nearest first."""
        return [folder for folder in path.parents if folder.is_relative_to(self.root)]

    def files(self, *endings: str) -> Sequence[Path]:
        """All that are being added or, for a file added by itself, those beside it."""
        if self.is_one_file:
            names = dict.fromkeys(self.once(_listing, self.root).values())
            return [path for name in names if name.lower().endswith(endings) and (path := self.find(self.root, name))]
        return [file.path for file in self._source.files if file.path.name.lower().endswith(endings)]

    def named(self, folder: str, ending: str) -> list[Path]:
        """The files with this ending in each folder of that name, whether or not they have a reader."""
        homes = {above / folder for file in self._source.files for above in self.above(file.path)}
        names = ((home, name) for home in sorted(homes) for name in dict.fromkeys(self.once(_listing, home).values()))
        return [path for home, name in names if name.lower().endswith(ending) and (path := self.find(home, name))]

    def text(self, path: Path) -> str:
        """Of another file. One that can't be read is reported when its own turn comes."""
        with suppress(Unreadable):
            return read_text(path)
        return ""


@dataclass(frozen=True)
class Job:
    path: Path
    name: str  # the path to cite
    tree: Tree
    complain: Complain
    recogniser: Recogniser

    def problem(self, message: str, line: int | None = None, page: int | None = None) -> None:
        self.complain(Problem(self.name, message, line, page))

    def note(self, message: str, line: int | None = None, page: int | None = None) -> None:
        self.complain(Note(self.name, message, line, page))
