"""The words that open a theorem or a proof, and the printed numbers in them."""

import re
from typing import NamedTuple

from mathcite.sources.documents import KIND_BY_NAME, Kind

NUMBER = r"(?:[A-Z]\.?|[IVX]+\.)?\d{1,4}(?:\.\d{1,4}){0,4}[a-z]?\b"
NUMBERED = re.compile(rf"\b(?:Theorem|Lemma|Proposition|Corollary|Definition|Example|Exercise|Remark|Claim)\s{NUMBER}")
_LEAD_IN = re.compile(
    rf"(?P<mark>\*{{0,3}}|_{{0,2}})(?P<word>[A-Z][a-z]+|[A-Z]{{5,}})(?: (?P<number>{NUMBER}|[A-Z]\b))?"
    rf"(?: (?:of|to) (?P<proved>{NUMBERED.pattern}))?\*{{0,2}}(?: \((?P<name>[^()\n]{{1,80}})\))?"
    r"(?P<stop>[.:]?)(?P<end>[*_]{0,3})(?P<late>[.:]?)\s*"
)
_TITLE = re.compile(rf"\W*(?:(?P<section>{NUMBER})\W*\s)?(?P<word>\w*)(?:\s#?(?P<number>{NUMBER}))?")


class Lead(NamedTuple):
    kind: Kind
    name: str = ""
    number: str = ""  # "Theorem 3.2"
    proves: str = ""  # the number of what it proves
    end: int = 0  # where the rest starts

    def number_for(self, inner: Kind) -> str:
        """What is on a slide has the slide's number, and so has an exercise that fills the section "Exercise 3"."""
        return self.number if inner == self.kind or self.number.startswith("Slide") else ""


def lead_in(paragraph: str) -> Lead | None:
    """Of a paragraph that opens like `**Theorem 2 (Rolle).**`."""
    found = _LEAD_IN.match(paragraph)
    if not found or found["word"].lower() not in KIND_BY_NAME:
        return None
    is_emphasised = found["mark"] and found[0].count(found["mark"][0]) > len(found["mark"])
    if not (found["stop"] or found["late"] or is_emphasised):
        return None
    number = f"{found['word'].title()} {found['number']}" if found["number"] else ""
    return Lead(KIND_BY_NAME[found["word"].lower()], found["name"] or "", number, found["proved"] or "", found.end())


def titled(heading: str) -> Lead:
    """What a heading such as "Exercise 3" or "2.1 Limits" says of the text under it."""
    found = _TITLE.match(heading.replace("$", ""))
    assert found
    word = found["word"].lower()
    kind = KIND_BY_NAME.get(word, Kind.TEXT)
    is_counted = word in ("slide", "question", "chapter", "section", "lecture") or (
        word in KIND_BY_NAME and word not in ("homework", "worksheet", "assignment")
    )
    number = f"{word.title()} {found['number']}" if found["number"] and is_counted else ""
    proved = NUMBERED.search(heading) if kind == Kind.PROOF else None
    return Lead(
        kind, "", number or (f"Section {found['section']}" if found["section"] else ""), proved[0] if proved else ""
    )


def counted(count: int, style: str) -> str:
    """A number in the style whose first is `1`, `a`, `A`, `i` or `I`."""
    text = str(count)
    if style in ("a", "A") and 0 < count <= 26:
        text = chr(ord("a") + count - 1)
    elif style in ("i", "I") and 0 < count < 40:
        text = "x" * (count // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[count % 10]
    return text.upper() if style.isupper() else text
