"""A LaTeX file's text, with what prints nothing taken out and every line keeping its number."""

import re
from typing import NamedTuple

from mathcite.formulas.reading.tokens import Stream, join, tokenize
from mathcite.sources.documents import count_lines, keep_lines

_COMMENT = re.compile(r"\\(?:url|href)\{[^{}\n]*|\\verb(.)[^\n]*?\1|\\.|(?P<comment>%[^\n]*)", re.DOTALL)
_VERBATIM = re.compile(
    r"\\begin\{(?P<name>[vV]erbatim|lstlisting|minted|alltt)\*?\}(?P<code>.*?)(?:\\end\{(?P=name)\*?\}|\Z)"
    r"|\\verb\*?(?P<fence>[^\w\s])(?P<inline>[^\n]*?)(?P=fence)|\\.|%[^\n]*",
    re.DOTALL,
)
_UNPRINTED = re.compile(
    r"\\begin\{(thebibliography|comment)\}.*?(?:\\end\{\1\}|\Z)|(?<!\\let)\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)",
    re.DOTALL,
)
_BEGIN_DOCUMENT = re.compile(r"\\begin\s*\{document\}")
_LISTING = re.compile("\ue004([0-9a-f]*)\ue005(\v*)")
_LOOKAHEAD = 600


class Source(NamedTuple):
    preamble: str  # empty, unless it is a whole document
    body: str

    @property
    def first_line(self) -> int:
        return 1 + count_lines(self.preamble)


def without_comments(latex: str) -> str:
    """A line that is only a comment doesn't end a paragraph, so it keeps a mark that prints nothing."""
    return _COMMENT.sub(lambda found: "{}" if found["comment"] else found[0], latex) if "%" in latex else latex


def cleaned(text: str) -> Source:
    def set_aside(found: re.Match[str]) -> str:
        if not (found["name"] or found["fence"]):
            return found[0]
        listing = f"```{found['code']}```" if found["name"] else f"`{found['inline'].replace('`', chr(39))}`"
        return keep_lines(f"\ue004{listing.encode().hex()}\ue005", found[0])

    text = without_comments(_VERBATIM.sub(set_aside, text) if re.search("erb|lstlisting|minted|alltt", text) else text)
    start = found.end() if (found := _BEGIN_DOCUMENT.search(text)) else 0
    body = text[start:].split(r"\end{document}")[0]
    return Source(text[:start], _UNPRINTED.sub(lambda found: keep_lines("", found[0]), body))


def with_listings(markdown: str) -> str:
    def listing(held: re.Match[str]) -> str:
        code = bytes.fromhex(held[1]).decode()
        return code + held[2][count_lines(code) :]

    return _LISTING.sub(listing, markdown)


def argument(latex: str, at: int, optional: bool = False) -> tuple[str, int]:
    """The argument that starts at this offset, and the offset after it."""
    if not latex[at : at + _LOOKAHEAD].lstrip().startswith("[" if optional else ("[", "{")):
        return "", at
    ahead = latex[at : at + _LOOKAHEAD]
    stream = Stream(tokenize(ahead))
    bracketed = stream.optional()
    tokens = bracketed or [] if optional else stream.argument() if stream.peek() == "{" else []
    return join(tokens), at + len(ahead) - sum(map(len, stream.rest))
