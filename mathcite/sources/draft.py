"""The one path from every format to passages.

A reader says what it meets, in order, and the draft keeps the outline.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mathcite.formulas.reading.macros import SOFT_BREAK, Macros
from mathcite.sources.documents import Kind, Origin, Passage, Role, trail
from mathcite.sources.leads import Lead, titled
from mathcite.sources.marks import MARK, What, mark, marks_in, unmarked, unreserved
from mathcite.sources.masking import Masks, without_dollars
from mathcite.sources.passages import MAX_CHARACTERS, split

_SPACE = re.compile(r"[^\S\n]+")
_LONE_BREAK = re.compile(r"(?<!\n)\n(?!\n)")
_DELIMITER = re.compile(r"\\(?=[(\[]|begin)|`")
_ENDS = re.compile(rf"((?:\s|{MARK})*+)(.*\S)?(\s*)", re.DOTALL)


class Draft:
    """`finish` turns a section's text, with its placeholders, into Markdown."""

    def __init__(self, masks: Masks, finish: Callable[[str], str], kind: Kind = Kind.TEXT) -> None:
        self.masks = masks
        self.origin = Origin.WRITTEN
        self._finish, self.usual = finish, kind
        self._sections: list[Passage] = []
        self._parts: list[str] = []
        self._above: dict[int, str] = {}
        self._blocks = [Lead(kind)]
        self._last_name = ""

    def add(self, text: str) -> None:
        self._parts.append(text)

    def mark(self, what: What, value: object) -> None:
        self._parts.append(mark(what, value))

    def one_line(self, text: str) -> str:
        return " ".join(unmarked(self.masks.restore(self._finish(text))).split())

    def heading(self, level: int, title: str, lead: Lead | None = None) -> None:
        """`lead` says what the text under it is, where the title alone doesn't."""
        self._flush()
        plain = self.one_line(title)
        lead = lead or titled(plain)
        self._above = {depth: above for depth, above in self._above.items() if depth < level} | {level: plain}
        is_division = lead.number.startswith(("Section", "Chapter", "Lecture"))
        self._blocks = [
            Lead(self.usual if lead.kind == Kind.TEXT else lead.kind, "", "" if is_division else lead.number)
        ]
        self.add(marks_in(title) + mark(Role.NUMBER, lead.number) + mark(Role.PROVES, lead.proves))

    def open(self, kind: Kind, name: str = "", number: str = "") -> None:
        """Start a theorem, a proof or the like. A proof takes the name of what it follows."""
        self._flush()
        plain = self.one_line(name)
        self._last_name = plain or (self._last_name if kind == Kind.PROOF else "")
        self._blocks.append(Lead(kind, self._last_name, number or self._blocks[0].number_for(kind)))
        if kind == Kind.PROOF:  # "Proof of Theorem 2"
            self.add(
                marks_in(name).replace(f"{Role.LINK}:", f"{Role.PROVES}:") + mark(Role.PROVES, titled(plain).proves)
            )
        else:
            self.add(marks_in(name))

    def close(self) -> None:
        self._flush()
        del self._blocks[max(1, len(self._blocks) - 1) :]

    @property
    def slide(self) -> str:
        """The number of the slide that is being written, if one is."""
        return self._blocks[0].number * self._blocks[0].number.startswith("Slide")

    def set_origin(self, origin: Origin) -> None:
        if origin != self.origin:
            self._flush()
            self.origin = origin

    def passages(self, limit: int = MAX_CHARACTERS) -> list[Passage]:
        self._flush()
        return split(self._sections, limit)

    def _flush(self) -> None:
        block, text = self._blocks[-1], self.masks.restore(self._finish("".join(self._parts)))
        heading = trail(*self._above.values(), block.name)
        self._sections.append(Passage(text, None, block.kind, heading, block.number, origin=self.origin))
        self._parts = []


