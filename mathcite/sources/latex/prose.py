"""LaTeX's running text as Markdown. Its formulas have been masked, and every line keeps its number."""

import re
import unicodedata

from mathcite.formulas.reading.macros import SOFT_BREAK
from mathcite.formulas.reading.tokens import Stream
from mathcite.sources.documents import UNKNOWN_REFERENCE, count_lines

_WORD = r"[^\\{}\[\]\s~`'$&*-]+"
_TOKEN = re.compile(rf"{_WORD}(?: {_WORD})*|\\[a-zA-Z]+|\\.|\s+|``|''|---?|.", re.DOTALL)
_ACCENTS = dict(
    zip("\"'`^~=.uvHcrk", "\u0308\u0301\u0300\u0302\u0303\u0304\u0307\u0306\u030c\u030b\u0327\u030a\u0328", strict=True)
)
_SYMBOLS = {
    "``": "“", "''": "”", "`": "‘", "--": "–", "---": "—", "~": " ", "$": r"\$", "&": " | ", r"\$": r"\$", r"\%": "%",
    r"\&": "&", r"\#": "#", r"\_": "_", r"\{": "{", r"\}": "}", r"\ldots": "…", r"\dots": "…", r"\ss": "ß", r"\o": "ø",
    r"\O": "Ø", r"\l": "ł", r"\L": "Ł", r"\aa": "å", r"\AA": "Å", r"\ae": "æ", r"\oe": "œ", r"\i": "i", r"\S": "§",
    r"\LaTeX": "LaTeX", r"\TeX": "TeX", r"\,": " ", r"\;": " ", "\\ ": " ", "\\\n": "\n", r"\quad": " ", r"\qquad": " ",
    r"\and": ", ", r"\newline": " ", r"\par": " ", r"\textless": "<", r"\textgreater": ">", r"\texttimes": "×",
    r"\textdegree": "°", r"\textminus": "−", r"\textpm": "±", r"\textendash": "–", r"\textemdash": "—", r"\pounds": "£",
    r"\euro": "€", r"\textmu": "µ", r"\textbackslash": "\\\\", r"\textsuperscript": "^", r"\textsubscript": "_",
}  # fmt: skip
_STEPS = "While If Else For Repeat Until Return".split()  # of an algorithm
_SYMBOLS |= {"\\" + spelt: f"{word} " for word in _STEPS for spelt in (word, word.upper())}
_EMPHASIS = {r"\emph": "*", r"\textit": "*", r"\textsl": "*", r"\alert": "*", r"\textbf": "**", r"\paragraph": "**"}
_SWITCHES = {r"\em": "*", r"\it": "*", r"\itshape": "*", r"\bf": "**", r"\bfseries": "**"}
# For each argument of these commands, whether it is printed.
_ARGUMENTS = {
    "\\" + name: printed
    for names, printed in {
        "label index glsadd vspace hspace includegraphics input include usepackage documentclass pagestyle color "
        "thispagestyle bibliography bibliographystyle theoremstyle PMlinkescapeword PMlinkescapephrase title author "
        "date thanks institute subtitle keywords externaldocument stepcounter refstepcounter usetheme graphicspath "
        "pagenumbering epsfig psfig xymatrix enlargethispage nocite cline sout column": "-",
        "setlength addtolength setcounter addtocounter numberwithin newtheorem subimport import rule markboth": "--",
        "pagebreak nopagebreak linebreak nolinebreak": "",
        "addcontentsline definecolor": "---",
        "alt PMlinkname PMlinkid PMlinkexternal PMlinktofile texorpdfstring": "+-",
        "href textcolor colorbox scalebox parbox raisebox": "-+",
        "multicolumn resizebox": "--+",
        "hyperref makebox framebox caption": "+",
    }.items()
    for name in names.split()
}
_CITATIONS = frozenset(rf"\{name}" for name in "cite citep citet citealp parencite textcite autocite".split())
# How many arguments these environments take, none of which is printed.
_SIZES = dict.fromkeys("tabular minipage multicols longtable column".split(), 1) | {"tabularx": 2, "wrapfigure": 2}


