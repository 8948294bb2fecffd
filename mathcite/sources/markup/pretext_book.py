"""A PreTeXt book over all its files: its macros, and the number that each thing in it prints."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mathcite.formulas.reading.macros import Macros
from mathcite.sources.documents import Unreadable
from mathcite.sources.files.opening import Element, read_xml, root_tag
from mathcite.sources.files.tree import Tree
from mathcite.sources.latex.source import without_comments
from mathcite.sources.leads import counted
from mathcite.sources.markup.walker import child, tag_of, text_of

ID = "{http://www.w3.org/XML/1998/namespace}id"
DIVISIONS = frozenset("chapter appendix section subsection subsubsection exercises worksheet reading-questions".split())
THEOREMS = frozenset(
    "theorem lemma corollary proposition claim fact identity algorithm axiom conjecture principle".split()
)
EXAMPLES = frozenset("example question problem".split())
REMARKS = frozenset("remark convention note observation warning insight".split())
PROJECTS = frozenset("project activity exploration investigation".split())
_BLOCKS = THEOREMS | EXAMPLES | REMARKS | {"definition", "figure", "table", "listing", "list", "exercise"}
_MAX_DEPTH = 20


@dataclass
class Book:
    main: Path
    title: str = ""
    author: str = ""
    macros: Macros = field(default_factory=Macros)
    files: dict[Path, str] = field(default_factory=dict)  # each with the id of the section that it starts in
    numbers: dict[Element, tuple[str, str]] = field(default_factory=dict)  # the word and the number
    by_id: dict[str, Element] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)  # for the elements that the book renames
    faults: list[tuple[Path, int | None, str]] = field(default_factory=list)


def root_of(_: Tree, path: Path) -> Element:
    return read_xml(path)


class _Counter:
    def __init__(self, tree: Tree, main: Path) -> None:
        self.book, self._tree = Book(main), tree
        self._counts: Counter[tuple[object, ...]] = Counter()
        self._last: dict[tuple[object, ...], str | None] = {}
        self._level = 1  # of the divisions that blocks are counted in
        self._take_in((main,), (), "")

    def _take_in(self, chain: tuple[Path, ...], above: tuple[str, ...], section: str, division: str = "") -> None:
        self.book.files[chain[-1]] = section
        with suppress(Unreadable):  # and reported when that file's own turn comes
            self._walk(self._tree.once(root_of, chain[-1]), chain, above, section, division)

    def _next(self, element: Element, *counter: object) -> int:
        """Versions of one thing, which follow each other and of which one is published, share its number."""
        version, last = element.get("component"), self._last.get(counter)
        is_alternative = version and last and version != last
        self._counts[counter] += not is_alternative
        self._last[counter] = None if is_alternative else version
        return self._counts[counter]

    def _walk(
        self, element: Element, chain: tuple[Path, ...], above: tuple[str, ...], section: str, division: str
    ) -> None:
        tag, book = tag_of(element), self.book
        number: tuple[str, ...] = ()
        if tag == "include":
            self._include(element, chain, above, section, division)
        elif tag == "macros":
            files = (
                self._tree.find(chain[-1].parent, each.get("href", "")) for each in element if tag_of(each) == "include"
            )
            book.macros.learn(without_comments(text_of(element) + "".join(map(self._tree.text, filter(None, files)))))
            return
        elif tag == "rename":
            book.words[element.get("element", "")] = text_of(element).strip()
        elif tag == "personname":
            book.author = book.author or " ".join(text_of(element).split())
        elif tag in ("book", "article"):
            book.title, self._level = " ".join(text_of(child(element, "title")).split()), 2 if tag == "book" else 1
        elif tag in DIVISIONS and not (element.get("component") and tag == "exercises"):
            number = above = (
                *above,
                counted(self._next(element, above, tag == "appendix"), "A" if tag == "appendix" else "1"),
            )
            section = element.get(ID, section) if len(above) <= self._level else section
        elif tag == "exercise" and division in ("exercises", "worksheet", "reading-questions"):
            number = (*above[: self._level], str(self._next(element, above, division)))
        elif tag in _BLOCKS or tag in PROJECTS or tag == "men" or self._is_numbered_row(element, tag):
            group = "project" if tag in PROJECTS else "block" if tag in _BLOCKS else "equation"
            number = (*above[: self._level], str(self._next(element, above[: self._level], group)))
        if number:
            word = "Equation" if tag in ("men", "mrow") else "Section" if "section" in tag else tag.title()
            book.numbers[element] = (book.words.get(tag, word), ".".join(number))
        if identifier := element.get(ID):
            book.by_id.setdefault(identifier, element)
        for each in element:
            self._walk(each, chain, above, section, tag if tag in DIVISIONS else division)

    @staticmethod
    def _is_numbered_row(element: Element, tag: str) -> bool:
        return tag == "mrow" and element.get("number", "yes" if tag_of(element.getparent()) == "mdn" else "no") == "yes"

    def _include(
        self, element: Element, chain: tuple[Path, ...], above: tuple[str, ...], section: str, division: str
    ) -> None:
        name = element.get("href", "")
        target = self._tree.find(chain[-1].parent, name)
        if target is None or target in chain or len(chain) > _MAX_DEPTH:
            fault = "is cyclic or nested too deeply" if target else "is not in the folder being added"
            self.book.faults.append((chain[-1], element.sourceline, f"the included file {name} {fault}"))
        elif target not in self.book.files and element.get("parse") != "text":
            self._take_in((*chain, target), above, section, division)


def book_at(tree: Tree, main: Path) -> Book:
    return _Counter(tree, main).book


def _books(tree: Tree) -> dict[Path, Book]:
    """For each file, the largest book that has it: a workbook may take some of the same files."""
    mains = [path for path in tree.files(".ptx", ".xml") if _is_main(path)]
    books = sorted((tree.once(book_at, main) for main in mains), key=lambda book: len(book.files))
    return {path: book for book in books for path in book.files}


def _is_main(path: Path) -> bool:
    with suppress(Unreadable):
        return root_tag(path) in ("pretext", "mathbook", "docinfo")
    return False


def book_of(tree: Tree, path: Path) -> Book:
    """A file that no book takes in has no numbers, and the macros of the largest."""
    books: dict[Path, Book] = tree.once(_books)
    if path in books:
        return books[path]
    largest = max(books.values(), key=lambda book: len(book.files), default=Book(path))
    return Book(path, largest.title, largest.author, largest.macros, {path: ""}, words=largest.words)
