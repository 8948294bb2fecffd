"""A file of a PreTeXt book."""

import re
from collections.abc import Iterator
from pathlib import Path

from mathcite.formulas.reading.macros import Macros
from mathcite.sources.documents import UNKNOWN_REFERENCE, Document, Kind, Role, Unreadable
from mathcite.sources.files.opening import Element
from mathcite.sources.files.tree import Job, Tree
from mathcite.sources.leads import Lead, counted
from mathcite.sources.markup import pretext_book as books
from mathcite.sources.markup.styled import StyledDraft
from mathcite.sources.markup.walker import Walker, child, tag_of, text_of

_KINDS = {
    **dict.fromkeys(books.THEOREMS | {"assemblage"}, Kind.THEOREM),
    **dict.fromkeys(books.EXAMPLES, Kind.EXAMPLE),
    **dict.fromkeys(books.REMARKS | {"aside"}, Kind.REMARK),
    **dict.fromkeys(books.PROJECTS | {"exercise"}, Kind.EXERCISE),
    **dict.fromkeys(("proof", "solution", "answer"), Kind.PROOF),
    "definition": Kind.DEFINITION,
}
_LEVELS = {"chapter": 1, "appendix": 1, "preface": 1, "section": 2, "subsection": 3, "exercises": 3, "worksheet": 3,
           "reading-questions": 3, "subsubsection": 4, "paragraphs": 5}  # fmt: skip
_UNPRINTED = frozenset("docinfo titlepage bibinfo idx notation include image latex-image sageplot asymptote prefigure "
                       "delete interactive video pg-code setup pg-macros references "
                       "colophon subtitle shorttitle".split())  # fmt: skip
_SYMBOLS = {
    "nbsp": " ", "mdash": "—", "ndash": "–", "ellipsis": "…", "times": "×", "degree": "°", "fillin": "____",
    "var": "____",
    "latex": "LaTeX", "tex": "TeX", "pretext": "PreTeXt", "ie": "i.e.", "eg": "e.g.", "etc": "etc.", "lq": "“",
    "rq": "”",
    "minus": "−", "plusminus": "±", "midpoint": "·", "solidus": "/", "prime": "′", "ca": "ca.", "vs": "vs.",
}  # fmt: skip
_BLOCKS = frozenset(
    "p statement introduction conclusion hint caption blockquote objectives outcomes figure table tabular choice "
    "premise response case line".split()
)
_BUILT_IN = r"\newcommand{\amp}{&}\newcommand{\lt}{<}\newcommand{\gt}{>}\newcommand{\intertext}[1]{\text{#1}}"


def parts(tree: Tree, path: Path) -> list[Path]:
    return list(tree.once(books.book_at, path).files)


def needs(tree: Tree, path: Path) -> list[Path]:
    return list(books.book_of(tree, path).files)


def read(job: Job) -> Iterator[Document]:
    book = books.book_of(job.tree, job.path)
    try:
        root = job.tree.once(books.root_of, job.path)
    except Unreadable as error:
        if book.main != job.path or not book.title:
            raise
        job.note(f"{error}; the book doesn't use this file")
        return
    for path, line, message in book.faults:
        if path == job.path:
            job.problem(message, line)
    macros = Macros(book.macros)
    macros.learn(_BUILT_IN)
    walker = _Text(StyledDraft(macros), job, book, root)
    own = walker.draft.one_line(walker.title(child(root, "title"))) if tag_of(root) in _LEVELS else ""
    section = book.by_id.get(book.files[job.path])
    around = "" if section is None else walker.draft.one_line(walker.title(child(section, "title")))
    walker.draft.mark(Role.SECTION, book.files[job.path])
    walker.visit(root)
    yield Document(own or around or book.title or job.path.stem, walker.draft.passages(), credit=book.author or None)


