"""How a source is named and quoted."""

import re
from pathlib import Path
from urllib.parse import quote

from mathcite.formulas.finding.delimited import delimited
from mathcite.retrievers.hits import Hit, Location
from mathcite.retrievers.searching import STARTER
from mathcite.retrievers.words import words_of

SOURCES_HEADING = "**Sources**"
_MARKUP = re.compile(r"<(?=[a-zA-Z/!?])|(?<=\])[(:]|(?<=!)\[")
_TAG_START = re.compile(r"<(?=[a-zA-Z/][^<>]*>)")


def as_text(markdown: str, verbatim: bool = False) -> str:
    """Words in which tags, links and images stay text, and a `[3]` can't pass for a citation.

    With `verbatim`, emphasis stays text too, as the stars of a typed `a*b*c` must.
    """
    parts, at = [], 0
    for span in [*delimited(markdown), None]:
        prose = markdown[at : span.outer_start if span else None]
        prose = re.sub(r"[\\*_`#~|]", r"\\\g<0>", prose) if verbatim else re.sub(r"\[(\d+)\]", r"[ref \1]", prose)
        parts.append(_MARKUP.sub(lambda found: "&lt;" if found[0] == "<" else " " + found[0], prose))
        if span:
            parts.append(_TAG_START.sub("< ", markdown[span.outer_start : span.outer_end]))
            at = span.outer_end
    return "".join(parts)


def _says(title: str, heading: str) -> bool:
    """Whether the heading is the title again, give or take an accent or an apostrophe."""
    return "$" not in heading and words_of(title) == words_of(heading) != []


def label(hit: Hit) -> str:
    heading = hit.location.nearest_heading
    title = hit.title or hit.document_id
    return f"{title}: {heading}" if heading and heading != title and not _says(title, heading) else title


def place(location: Location, collection: str = "") -> str:
    path = Path(location.path)
    if collection == STARTER and path.parent.name == STARTER:
        path = Path(STARTER, path.name)
    elif path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return f"{path}:{location.line}" if location.line else str(path)


def web_address(hit: Hit) -> str | None:
    return quote(hit.url, safe=":/?#@!$&'*+,;=%~") if hit.url and re.match("https?://", hit.url, re.I) else None


def source_line(number: int, hit: Hit) -> str:
    parts = [as_text(label(hit)), f"`{place(hit.location, hit.collection).replace('`', chr(39))}`", web_address(hit)]
    return f"- [{number}] " + ", ".join(filter(None, parts)) + (f" ({as_text(hit.credit)})" if hit.credit else "")
