"""A Word document, with its equations."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import groupby
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from lxml import etree

from mathcite.formulas.reading.mathml import escaped
from mathcite.sources.documents import Document, Role, Unreadable
from mathcite.sources.files.archives import checked_zip
from mathcite.sources.files.opening import DAMAGED, Element, parse_xml
from mathcite.sources.files.tree import Job
from mathcite.sources.leads import counted
from mathcite.sources.markup import word_math
from mathcite.sources.markup.styled import StyledDraft
from mathcite.sources.markup.walker import child, table_row, tag_of

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_UNPRINTED = frozenset("del moveFrom Fallback instrText delText pPr rPr sectPr".split())
_VALUE = qn("w:val")


def read(job: Job) -> Iterator[Document]:
    checked_zip(job.path).close()
    try:
        file = docx.Document(str(job.path))
        text = _Text(file, job)
    except (*DAMAGED, OpcError, KeyError, ValueError, RuntimeError, etree.XMLSyntaxError):
        raise Unreadable("it is not a Word document, or is damaged") from None
    text.blocks(file.element.body)
    facts = file.core_properties
    yield Document(text.title or facts.title or job.path.stem, text.draft.passages(), credit=facts.author or None)


def _value(element: Element | None, path: str) -> str | None:
    """Of a property, such as `pPr/pStyle`: None if it is not there, and `on` if it is there with no value."""
    found = None if element is None else element.find("/".join(f"{{*}}{step}" for step in path.split("/")))
    return None if found is None else found.get(_VALUE, "on")


class _Text:
    def __init__(self, file: Any, job: Job) -> None:
        self.draft, self.title, self._job = StyledDraft(delimiters=True), "", job
        related = {
            rel.reltype.rpartition("/")[2]: rel.target_part for rel in file.part.rels.values() if not rel.is_external
        }
        parts = {
            name: parse_xml(related[name].blob)
            for name in ("styles", "numbering", "footnotes", "endnotes")
            if name in related
        }

        def by_id(part: str, tag: str, key: str) -> dict[str | None, Element]:
            return {each.get(qn(key)): each for each in parts[part].iterfind(f"{{*}}{tag}")} if part in parts else {}

        self._styles, self._lists = by_id("styles", "style", "w:styleId"), by_id("numbering", "num", "w:numId")
        self._list_kinds = by_id("numbering", "abstractNum", "w:abstractNumId")
        self._notes = {f"{name}Reference": by_id(f"{name}s", name, "w:id") for name in ("footnote", "endnote")}
        self._waiting: list[Element] = []
        self._counts: dict[str, Counter[int]] = {}
        # Word records where the pages broke when it last laid them out. Other programs don't.
        self.draft.page = None if file.element.body.find(".//{*}lastRenderedPageBreak") is None else 1

    def blocks(self, parent: Element) -> None:
        for element in parent:
            tag = tag_of(element)
            if tag == "p":
                self._paragraph(element)
                while self._waiting:
                    self._inline(self._waiting.pop())
            elif tag == "tr":
                self._row(element)
            elif tag == "bookmarkStart":
                self._waiting.append(element)  # it names the paragraph that follows, which may start a section
            elif tag not in _UNPRINTED:
                self.blocks(element)

    def _row(self, row: Element) -> None:
        draft, page, pages, cells = self.draft, self.draft.page, [], []
        for cell in row.iterfind("{*}tc"):
            draft.page = page  # each cell of a row that is broken records the break
            cells.append(draft.taken(lambda cell=cell: self._flat(cell)))  # type: ignore[misc]
            pages.append(draft.page or 0)
        draft.page = page
        draft.put(table_row(cells))
        draft.page = max(pages, default=page) or None
        draft.paragraph()

    def _flat(self, element: Element) -> None:
        for paragraph in element.iter("{*}p"):
            if next(paragraph.iterancestors("{*}txbxContent"), None) in (None, element):
                self._runs(paragraph)
                self.draft.write(" ")

    def _paragraph(self, paragraph: Element) -> None:
        style = self._styles.get(_value(paragraph, "pPr/pStyle"))
        name, label = (_value(style, "name") or "").lower(), self._label(paragraph, style)
        level = _value(paragraph, "pPr/outlineLvl") or _value(style, "pPr/outlineLvl") or ""
        heading = re.fullmatch(r"heading (\d)", name)
        if name.startswith("toc "):
            return
        if name == "title" or heading or (level.isdecimal() and int(level) < 9):
            title = self.draft.taken(lambda: self._runs(paragraph))
            if name == "title":
                self.title = self.title or self.draft.one_line(title)
            self.draft.heading(int(heading[1]) if heading else int(level or 0) + 1, f"{label or ''} {title}")
            return
        if label is not None:
            self.draft.item(label)
        self._runs(paragraph)
        self.draft.paragraph()

    def _label(self, paragraph: Element, style: Element | None) -> str | None:
        """What Word's automatic numbering prints before the paragraph. A bullet is empty."""
        identifier = _value(paragraph, "pPr/numPr/numId") or _value(style, "pPr/numPr/numId") or ""
        kind = self._list_kinds.get(_value(self._lists.get(identifier), "abstractNumId"))
        depth = _value(paragraph, "pPr/numPr/ilvl") or _value(style, "pPr/numPr/ilvl") or "0"
        levels = [] if kind is None else kind.findall("{*}lvl")
        if not depth.isdecimal() or int(depth) >= len(levels):
            return None
        counts = self._counts.setdefault(identifier, Counter())
        counts[int(depth)] += 1
        for deeper in range(int(depth) + 1, len(levels)):
            counts[deeper] = 0

        def shown(found: re.Match[str]) -> str:
            level = min(int(found[1]), len(levels)) - 1
            start = _value(levels[level], "start") or "1"
            count = max(counts[level], 1) + (int(start) if start.isdecimal() else 1) - 1
            return counted(count, _STYLES.get(_value(levels[level], "numFmt") or "", "1"))

        own = levels[int(depth)]
        return "" if _value(own, "numFmt") == "bullet" else re.sub(r"%([1-9])", shown, _value(own, "lvlText") or "")

    def _look(self, run: Element) -> str:
        styles = (run, self._styles.get(_value(run, "rPr/rStyle"))) if tag_of(run) == "r" else ()
        for name, stars in (("vertAlign", ""), ("b", "**"), ("i", "*")):
            value = next(filter(None, (_value(style, f"rPr/{name}") for style in styles)), "0")
            if value not in ("0", "false", "baseline") and child(run, "t") is not None:
                return stars or value
        return ""

    def _runs(self, parent: Element) -> None:
        # Word cuts text into runs wherever it was edited, so those that look alike are joined.
        for look, group in groupby((each for each in parent if tag_of(each) != "proofErr"), self._look):
            if look.endswith("script"):
                text = "".join(each.text or "" for run in group for each in run.iterfind("{*}t"))
                self.draft.script("^" if look == "superscript" else "_", escaped(text), text)
                continue
            with self.draft.emphasis(look) if look else nullcontext():
                for element in group:
                    self._inline(element)

    def _inline(self, element: Element) -> None:
        tag, draft = tag_of(element), self.draft
        if tag == "t":
            draft.write(element.text)
        elif tag == "oMath":
            draft.formula(word_math.to_latex(element), tag_of(element.getparent()) == "oMathPara")
        elif tag in ("tab", "br", "cr", "noBreakHyphen"):
            draft.write("-" if tag == "noBreakHyphen" else " ")
        elif tag == "lastRenderedPageBreak":
            draft.page = (draft.page or 0) + 1
        elif tag == "bookmarkStart":
            draft.mark(Role.LABEL, f"#{element.get(qn('w:name'))}")
        elif tag == "instrText" and (field := re.match(r"\s*REF (\w+)", element.text or "")):
            draft.mark(Role.LINK, f"#{field[1]}")
        elif tag == "sym" or (tag == "OLEObject" and re.search("Equation|MathType", element.get("ProgID", ""))):
            what = "a character of a symbol font" if tag == "sym" else "a MathType or Equation Editor 3 formula"
            self._job.problem(f"{what} was left out; Word can convert it to an equation", page=draft.page)
        elif tag in self._notes and (note := self._notes[tag].pop(element.get(qn("w:id")), None)) is not None:
            draft.put(f" (footnote: {draft.taken(lambda: self._flat(note))})")
        elif tag == "txbxContent":
            self._flat(element)
        elif tag not in _UNPRINTED:
            draft.mark(Role.LINK, f"#{element.get(qn('w:anchor'))}" * bool(element.get(qn("w:anchor"))))
            self._runs(element)
