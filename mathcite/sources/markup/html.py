"""A web page's own content, without its navigation."""

import html
import re
from collections.abc import Iterator

from lxml import etree

from mathcite.formulas.reading.macros import Macros
from mathcite.sources.documents import KIND_BY_NAME, Document, Kind, Role, Unreadable
from mathcite.sources.files.opening import Element, read_text
from mathcite.sources.files.tree import Job
from mathcite.sources.leads import titled
from mathcite.sources.marks import link, marks_in, unmarked
from mathcite.sources.markup.furniture import HEADINGS, is_furniture, is_only_links, main_content
from mathcite.sources.markup.html_math import Found, formula_in, page_macros
from mathcite.sources.markup.styled import StyledDraft
from mathcite.sources.markup.walker import Walker, tag_of, text_of
from mathcite.sources.text.boxes import name_in

_BLOCKS = frozenset(
    "p div section article main header blockquote figure figcaption table caption dl dt dd details summary aside hr "
    "address center fieldset".split()
)
_BOX = re.compile(
    r"(?:ltx_(?:theorem_)?|box-|thm-|env-)?(theorem|lemma|proposition|corollary|definition|proof|example|remark|exercise|solution)(?:-like)?"
)
_BOX_TITLE = re.compile(r"title|heading|legend")
# libxml2 drops what follows the closing tags, which browsers show; and old pages never close their fonts.
_IGNORED = re.compile(r"</(?:html|body)[ \t]*>|</?font\b[^<>\n]*>", re.IGNORECASE)
_LESS_THAN = re.compile(r"<(?=[a-zA-Z][^>=\"']{0,80}(?:\\[)\]]|\$))")  # of `$a<b$`, which starts no tag
_CONTAINER = re.compile(r"(<span class=\"math-container\"[^<>]*>)(.*?)(?=</span>)", re.DOTALL)


def parse(text: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_pis=True)
    root = etree.fromstring(_IGNORED.sub("", _LESS_THAN.sub("&lt;", text)).encode(errors="replace") or b" ", parser)
    if any(error.level_name == "FATAL" and "RESOURCE" in error.type_name for error in parser.error_log):
        raise Unreadable("its elements are nested more than 256 deep, or one holds more than 10 MB")
    return etree.Element("html") if root is None else root


def read(job: Job) -> Iterator[Document]:
    document = page(read_text(job.path, is_markup=True), job.path.stem, job)
    if not document.passages:
        job.note("it has no text of its own; a page that scripts fill in must be saved from a browser")
    yield document


def page(text: str, name: str, job: Job) -> Document:
    root = parse(text)
    content = main_content(root)
    walker = Page(StyledDraft(page_macros(root), delimiters=True), job, root=root)
    top = list(content.iter("h1"))
    walker.title_heading = top[0] if len(top) == 1 else None
    facts = _planetmath_facts(content)
    title = walker.title(top[0] if len(top) == 1 else next(root.iter("title"), None))
    walker.draft.line = 1
    walker.content(content)
    for each in root.iter("meta", "link"):
        facts.setdefault(
            each.get("name") or each.get("property") or each.get("rel") or "",
            each.get("content") or each.get("href") or "",
        )
    url = facts.get("canonical") or facts.get("og:url")
    credit = ", ".join(filter(None, map(facts.get, ("author", "license"))))
    return Document(walker.draft.one_line(title) or name, walker.draft.passages(), url=url, credit=credit or None)


def markdown_of(fragment: str, macros: Macros) -> str:
    """Of a post's body. ARQMath leaves the `<` in its formulas unescaped."""
    fragment = _CONTAINER.sub(
        lambda found: found[1] + html.escape(html.unescape(re.sub("</?span[^<>]*>", "", found[2]))), fragment
    )
    walker = Page(StyledDraft(macros, delimiters=True), None, None, is_flat=True)
    return walker.draft.markdown(lambda: walker.visit(parse(fragment)))


def _planetmath_facts(content: Element) -> dict[str, str]:
    """Its pages end with a table about the entry, which is taken out."""
    for table in list(content.iter("table"))[-1:]:
        facts = {text_of(row[0]).strip(): text_of(row[-1]).strip() for row in table.iter("tr") if len(row)}
        if "Canonical name" in facts:
            table.clear(keep_tail=True)
            author = re.sub(r" \(\d+\)", "", facts.get("Author", ""))
            address = f"https://planetmath.org/{facts['Canonical name'].lower()}"
            return {"canonical": address, "author": author, "license": "PlanetMath, CC BY-SA 3.0"}
    return {}