def to_markdown(latex: str) -> str:
    stream = Stream(_TOKEN.findall(latex))
    output: list[str] = []
    groups: list[tuple[int, str, str]] = []  # where each open brace began, its emphasis, and the arguments after it

    def drop(count: str) -> None:
        """Skip the leading arguments that are not printed, keeping their line breaks."""
        output.append(SOFT_BREAK * sum(map(count_lines, _skip(stream, count))))

    while stream:
        token = stream.take()
        if token == "{":
            switch = _SWITCHES.get(stream.peek(), "")
            groups.append((len(output), switch, ""))
        elif token == "}":
            if groups:
                start, mark, after = groups.pop()
                if mark and not any(outer[1] for outer in groups):
                    output[start:] = [_emphasised("".join(output[start:]), mark)]
                drop(after)
        elif token in _SYMBOLS:
            output.append(_SYMBOLS[token])
        elif token[0] != "\\":
            output.append(" " if token.isspace() and not count_lines(token) else token.strip(" \t") or token)
        elif token[1:] in _ACCENTS:
            letters = "".join(stream.argument()).replace(r"\i", "i").replace("\\", "")
            output.append(unicodedata.normalize("NFC", letters[:1] + _ACCENTS[token[1:]] * bool(letters) + letters[1:]))
        elif token in _EMPHASIS or token in _ARGUMENTS:
            before, printed, after = _ARGUMENTS.get(token, "+").partition("+")
            drop("*[" + before)
            if printed and stream.rest[-1:] == ["{"]:
                stream.take()
                groups.append((len(output), _EMPHASIS.get(token, ""), after))
        elif token == r"\footnote" and stream.peek() == "{":
            stream.push([" (footnote: ", *stream.argument(), ")"])
        elif token in _CITATIONS:
            drop("*")
            notes = [note for _ in "12" if (note := stream.optional())]
            stream.push(["[", *stream.argument(), *([", ", *notes[-1]] if notes else []), "]"])
        elif token in (r"\url", r"\si", r"\unit", r"\SI", r"\qty"):
            pieces = ["".join(stream.argument()) for _ in range(1 + (token in (r"\SI", r"\qty")))]
            output.append(
                " ".join(pieces) if token == r"\url" else " ".join(" ".join(pieces).replace("\\", " ").split())
            )
        elif token in (r"\vskip", r"\hskip", r"\kern"):
            drop(" ")
            stream.push([re.sub(r"^[\d.]+ ?(?:in|cm|mm|pt|em|ex)", "", stream.take()) or " "])
        elif token == r"\pageref":
            output.append(UNKNOWN_REFERENCE)
            drop("*-")
        elif token in (r"\begin", r"\end"):
            name = stream.peek(1)
            drop("-" if token == r"\end" else "-[" + "-" * _SIZES.get(name, 0))
        elif token == r"\item":
            drop(" ")
            label = stream.optional() or []
            output.append("" if re.fullmatch(r"\d+[.)]", "".join(label)) else "- ")
            drop(" ")
            stream.push([*label, " "] if label else [])
        elif token == r"\\":
            output.append(" ")
            drop("*[" if stream.rest[-1:] == ["["] else "")
    return "".join(output)


def _skip(stream: Stream, pattern: str) -> list[str]:
    """Take spaces (` `), a star (`*`), optional arguments (`[`) and arguments (`-`), and give back what was taken."""
    taken: list[str] = []
    for part in pattern:
        if part == "*" and stream.rest[-1:] == ["*"]:
            stream.take()
        while part == "[" and stream.rest[-1:] == ["["]:
            taken += stream.optional() or []
        while part in " -" and stream and stream.rest[-1].isspace():
            taken.append(stream.take())
        if part == "-":
            taken += stream.argument() if stream.peek() == "{" else []
    return taken


def _emphasised(text: str, mark: str) -> str:
    inner = text.strip()
    if not inner or "\n\n" in inner or len(inner) > 200:
        return text
    start = text.index(inner)
    return f"{text[:start]}{mark}{inner}{mark}{text[start + len(inner) :]}"
