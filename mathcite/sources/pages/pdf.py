"""A PDF, page by page: rebuilt from its glyphs or, where it is a scan, recognised."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import pypdfium2

from mathcite.sources.documents import Document, Kind, Origin, Passage, Unreadable
from mathcite.sources.draft import FlowDraft
from mathcite.sources.files.opening import read_bytes
from mathcite.sources.files.tree import Job
from mathcite.sources.latex.inputs import figures
from mathcite.sources.leads import Lead, titled
from mathcite.sources.pages import margins, paragraphs
from mathcite.sources.pages.fonts import Style
from mathcite.sources.pages.glyphs import MAX_GLYPHS, drawn_on
from mathcite.sources.pages.inline import habits_of
from mathcite.sources.pages.paragraphs import Block, Line, lead_of
from mathcite.sources.pages.runs import interleaved, lines_of
from mathcite.sources.pages.scripts import as_row
from mathcite.sources.pages.shapes import rebuilt
from mathcite.sources.pages.typeset import Typeset

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAGES = 10_000
_AT_ONCE = 60  # pages, whose glyphs are held together to find what they repeat
_PIXELS = 2048  # along the longer side of a page's picture
_LOCK = threading.RLock()  # PDFium may be called from one thread at a time, whatever the document


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    try:
        with _LOCK:
            pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        raise Unreadable(
            "it needs a password" if "password" in str(error) else "it is not a PDF, or is damaged"
        ) from None
    try:
        yield pdf
    finally:
        with _LOCK:
            pdf.close()


def _picture(pdf: Any, number: int) -> Image:
    with _LOCK, closing(pdf[number - 1]) as page, closing(page.render(_PIXELS / max(*page.get_size(), 1))) as bitmap:
        picture: Image = bitmap.to_pil().copy()
        return picture


def page_picture(data: bytes, number: int) -> Image:
    with _opened(data) as pdf:
        return _picture(pdf, number)


def read(job: Job) -> Iterator[Document]:
    if not job.tree.is_one_file and job.path.stem.lower() in job.tree.once(figures):
        job.note("it is a figure of a LaTeX document, and was skipped")
        return
    data = read_bytes(job.path)
    with _opened(data) as pdf:
        with _LOCK:
            count, facts = len(pdf), pdf.get_metadata_dict()
            width, height = pdf.get_page_size(count // 2) if count else (0, 1)
        if count > MAX_PAGES:
            raise Unreadable(f"it has more than {MAX_PAGES:,} pages")
        is_web_page = facts.get("Producer", "").startswith("Skia")
        if is_web_page:
            job.note("a browser printed it, which garbles roots and matrices; the page itself would be read exactly")
        reading = _Reading(job, pdf, width > 1.2 * height, is_web_page)
        parts = -(-count // _AT_ONCE)
        for part in range(parts):
            reading.pages(range(1 + count * part // parts, 1 + count * (part + 1) // parts))
    stated = facts.get("Title", "").strip()
    title = (
        stated if " " in stated and not re.search(r"\.\w{3,4}$|^Microsoft", stated) else reading.title or job.path.stem
    )
    passages = reading.passages()
    yield Document(
        title, passages, credit=facts.get("Author", "").strip() or None, originals={None: data} if passages else {}
    )


class _Reading:
    def __init__(self, job: Job, pdf: Any, is_slides: bool, is_web_page: bool) -> None:
        self.draft, self.title = FlowDraft(), ""
        self._job, self._pdf, self._is_slides = job, pdf, is_slides
        self._is_web_page = is_web_page
        self._typeset = Typeset(self.draft)

    def pages(self, numbers: range) -> None:
        found = {number: self._lines(number) for number in numbers}
        pages = {number: lines for number, (lines, _) in found.items()}
        everything = [line for lines in pages.values() for line in lines]
        unwanted, body = margins.furniture(pages, self._is_slides), paragraphs.body_size(everything)
        habits = self._typeset.habits = habits_of(
            [box for line in everything for box in line.boxes], self._typeset.habits
        )
        self._typeset.vocabulary |= {word for line in everything for word in re.findall(r"\w+-\w+", line.text.lower())}
        self._typeset.marks_ends |= any(line.text[-1] in "□■∎" for line in everything)
        own = {number: [line for line in lines if id(line) not in unwanted] for number, lines in pages.items()}
        for number in self._job.recogniser.counted(numbers, "pages", any(why for _, why in found.values())):
            self.draft.page = number
            footer = " ".join(line.text for line in pages[number] if id(line) in unwanted)
            if self._is_slides and _is_overlay(own[number], own.get(number + 1)):
                continue
            with _LOCK:
                printed = [
                    number,
                    *re.findall(r"^\d+$", self._pdf.get_page_label(number - 1)),
                    *re.findall(r"(\d+) ?/ ?\d+", footer),
                ]
            slide = Lead(Kind.TEXT, number=f"Slide {printed[-1]}")
            if found[number][1] or self._job.recogniser.reads_everything:
                if self._is_slides:
                    self._typeset.heading(0, "", slide)
                if self._job.recogniser.write(
                    partial(_picture, self._pdf, number), self.draft, self._job, found[number][1]
                ):
                    continue
            self.draft.set_origin(Origin.REBUILT)
            lines, footnotes = margins.without_footnotes(own[number], body)
            self._write(
                paragraphs.blocks(lines, body, habits), slide if self._is_slides else None, is_first=number == 1
            )
            self._typeset.footnotes += footnotes

    def passages(self) -> list[Passage]:
        self._typeset.end_paragraph()
        return self.draft.passages()

    def _lines(self, number: int) -> tuple[list[Line], str]:
        """And why the page has to be recognised, if it has."""
        try:
            with _LOCK, closing(self._pdf[number - 1]) as page:
                (boxes, rules, is_pictured, is_hidden), height = drawn_on(page), page.get_height()
        except pypdfium2.PdfiumError:
            self._job.problem("it is damaged, and was left out", page=number)
            return [], ""
        if len(boxes) > MAX_GLYPHS:
            self._job.problem(f"it has more than {MAX_GLYPHS:,} characters, and was left out", page=number)
            return [], ""
        if not boxes and not is_pictured:
            self._job.note("it is blank, with no text", page=number)
        if 5 * sum(box.text == "\ufffd" or not box.text.isprintable() for box in boxes) > len(boxes):
            return [], "its fonts don't say what their characters are"
        named = [box for box in boxes if box.text.isprintable() and box.text != "\ufffd"]
        if len(named) < len(boxes):
            self._job.note("its fonts don't say what some of its characters are, and those were left out", page=number)
        rows = lines_of(rebuilt(named, rules))
        if self._is_web_page:  # whose date and address are in 8-point type
            rows = [as_row(row) for row in interleaved(rows) if row[0].size > 8.1 or 30 < row[0].baseline < height - 30]
        lines = list(map(Line, rows))
        if is_pictured and (is_hidden or len(boxes) < 10 * (not self._is_slides) + 1):
            return lines, "its text is only a scanner's, which garbles formulas" if is_hidden else "it has no text"
        return lines, ""

    def _write(self, blocks: list[Block], slide: Lead | None, is_first: bool) -> None:
        typeset = self._typeset
        headings = [block for block in blocks if block.heading_size and not (slide and lead_of(block.lines[0]))]
        named = [block for block in headings if not re.fullmatch(r"\S+\.[a-z]{2,3}|\d.*", block.lines[0].text)]
        named = [
            block for block in named if block.lines[0].text.lower() not in paragraphs.UNNUMBERED or block is blocks[0]
        ]
        title = max(named, key=lambda block: block.heading_size, default=None) if is_first else None
        if (
            is_first
            and not title
            and blocks
            and blocks[0].lines[0].share(Style.BOLD) == 1
            and not lead_of(blocks[0].lines[0])
        ):
            self.title = self.draft.one_line(typeset.title(blocks[0]))
        elif title:
            self.title = self.draft.one_line(typeset.title(title))
        if slide:
            top = max(blocks, key=lambda block: block.lines[0].baseline, default=None)
            top = top if top in headings else None
            typeset.heading(0, typeset.title(top) if top and top is not title else "", slide)
            blocks = [block for block in blocks if block is not top]
        elif title and titled(self.title).kind != Kind.TEXT:
            self.draft.usual = titled(self.title).kind
            typeset.heading(0, "")
        for block in blocks:
            is_masthead = title in blocks and blocks.index(block) < blocks.index(title)
            is_byline = title and block is not title and not block.lines[0].share(Style.BOLD)  # large, but not bold
            if not block.heading_size or slide or is_masthead or is_byline:
                typeset.write(block)
            else:  # the larger the type, the higher the level
                typeset.heading(1000 - round(block.heading_size), "" if block is title else typeset.title(block))


def _is_overlay(lines: list[Line], following: list[Line] | None) -> bool:
    """Whether the next page of a talk is this one again, with more uncovered."""

    def placed(page: list[Line]) -> set[tuple[str, int, int]]:
        return {(box.text, round(box.left), round(box.baseline)) for line in page for box in line.boxes}

    return bool(lines and following and placed(lines) <= placed(following))