class Page(Walker):
    """With `is_flat`, headings and boxes are only text, as they are in a post."""

    def __init__(
        self,
        draft: StyledDraft,
        job: Job | None,
        first_line: int | None = 1,
        *,
        root: Element | None = None,
        is_flat: bool = False,
    ) -> None:
        super().__init__(draft, job, first_line)
        self.title_heading: Element | None = None
        self._is_flat = is_flat
        self._targets = {a.get("href", "").rpartition("#")[2] for a in root.iter("a")} if root is not None else set()
        self._is_within = root is None  # the main content, where a header or an aside is the text's own

    def content(self, element: Element) -> None:
        self._is_within = element.tag != "html"
        element.attrib.clear()
        self.visit(element)

    def enter(self, element: Element, tag: str) -> bool:
        classes = element.get("class", "").split()
        if found := formula_in(element, tag, classes):
            return self._formula(element, found)
        if is_furniture(element, tag, self._is_within) or (not self._is_flat and is_only_links(element)):
            return False
        label = element.get("id", "")
        if tag in HEADINGS and not self._is_flat:
            title = self.title(element)
            self.draft.heading(
                int(tag[1]), "" if element is self.title_heading else title, titled(self.draft.one_line(title))
            )
            self.draft.mark(Role.LABEL, label and f"#{label}")
            return True
        if classes and tag in ("div", "section", "article", "details") and not self._is_flat:
            if box := next(filter(None, map(_BOX.fullmatch, reversed(classes))), None):
                return self._box(element, KIND_BY_NAME[box[1]])
        if label and label in self._targets:
            if tag in _BLOCKS:
                self.draft.paragraph()
            self.draft.mark(Role.LABEL, f"#{label}")
        return self._plain(element, tag, classes)

    def _formula(self, element: Element, found: Found) -> bool:
        if found.display:
            for each in element.iter("*"):
                self.draft.mark(Role.LABEL, f"#{each.get('id')}" * (each.get("id", "") in self._targets - {""}))
                if re.search(r"ltx_tag_equation|^eqno$", each.get("class", "")):
                    self.draft.mark(Role.NUMBER, f"Equation {(each.text or '').strip('() ')}")
        if found.mathml is not None:
            return self.mathml(found.mathml, found.display)
        if found.latex is not None:
            self.draft.formula(found.latex, found.display)
        elif self.job:
            self.job.problem(
                "a formula is only drawn here, with neither TeX nor MathML, and was left out", self.draft.line
            )
        return False

    def _box(self, element: Element, kind: Kind) -> bool:
        first = next((each for each in element if tag_of(each) and text_of(each).strip()), None)
        is_titled = first is not None and (
            first.tag in (*HEADINGS, "summary") or _BOX_TITLE.search(first.get("class", ""))
        )
        title = self.title(first) if is_titled else ""
        lead, name = (
            titled(self.draft.one_line(title)),
            name_in(self.draft.masks.mask(" ".join(unmarked(title).split())).replace("*", "")),
        )
        self.draft.open(kind if lead.kind == Kind.TEXT else lead.kind, marks_in(title) + name, lead.number)
        self.draft.mark(Role.LABEL, f"#{element.get('id')}" * bool(element.get("id")))
        self.inside(element, [first] if is_titled else [])
        self.draft.close()
        return True

    def _plain(self, element: Element, tag: str, classes: list[str]) -> bool:
        draft = self.draft
        if tag in ("dt-fn", "d-footnote") or "ltx_note_content" in classes:
            return self.aside(element)
        if tag in (*HEADINGS, "pre"):
            draft.paragraph()
            if tag == "pre":
                draft.code(text_of(element), is_block=True)
            else:
                self.emphasis(element, "**")
            draft.paragraph()
            return False
        if tag in ("b", "strong") or "ltx_font_bold" in classes:
            return self.emphasis(element, "**")
        if tag in ("i", "em", "var", "dfn"):
            return self.emphasis(element, "*")
        if tag in ("sup", "sub"):  # with a link in it, a footnote's mark
            return next(element.iter("a"), None) is None and self.script(element, tag)
        if tag in ("code", "kbd", "samp"):
            draft.code(text_of(element))
            return False
        if tag in ("ol", "ul"):
            start = element.get("start", "1")
            return self.items(
                element, f"{element.get('type', '1')[:1]}." * (tag == "ol"), int(start[:6]) if start.isdecimal() else 1
            )
        if tag == "li":
            own = next((each for each in element if "ltx_tag" in each.get("class", "")), None)
            return self.item(element, None if own is None else text_of(own).strip("•– \n"), [own])
        if tag == "tr" and not any(True for _ in element.iter("table", *HEADINGS)) and len(text_of(element)) < 2000:
            return self.row(element)
        if tag == "a":
            draft.add(link(element.get("href", "")))
        elif tag in ("br", "img", "td", "th"):
            draft.write(" ")
        return self.block(element) if tag in _BLOCKS or tag == "tr" else self.inside(element)