class FlowDraft(Draft):
    """For formats in which a line's end is only a space. With `delimiters`, their text may hold TeX's formulas.

    Set `line`, `page` or `seconds` on the way, and what is written next is marked as being there.
    """

    def __init__(self, macros: Macros | None = None, *, delimiters: bool = False) -> None:
        super().__init__(Masks(macros), self._as_markdown)
        self.line: int | None = None
        self.page: int | None = None
        self.seconds: float | None = None
        self._delimiters = delimiters
        self._marked: tuple[object, ...] = ()
        self._emphases, self._item = 0, ""

    def one_line(self, text: str) -> str:
        return super().one_line((self.masks.mask(text) if self._delimiters else text).replace("*", ""))

    def _as_markdown(self, text: str) -> str:
        if self._delimiters:
            text = self.masks.mask(text.replace("`", "\ue005")).replace("\ue005", "`")
        text = _DELIMITER.sub(lambda found: "\\" + found[0], without_dollars(text))
        text = re.sub(rf" ((?:{MARK})*+) +", r" \1", _LONE_BREAK.sub(" ", text))
        return re.sub(rf"\n((?:{MARK})*+) ", r"\n\1", text)

    def _flush(self) -> None:
        super()._flush()
        self._marked = ()

    def put(self, text: str) -> None:
        """Add Markdown or a placeholder, at the present place."""
        if (place := (self.line, self.page, self.seconds)) != self._marked:
            self._marked = line, page, seconds = place
            self.add(
                mark("line", line or "")
                + mark("page", page or "")
                + mark("seconds", "" if seconds is None else seconds)
            )
        if self._item and text:
            self.add(self._item)
            self._item = ""
        self.add(text)

    def write(self, text: str | None) -> None:
        """Add words. Each break in them is a line of the source."""
        for number, part in enumerate(_SPACE.sub(" ", unreserved(text)).split("\n") if text else ()):
            if number and self.line:
                self.line += 1
            if number and self._parts and not self._parts[-1].endswith("\n"):
                self.add("\n")
            if part.strip():
                self.put(part.lstrip() if number else part)
            elif part and not number and self._parts and not self._parts[-1].endswith(("\n", " ")):
                self.add(" ")

    def formula(self, latex: str, display: bool = False) -> None:
        held = self.masks.formula(latex, display)
        self.put(" " * display + held)

    def code(self, text: str, is_block: bool = False) -> None:
        text = unreserved(text).replace("`", "'").strip("\n")
        if text.strip():
            self.put(self.masks.hold(f"```\n{text}\n```" if is_block else f"`{' '.join(text.split())}`"))
        self._marked = ()

    def item(self, label: str) -> None:
        """Start an item of a list. The paragraph that it may open with stays on its line."""
        self.paragraph()
        self._item = f"{label} " if label[:1].isdigit() else f"- {label} ".replace("  ", " ")

    def paragraph(self) -> None:
        if self._parts and self._parts[-1] != "\n\n":
            self.add("\n\n")
        self._marked = ()

    @contextmanager
    def emphasis(self, stars: str) -> Iterator[None]:
        if self._item:
            self.put(" ")
        parts, start = self._parts, len(self._parts)
        self._emphases += 1
        yield
        self._emphases -= 1
        text = "".join(parts[start:])
        if parts is self._parts and not self._emphases and "\n\n" not in text and len(unmarked(text)) < 200:
            found = _ENDS.fullmatch(text)
            if found and re.search(r"[^\W\d]", unmarked(found[2] or "")):
                parts[start:] = [f"{found[1]}{stars}{found[2]}{stars}{found[3]}"]

    def taken(self, write: Callable[[], object]) -> str:
        """What `write` adds, which is kept out of the text: a title, say."""
        outer, self._parts = self._parts, []
        item, self._item = self._item, ""
        write()
        self._item = item
        taken, self._parts, self._marked = "".join(self._parts), outer, ()
        return taken.replace(SOFT_BREAK, " ").strip()

    def markdown(self, write: Callable[[], object]) -> str:
        """What `write` adds, finished, for a reader that has no outline to keep."""
        return unmarked(self.masks.restore(self._as_markdown(self.taken(write)))).strip()

    def take_back(self, pattern: re.Pattern[str]) -> str:
        """Remove what was last added, as far as it matches a pattern that ends in `$`."""
        if not (self._parts and (found := pattern.search(self._parts[-1][-80:]))):
            return ""
        self._parts[-1] = self._parts[-1].removesuffix(found[0])
        return found[0]
