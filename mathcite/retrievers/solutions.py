"""Which passages are worked solutions, for a class in hints-only mode. A doubtful one is taken to be."""

import re

from mathcite.sources.documents import Kind

WORKED_KINDS = (Kind.PROOF, Kind.EXAMPLE, Kind.ANSWER)
# "Solutions to sheet 3" is such a title, and "Solutions of linear systems" is not.
_TITLED = re.compile(
    r"(?<![a-z])(?:solutions?|solns?|answers?|mark(?:ing)?[\W_]?scheme)"
    r"(?![a-z]|[ _-](?:of|sets?|spaces?|curves?)(?![a-z]))|\d[\W_]*key(?![a-z])",
    re.I,
)
_INSIDE = re.compile(r"(?:^|[.?!$)]\s)[\s*_>]*(?:Solution|Soln?|Answer|Ans)[*_]*\s*(?:[.:]|\n)", re.M)


def is_worked(kind: str, path: str, title: str, heading: str, text: str) -> bool:
    if kind in WORKED_KINDS or _INSIDE.search(text):
        return True
    return kind not in (Kind.THEOREM, Kind.DEFINITION) and bool(
        _TITLED.search("\n".join([*path.split("/")[-2:], title, heading]))
    )
