"""Marks that ride in a reader's text, through every conversion, to say where it is and what it is linked to."""

import re
from typing import Literal
from urllib.parse import unquote

from mathcite.sources.documents import Role

What = Role | Literal["line", "page", "seconds"]
# The value is in hexadecimal, so that no markup's rules touch it.
MARK = "\ue006[a-z]+:[0-9a-f]*\ue007"
_MARK = re.compile(MARK)
_RESERVED = re.compile("[\ue000-\ue007\v\f]")
_ENDING = re.compile(r"\.(md|markdown|qmd|rmd|x?html?|ipynb|tex)$", re.IGNORECASE)


def mark(what: What, value: object) -> str:
    return f"\ue006{what}:{str(value).encode(errors='replace').hex()}\ue007" if value != "" else ""


def unreserved(text: str) -> str:
    """Without the characters that readers keep for their own use."""
    return text.replace("\v", " ").replace("\f", " ") if text.isascii() else _RESERVED.sub(" ", text)


def marks_in(text: str) -> str:
    return "".join(_MARK.findall(text)) if "\ue006" in text else ""


def unmarked(text: str) -> str:
    return _MARK.sub("", text) if "\ue006" in text else text


def take_marks(text: str) -> tuple[str, list[tuple[int, str, str]]]:
    """The text without its marks, and for each mark its offset in that text, what it says, and its value."""
    found, removed = [], 0
    for each in _MARK.finditer(text):
        what, _, value = each[0][1:-1].partition(":")
        found.append((each.start() - removed, what, bytes.fromhex(value[: len(value) & ~1]).decode(errors="replace")))
        removed += len(each[0])
    return unmarked(text) if found else text, found


def link(address: str) -> str:
    """The mark for a relative address. A page is named by the end of its path, and `#part` is on this page."""
    path, _, part = unquote(address).partition("#")
    if re.match(r"[a-zA-Z][\w+.-]*:|//", path):
        return ""
    steps = [step for step in _ENDING.sub("", path.partition("?")[0]).split("/") if step.strip(".")]
    return mark(Role.LINK, f"{''.join(steps[-1:])}#{part}" if part else "/".join(steps[-2:]))
