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
_UNPRINTED = re.compile(r"\\begin\{(thebibliography|comment)\}.*?(?:\\end\{\1\}|\Z)", re.DOTALL)
# `\iff` is an arrow, and the likes of `\ifthenelse{…}` have no `\fi`.
_CONDITIONAL = re.compile(
    r"\\(?:newif\s*\\\w+|let\s*\\\w+\s*=?\s*\\\w+|if(?!f\b)(?P<test>[a-zA-Z]*+)(?!\{)|(?P<end>else|fi)(?![a-zA-Z]))"
)
_PLAIN_TESTS = {"true": True, "false": False}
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
    body = decided(re.split(r"\\end\{document\}|(?m:^)[ \t]*\\endinput\b", text[start:], maxsplit=1)[0], _PLAIN_TESTS)
    return Source(text[:start], _UNPRINTED.sub(lambda found: keep_lines("", found[0]), body))


def switches(preamble: str) -> dict[str, bool]:
    """The document's own tests, made with `\\newif`, as the preamble leaves them."""
    names = re.findall(r"\\newif\s*\\if([a-zA-Z]+)", preamble)
    return {name: re.findall(rf"\\{name}(true|false)\b", preamble)[-1:] == ["true"] for name in names}


def decided(latex: str, tests: dict[str, bool]) -> str:
    """Without the branches that these tests rule out. Of any other test, both are kept."""
    if not any(f"\\if{name}" in latex for name in tests):
        return latex
    output, at = [], 0
    taken: list[bool | None] = []  # for each open test, whether this branch is printed
    for found in _CONDITIONAL.finditer(latex):
        is_hidden = False in taken
        if found["test"] is not None:
            taken.append(tests.get(found["test"]))
        is_known = bool(taken) and taken[-1] is not None and (found["test"] is not None or bool(found["end"]))
        text = latex[at : found.start() if is_known else found.end()]
        output.append(keep_lines("" if is_hidden else text, latex[at : found.end()]))
        if found["end"] and taken:
            taken[-1:] = [] if found["end"] == "fi" else [taken[-1] is False if is_known else None]
        at = found.end()
    return "".join(output) + ("" if False in taken else latex[at:])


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