class _Text(Walker):
    def __init__(self, draft: StyledDraft, job: Job, book: books.Book, root: Element) -> None:
        super().__init__(draft, job)
        self._book, self._root = book, root

    def _number(self, element: Element) -> str:
        return " ".join(self._book.numbers.get(element, ()))

    def _name(self, element: Element) -> None:
        self.draft.mark(Role.LABEL, f"@{element.get(books.ID)}" * bool(element.get(books.ID)))
        self.draft.mark(Role.NUMBER, self._number(element))

    def enter(self, element: Element, tag: str) -> bool:
        draft, title = self.draft, child(element, "title")
        if tag in _UNPRINTED or (tag == "title" and tag_of(element.getparent()) in ("book", "article")):
            return False
        if tag in ("m", "me", "men", "md", "mdn"):
            return self._formula(element, tag)
        if tag in _LEVELS:
            name = self.title(title) or "Exercises" * (tag == "exercises")
            draft.heading(_LEVELS[tag], "" if element is self._root and title is not None else name, Lead(Kind.TEXT))
            draft.mark(Role.SECTION, element.get(books.ID, "") * (_LEVELS[tag] <= 2))
            self._name(element)
            return self.block(element, [title])
        if tag in _KINDS and not (tag in ("solution", "answer") and tag_of(element.getparent()) == "task"):
            draft.open(_KINDS[tag], self.title(title), self._number(element))
            self._name(element)
            self.inside(element, [title])
            draft.close()
            return True
        if tag in _BLOCKS or tag in _KINDS:
            draft.paragraph()
            self._name(element)
            draft.write(f"{tag.capitalize()}:" * (tag in ("hint", "solution", "answer")))
            return self.block(element)
        return self._inline(element, tag)

    def _inline(self, element: Element, tag: str) -> bool:
        draft = self.draft
        if tag in ("em", "term", "alert", "pubtitle", "foreign", "title"):
            self.emphasis(element, "**" if tag in ("alert", "title") else "*")
            draft.write(" " * (tag == "title"))
        elif tag in ("q", "sq"):
            draft.write("“")
            self.inside(element)
            draft.write("”")
        elif tag in ("ol", "ul", "dl"):
            depth = sum(1 for _ in element.iterancestors("ol", "exercise", *books.PROJECTS))
            usual = ("1.", "(a)", "i.", "A.")[depth % 4]
            self.items(element, element.get("marker", element.get("label", usual)) * (tag == "ol"))
        elif tag == "li":
            self.item(element)
        elif tag == "task":
            self.item(element, f"({counted(1 + sum(1 for _ in element.itersiblings('task', preceding=True)), 'a')})")
        elif tag == "row":
            return self.row(element)
        elif tag == "fn":
            self.aside(element)
        elif tag in ("c", "cd", "pre", "input", "code"):
            draft.code(text_of(element), is_block=tag != "c")
            return False
        elif tag in ("unit", "per"):
            power = f"^{element.get('exp')}" * bool(element.get("exp"))
            draft.write(f" {'per ' * (tag == 'per')}{element.get('prefix', '')}{element.get('base', '')}{power}")
        elif tag == "xref":
            self._reference(element)
        elif tag == "webwork" and not len(element):
            self.note("a WeBWorK problem is kept on a server, and was left out")
        else:
            draft.write(_SYMBOLS.get(tag, "") * (not len(element)))
            self.inside(element)
        return True

    def _reference(self, element: Element) -> None:
        label = re.split("[ ,]", element.get("ref") or element.get("first") or "")[0]
        target = self._book.by_id.get(label)
        word, number = self._book.numbers.get(target, ("", "")) if target is not None else ("", "")
        self.draft.mark(Role.LINK, f"@{label}")
        own = self.title(element)
        if element.get("text") in ("custom", "title") or not number:
            name = "" if target is None or own else " ".join(text_of(child(target, "title")).split())
            self.draft.put(own) if own else self.draft.write(name or UNKNOWN_REFERENCE)
        else:
            self.draft.put(f"{own} ({number})".strip() if word == "Equation" else f"{own or word} {number}")

    def _formula(self, element: Element, tag: str) -> bool:
        rows: list[str] = []

        def display() -> None:
            if rows:
                self.draft.formula(r"\begin{aligned}" + "\n\\\\ ".join(rows) + "\n\\end{aligned}", True)
            rows.clear()

        self._name(element)
        if child(element, "mrow") is None:
            self.draft.formula(_latex(element), tag != "m")
        for each in element if child(element, "mrow") is not None else ():
            if tag_of(each) == "mrow":
                self._name(each)
                rows.append(_latex(each))
            elif tag_of(each) == "intertext":
                display()
                self.visit(each)
        display()
        return False


def _latex(element: Element) -> str:
    blanks = (r"\underline{\qquad}" * (tag_of(each) in ("fillin", "var")) + (each.tail or "") for each in element)
    return (element.text or "") + "".join(blanks)
