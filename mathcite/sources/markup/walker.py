"""What the readers of element trees share: a walk that keeps the source's lines, lists, tables and MathML."""

from collections.abc import Iterable
from typing import Any

from mathcite.formulas.content_mathml import from_content, is_content
from mathcite.formulas.printing import to_latex
from mathcite.formulas.reading import mathml
from mathcite.sources.files.opening import Element
from mathcite.sources.files.tree import Job
from mathcite.sources.leads import counted
from mathcite.sources.markup.styled import StyledDraft, styled_latex

_LAST_LINE = 65535  # libxml2 gives this for every later line of HTML


def tag_of(element: Any) -> str:
    return mathml.local_name(element)


def child(element: Element, *tags: str) -> Element | None:
    return next((each for each in element if tag_of(each) in tags), None)


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(map(str, element.itertext()))


def table_row(cells: list[str]) -> str:
    """An empty cell keeps its place, or the others would change columns."""
    return " | ".join(cells).rstrip(" |") if sum(map(bool, cells)) > 1 else "".join(cells)


class Walker:
    """A subclass says in `enter` what each element does. `first_line` is None if the tree's lines are not a file's."""

    def __init__(self, draft: StyledDraft, job: Job | None, first_line: int | None = 1) -> None:
        self.draft, self.job = draft, job
        self._first_line = draft.line = first_line
        self._lists: list[list[Any]] = []  # for each open list: the form of its labels, and its count

    def enter(self, element: Element, tag: str) -> bool:
        """Returns whether it went through all that the element holds, by `inside`."""
        raise NotImplementedError

    def visit(self, element: Element) -> None:
        line, draft = element.sourceline, self.draft
        if self._first_line and isinstance(line, int) and line != _LAST_LINE:
            draft.line = line + self._first_line - 1
        start = draft.line
        if (tag := tag_of(element)) and not self.enter(element, tag) and start and self._first_line:
            last, breaks = element, 0
            while len(last):
                last = last[-1]
                breaks += (last.tail or "").count("\n")
            if isinstance(last.sourceline, int) and last.sourceline != _LAST_LINE:
                breaks += (last.text or "").count("\n") if tag_of(last) else 0
                draft.line = last.sourceline + self._first_line - 1 + breaks
            else:
                draft.line = start + text_of(element).count("\n")

    def inside(self, element: Element, but: Iterable[Element | None] = ()) -> bool:
        self.draft.write(element.text)
        for each in element:
            if each not in but:
                self.visit(each)
            self.draft.write(each.tail)
        return True

    def title(self, element: Element | None) -> str:
        return "" if element is None else self.draft.taken(lambda: self.inside(element))

    def block(self, element: Element, but: Iterable[Element | None] = ()) -> bool:
        self.draft.paragraph()
        self.inside(element, but)
        self.draft.paragraph()
        return True

    def emphasis(self, element: Element, stars: str) -> bool:
        with self.draft.emphasis(stars):
            return self.inside(element)

    def aside(self, element: Element, word: str = "footnote") -> bool:
        self.draft.write(f" ({word}: ")
        self.draft.put(self.title(element).replace("\n\n", " ") + ")")
        return True

    def items(self, element: Element, form: str = "", start: int = 1) -> bool:
        """`form` is the first label, such as `(a)`; bullets have none."""
        self._lists.append([form, start - 1])
        self.block(element)
        self._lists.pop()
        return True

    def item(self, element: Element, label: str | None = None, but: Iterable[Element | None] = ()) -> bool:
        if label is None and self._lists:
            self._lists[-1][1] += 1
            form, count = self._lists[-1]
            style = form.strip("().")
            label = form.replace(style, counted(count, style)) if style else ""
        self.draft.item(label or "")
        self.inside(element, but)
        self.draft.paragraph()
        return True

    def row(self, element: Element) -> bool:
        cells = [self.title(cell).replace("\n\n", " ").strip() for cell in element if tag_of(cell)]
        self.draft.paragraph()
        self.draft.put(table_row(cells))
        self.draft.paragraph()
        return False

    def script(self, element: Element, tag: str) -> bool:
        self.draft.script("^" if tag == "sup" else "_", styled_latex(element), text_of(element))
        return False

    def mathml(self, element: Element, display: bool) -> bool:
        try:
            latex = mathml.to_latex(element)  # type: ignore[arg-type]
        except ValueError as error:
            latex = self._content(element) or self._lost(element, f"its <{error}> is not understood")
        self.draft.formula(latex, display)
        return False

    @staticmethod
    def _content(element: Any) -> str:
        for each in element.iter("*"):
            each.tag = tag_of(each)
        try:
            return to_latex(from_content(element)) if is_content(element) else ""
        except ValueError, TypeError, IndexError:
            return ""

    def _lost(self, element: Element, why: str) -> str:
        self.note(f"a formula was kept only as its symbols: {why}")
        return mathml.escaped(" ".join(text_of(element).split()))

    def note(self, message: str) -> None:
        if self.job:
            self.job.note(message, self.draft.line)
