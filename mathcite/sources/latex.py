"""The structure of a LaTeX file: title, sections, theorems and proofs."""

import re
from collections.abc import Iterator

from mathcite.formulas.reading.macros import Macros
from mathcite.formulas.reading.tokens import Stream, join, tokenize
from mathcite.sources.documents import KIND_BY_NAME, Document, Kind, Passage, count_lines, keep_lines, trail
from mathcite.sources.latex_prose import to_markdown
from mathcite.sources.masking import Masked
from mathcite.sources.passages import split

_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection", "frametitle")
_STRUCTURE = re.compile(rf"\\(?P<level>{'|'.join(_LEVELS)})\b\*?|\\(?P<edge>begin|end)\s*\{{(?P<environment>\w+)\*?\}}")
_COMMENT = re.compile(r"\\(?:url|href)\{[^{}\n]*|\\verb(.)[^\n]*?\1|\\.|(?P<comment>%[^\n]*)", re.DOTALL)
_VERBATIM = re.compile(r"\\begin\{(verbatim|lstlisting|minted|alltt)\*?\}(.*?)(?:\\end\{\1\*?\}|\Z)", re.DOTALL)
_NOT_PROSE = re.compile(
    r"\\begin\{(thebibliography|comment|tikzpicture|pspicture|picture|xy|tikzcd)\*?\}.*?(?:\\end\{\1\*?\}|\Z)"
    r"|\\iffalse\b.*?\\fi\b",
    re.DOTALL,
)
_NEW_THEOREM = re.compile(r"\\newtheorem\*?\s*\{(\w+)\*?\}\s*(?:\[\w*\])?\s*\{\W*(\w+)")
_BEGIN_DOCUMENT = re.compile(r"\\begin\s*\{document\}")
_PLANETMATH_KINDS = {"Theorem": Kind.THEOREM, "Corollary": Kind.THEOREM, "Result": Kind.THEOREM, "Proof": Kind.PROOF,
                     "Derivation": Kind.PROOF, "Definition": Kind.DEFINITION, "Example": Kind.EXAMPLE}  # fmt: skip
_LOOKAHEAD = 600


def without_comments(latex: str) -> str:
    """A line that is only a comment doesn't end a paragraph, so it keeps a mark that prints nothing."""
    return _COMMENT.sub(lambda found: "{}" if found["comment"] else found[0], latex) if "%" in latex else latex


def preamble_of(latex: str) -> str:
    return _BEGIN_DOCUMENT.split(latex, maxsplit=1)[0]


def definitions(preambles: str) -> Macros:
    macros = Macros()
    macros.learn(without_comments(preambles))
    return macros


def read(text: str, name: str, macros: Macros, context: str = "") -> Document:
    """`context` is the preamble that the file takes from other files, and `macros` has its definitions."""
    listings: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        listings.append(keep_lines(f"```{found[2]}```", found[0]))
        return keep_lines(f"\ue004{len(listings) - 1}\ue005", found[0])

    source = without_comments(_VERBATIM.sub(set_aside, text.replace("\ue004", " ")))
    start = found.end() if (found := _BEGIN_DOCUMENT.search(source)) else 0
    preamble, body = source[:start], source[start:].split(r"\end{document}")[0]
    macros.learn(preamble)
    body = _NOT_PROSE.sub(lambda found: keep_lines("", found[0]), body)
    masked = Masked(macros.expand(body), tex=True)

    def prose(latex: str) -> str:
        markdown = masked.restore(to_markdown(latex))
        return re.sub(
            "\ue004(\\d+)\ue005(\v*)", lambda held: listings[int(held[1])] + _unused(held, listings), markdown
        )

    def values(command: str) -> list[str]:
        fields = [_argument(source, found.end())[0] for found in re.finditer(rf"\\{command}\b", source)]
        own = [Masked(macros.expand(field), tex=True) for field in fields]
        return [line for field in own if (line := " ".join(field.restore(to_markdown(field.text)).split()))]

    kinds = KIND_BY_NAME | {
        environment.lower(): KIND_BY_NAME.get(printed.lower(), Kind.THEOREM)
        for environment, printed in _NEW_THEOREM.findall(context + source)
    }
    default = _PLANETMATH_KINDS.get("".join(values("pmtype")), Kind.TEXT)
    sections = [
        Passage(prose(latex), line, kind, " ".join(prose(heading).split()))
        for latex, line, kind, heading in _sections(masked.text, 1 + count_lines(preamble), kinds, default)
    ]
    title = next(iter(values("pmtitle") + values("title") + values("chapter")), name)
    document = Document(title, split(sections), credit=", ".join(values("author")[:1]) or None)
    if entry := values("pmcanonicalname"):
        document.url = f"https://planetmath.org/{entry[0].lower()}"
        document.credit = ", ".join([*values("pmauthor"), "PlanetMath", "CC BY-SA 3.0"])
        document.tags = values("pmsynonym") + values("pmdefines")
    return document


def _unused(held: re.Match[str], listings: list[str]) -> str:
    """The line marks after a listing that are not its own."""
    return held[2][count_lines(listings[int(held[1])]) :]


def _argument(latex: str, at: int, optional: bool = False) -> tuple[str, int]:
    """The argument that starts at this offset, and the offset after it."""
    ahead = latex[at : at + _LOOKAHEAD]
    stream = Stream(tokenize(ahead))
    bracketed = stream.optional()
    tokens = bracketed or [] if optional else stream.argument() if stream.peek() == "{" else []
    return join(tokens), at + len(ahead) - sum(map(len, stream.rest))


def _sections(body: str, line: int, kinds: dict[str, Kind], default: Kind) -> Iterator[tuple[str, int, Kind, str]]:
    above: dict[int, str] = {}
    enclosing: list[tuple[Kind, str]] = [(default, "")]
    at, last_name = 0, ""
    for mark in _STRUCTURE.finditer(body):
        kind = kinds.get((mark["environment"] or "").lower())
        if mark.start() < at or not (mark["level"] or kind):
            continue
        yield body[at : mark.start()], line, enclosing[-1][0], trail(*above.values(), enclosing[-1][1])
        end = mark.end()
        if mark["level"]:
            level = _LEVELS.index(mark["level"])
            title, end = _argument(body, end)
            above = {depth: heading for depth, heading in above.items() if depth < level} | {level: title}
            enclosing = [(kinds.get(title.lower().strip(" .:"), default), "")]
        elif kind and mark["edge"] == "begin":
            name, end = _argument(body, end, optional=True)
            last_name = name or (last_name if kind == Kind.PROOF else "")
            enclosing.append((kind, last_name))
        elif len(enclosing) > 1:
            enclosing.pop()
        line, at = line + count_lines(body[at:end]), end
    yield body[at:], line, enclosing[-1][0], trail(*above.values(), enclosing[-1][1])
