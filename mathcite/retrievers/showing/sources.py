"""How a source is named and quoted."""

import re
from pathlib import Path
from urllib.parse import quote

from mathcite.formulas.finding.delimited import delimited
from mathcite.retrievers.hits import Hit, Likeness, Location
from mathcite.retrievers.searching import STARTER
from mathcite.retrievers.words import words_of
from mathcite.sources.documents import Origin
from mathcite.tools.verdict import provided

SOURCES_HEADING = "**Sources**"
CAUTIONS = {
    Origin.REBUILT: "formulas rebuilt from the page's layout",
    Origin.RECOGNISED: "read from a picture by a model, which makes mistakes",
}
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


def body_of(answer: str) -> str:
    """An answer's text, less its sources, how it was read and who wrote it."""
    return re.split(rf"\n\n(?:{re.escape(SOURCES_HEADING)}|\*Read as:\*|\*Written )", answer)[0]


def _says(title: str, heading: str) -> bool:
    """Whether the heading is the title again, give or take an accent or an apostrophe."""
    return "$" not in heading and words_of(title) == words_of(heading) != []


def label(hit: Hit) -> str:
    heading = hit.location.nearest_heading
    title = hit.title or hit.document_id
    heading = heading if heading != title and not _says(title, heading) else ""
    number = hit.location.number or ""
    heading = "" if number and heading.lower() == number.split()[0].lower() + "s" else heading  # "Exercises"
    part = (
        f"{number} ({heading})" if number and heading and number.lower() not in heading.lower() else heading or number
    )
    return f"{title}: {part}" if part else title


def place(location: Location, collection: str = "") -> str:
    path, name = Path(location.path), location.path
    if collection == STARTER and path.parent.name == STARTER:
        name = str(Path(STARTER, path.name))
    elif path.is_relative_to(Path.cwd()):
        name = str(path.relative_to(Path.cwd()))
    return name + position(location.line, location.page, location.seconds)


def position(line: int | None, page: int | None, seconds: float | None) -> str:
    if seconds is not None:
        minutes, second = divmod(int(seconds), 60)
        return f" at {minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f" at {minutes}:{second:02}"
    return f":{line}" if line else f", page {page}" if page else ""


def standing(hit: Hit) -> str:
    """What a reader should know before relying on it."""
    facts = [CAUTIONS.get(hit.origin), "accepted answer" * hit.accepted, f"score {hit.votes}" * (hit.votes is not None)]
    return ", ".join(filter(None, facts))


def web_address(hit: Hit) -> str | None:
    return quote(hit.url, safe=":/?#@!$&'*+,;=%~") if hit.url and re.match("https?://", hit.url, re.I) else None


def _cited(hit: Hit) -> str:
    parts = [as_text(label(hit)), f"`{place(hit.location, hit.collection).replace('`', chr(39))}`", web_address(hit)]
    notes = "; ".join(filter(None, (as_text(hit.credit or ""), standing(hit))))
    return ", ".join(filter(None, parts)) + f" ({notes})" * bool(notes)


def source_line(number: int, hit: Hit) -> str:
    return f"- [{number}] {_cited(hit)}"


def hit_markdown(hit: Hit) -> str:
    return f"{_cited(hit)}\n\n> {as_text(hit.marked or hit.snippet)}"


def match_in_words(hit: Hit) -> str:
    """How its formula is the query's, where a reader wouldn't see that at once."""
    match = hit.match
    if not match or match.likeness == Likeness.SIMILAR or (match.likeness == Likeness.SAME and not match.wildcards):
        return ""
    pairs = [f"?{name} = ${value}$" for name, value in match.wildcards.items()]
    pairs += [f"${ours}$ as ${theirs}$" for ours, theirs in match.renaming.items()]
    opening = f"Equal to your formula: ${match.part}$" if match.likeness == Likeness.EQUAL else "Your formula"
    return opening + f", with {', '.join(pairs)}" * bool(pairs) + provided(match.conditions) + "."


def meanings_in_words(hit: Hit) -> str:
    listed = "; ".join(f"${symbol}$: {meaning}" for symbol, meaning in hit.meanings.items())
    return listed and f"Here {listed}."
