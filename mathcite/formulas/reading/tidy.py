"""LaTeX as people write it, to the LaTeX that math-core and KaTeX both take."""

import re

from mathcite.formulas.reading.tokens import Stream, join, tokenize


def _commands(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


TEXT_COMMANDS = frozenset(
    _commands("text mbox hbox textrm textit textbf textsf texttt textup textnormal textsc textsl emph fbox")
)
# How many arguments go with each dropped command.
_DROPPED = {
    **dict.fromkeys(
        _commands(
            "nonumber notag limits nolimits displaystyle textstyle scriptstyle scriptscriptstyle ensuremath qedhere "
            "tiny small footnotesize scriptsize normalsize large Large LARGE huge Huge allowbreak nobreak relax hfill "
            "hline protect boldmath unboldmath strut mathstrut smash mathop mathrel mathbin mathord mathopen mathclose "
            "mathclap rlap llap boxed displaybreak noindent smallskip medskip "
            "num pause alert uncover visible onslide bigskip xspace lefteqn par hfil - / qed middle "
            "big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm"
        ),
        0,
    ),
    **dict.fromkeys(
        _commands(
            "label tag cref Cref color textcolor vspace phantom vphantom hphantom "
            "require index cline noalign raisebox pushQED"
        ),
        1,
    ),
}
_RENAMED = {
    "\\" + old: tokenize(new)
    for names, new in {
        "nicefrac sfrac cfrac": r"\frac", "mathbbm mathbbmss mathds Bbb": r"\mathbb", "bm pmb": r"\boldsymbol",
        "bold": r"\mathbf", "frak": r"\mathfrak", "scr": r"\mathscr", "lt": "<", "gt": ">", "sp": "^", "sb": "_",
        "cr newline": r"\\", "hdots dotsc dotso mathellipsis": r"\ldots", "dotsb dotsm dotsi": r"\cdots",
        "space enspace thinspace": r"\,", "lbrace": r"\{", "rbrace": r"\}", "lbrack": "[", "rbrack": "]",
        "stackrel": r"\overset", "operatornamewithlimits": r"\operatorname", "degree": r"^{\circ}",
        "R Reals": r"\mathbb{R}", "N": r"\mathbb{N}", "Z": r"\mathbb{Z}", "Q": r"\mathbb{Q}", "C": r"\mathbb{C}",
        "eps": r"\epsilon", "infin": r"\infty", "ldotp": ".", "cdotp centerdot": r"\cdot", "intop": r"\int",
        "And": r"\&", "widebar": r"\overline", "mathsection": r"\S", "ocircle": r"\bigcirc", "*": "*",
        "trianglelefteqslant": r"\trianglelefteq", "Complex": r"\mathbb{C}",
    }.items()
    for old in names.split()
}  # fmt: skip
_ALIGNED = frozenset("align alignat alignedat flalign eqnarray split multline gather gathered IEEEeqnarray".split())
_TRANSPARENT = frozenset("equation displaymath math subequations".split())
_PLAIN_TEX_TABLES = {r"\pmatrix": "pmatrix", r"\matrix": "matrix", r"\cases": "cases", r"\eqalign": "aligned"}
_OLD_FONTS = {r"\cal": r"\mathcal", r"\sf": r"\mathsf", r"\tt": r"\mathtt"}
_FENCES = {r"\abs": ("|", "|"), r"\norm": (r"\|", r"\|")}
_STRUCTURE = frozenset([*"{}&%#$", *_commands("begin end left right substack qvar hspace bbox ref eqref \\")])
_LAYOUT = frozenset(_commands("postdisplaypenalty predisplaypenalty penalty raise lower hskip linebreak nolinebreak"))
_STRUCTURE |= _LAYOUT | set(_commands("buildrel mathchoice only alt"))
_SPECIAL = _STRUCTURE.union(TEXT_COMMANDS, _DROPPED, _RENAMED, _PLAIN_TEX_TABLES, _OLD_FONTS, _FENCES)
_NEEDS_WORK = _SPECIAL - {"{", "}"} | {"<", "["}
_CONTROL_SPACE = re.compile(r"\\(?:\s|$)")
_NO_OPERAND = frozenset(["", *"=+-<>,;:|/^_∪∩∈≤≥", *_commands("cup cap le leq ge geq neq ne cdot times in to | quad")])


def _is_tidy(latex: str, tokens: list[str]) -> bool:
    """As most formulas are, but for their spacing."""
    return _NEEDS_WORK.isdisjoint(tokens) and latex.isascii() and not _CONTROL_SPACE.search(latex)


def tidy(latex: str) -> str:
    tokens = tokenize(latex)
    if _is_tidy(latex, tokens):
        return " ".join(latex.split())
    stream = Stream(tokens)
    output: list[str] = []
    enclosing: list[str] = []
    has_lines = False
    while stream.rest:
        token = stream.rest.pop()
        if token not in _SPECIAL:
            output.append(" " if token.isspace() else token)
        elif token in ("{", r"\left"):
            enclosing.append(token)
            output += [token, *_delimiter(stream)] if token != "{" else token
        elif token in ("}", r"\right"):
            del enclosing[-1:]
            output += [token, *_delimiter(stream)] if token != "}" else token
        elif token in _DROPPED:
            if _DROPPED[token]:
                stream.accept("*")
                stream.optional()
                stream.argument()
        elif token in _RENAMED:
            stream.push(_RENAMED[token])
        elif token in TEXT_COMMANDS:
            _text(stream, output)
        elif token in (r"\begin", r"\end"):
            if name := _environment(stream, opens=token == r"\begin"):
                output += [token, "{", name, "}"]
                enclosing = [*enclosing, token] if token == r"\begin" else enclosing[:-1]
        elif token in ("&", r"\\"):
            has_lines |= not enclosing
            if token == r"\\" and stream.rest[-1:] == ["["] and stream.peek(1) in tuple("-.0123456789"):
                _drop_length(stream)
            output.append(token if enclosing[-1:] in ([], [r"\begin"]) else " ")
        else:
            _rewrite(token, stream, output)
    if "<" in output or "[" in output:
        _mend_brackets(output)
    while output and output[-1] in (" ", "\\ ", "\\", r"\\"):
        output.pop()
    text = join(output).lstrip()
    return rf"\begin{{aligned}}{text}\end{{aligned}}" if has_lines else text


def _delimiter(stream: Stream) -> list[str]:
    for typed, angle in (("<", r"\langle"), (r"\lt", r"\langle"), (">", r"\rangle"), (r"\gt", r"\rangle")):
        if stream.accept(typed):
            return [angle]
    return []


def _drop_length(stream: Stream) -> None:
    length = stream.optional() or []
    if not join(length).endswith(("pt", "mm", "cm", "em", "ex", "in")):
        stream.push(["[", *length, "]"])


def _rewrite(token: str, stream: Stream, output: list[str]) -> None:
    if token == "%":
        while stream and "\n" not in stream.take():
            pass
    elif token == "#":
        output.append(r"\#")
    elif token in (r"\only", r"\alt"):  # of what a slide shows in turn, the last
        shown = stream.argument()
        if token == r"\alt":
            stream.argument()
        stream.push(["{", *shown, "}"] * (token == r"\alt" or stream.peek() != token))
    elif token in _FENCES:
        stream.accept("*")
        stream.push([r"\left", _FENCES[token][0], *stream.argument(), r"\right", _FENCES[token][1]])
    elif token == r"\qvar":
        stream.push([r"\text", "{", "?", *(part for part in stream.argument() if part != "_"), "}"])
    elif token in _LAYOUT:
        stream.optional()
        amount = re.match(r"\s*=?\s*-?[\d.]+\s*(?:pt|em|ex|in|cm|mm|mu)?", "".join(stream.rest[:-20:-1]))
        del stream.rest[len(stream.rest) - (len(tokenize(amount[0])) if amount and "break" not in token else 0) :]
    elif token == r"\buildrel":
        stream.push([r"\overset", "{", *stream.until(r"\over"), "}"])
    elif token == r"\mathchoice":
        stream.push(["{", *[stream.argument() for _ in range(4)][1], "}"])
    elif token == r"\bbox":
        stream.optional()
    elif token == r"\hspace":
        stream.accept("*")
        stream.argument()
        output.append(r"\quad")
    elif token == r"\substack":
        stream.push(["{", *("," if part == r"\\" else part for part in stream.argument()), "}"])
    elif token in _PLAIN_TEX_TABLES:
        name = ["{", *_PLAIN_TEX_TABLES[token], "}"]
        stream.push([r"\begin", *name, *stream.argument(), r"\end", *name])
    elif token in _OLD_FONTS:
        output.append(_OLD_FONTS[token])
    elif token != "$":  # a reference, which has no number here
        stream.argument()


def _environment(stream: Stream, opens: bool) -> str:
    name = join(stream.argument()).strip().rstrip("*")
    if opens and name in ("alignat", "alignedat", "IEEEeqnarray"):
        stream.argument()
    if opens and name in ("array", "tabular", "subarray"):
        stream.optional()
        given = re.sub(r"\*\{?(\d\d?)\}?\{?([lcr|]+)", lambda each: each[2] * int(each[1]), join(stream.argument()))
        columns = [token for token in tokenize(given) if token in "lcr|"]
        stream.push(["{", *(columns or "c"), "}"])
    if name in _TRANSPARENT:
        return ""
    renamed = {"tabular": "array", "subarray": "array", "dcases": "cases", "smallmatrix": "matrix"}
    return "aligned" if name in _ALIGNED else renamed.get(name, name)


def _text(stream: Stream, output: list[str]) -> None:
    """Write a text box, lifting out the mathematics and commands that math-core refuses inside one."""
    inner = Stream(stream.argument())
    words: list[str] = []
    while inner and inner.rest[-1] not in ("$", r"\("):
        token = inner.rest[-1]
        if token in TEXT_COMMANDS or token in (
            "{",
            "}",
            r"\ref",
            r"\eqref",
            r"\rm",
            r"\it",
            r"\bf",
            r"\em",
            r"\scriptsize",
            r"\small",
        ):
            inner.take()
        elif token[0] == "\\" and token[1:].isalpha():
            break
        else:
            inner.take()
            spacing = token.isspace() or token in ("~", "\\ ", r"\,", r"\;", r"\\")
            words.append(
                " " if spacing else "\\" + token if token in "&%#_" else token if token == r"\$" else token.strip("^\\")
            )
    grouped = bool(inner) and output[-1:] in (["_"], ["^"])
    output += ["{"] * grouped + ([r"\text", "{", "".join(words), "}"] if words or not inner else [])
    if inner:
        token = inner.take()
        lifted = inner.until("$" if token == "$" else r"\)") if token in ("$", r"\(") else [token]
        rest = [r"\text", "{", *inner.rest[::-1], "}"] if inner else []
        stream.push([*lifted, *rest, *["}"] * grouped])


def _mend_brackets(tokens: list[str]) -> None:
    """Read `<u,v>` as angle brackets and `]a,b[` as an open interval, where no other reading has operands."""
    places = [place for place, token in enumerate(tokens) if token != " "]
    marks = ["", *(tokens[place] for place in places), ""]
    opened, comma = 0, False
    for at, mark in enumerate(marks):
        if mark == "<" or (mark in ("[", "]") and not (opened and comma and marks[opened] != "<")):
            if mark == "<" or not (opened and marks[opened] == "<"):
                opened, comma = at, False
        elif mark == ",":
            comma = True
        elif mark in ("=", r"\le", r"\leq", r"\ge", r"\geq"):
            opened = 0
        elif opened and mark in (">", "[", "]"):
            before, after = marks[opened - 1], marks[at + 1]
            starts = before in _NO_OPERAND or before in ("(", "{", r"\rangle")
            ends = after in _NO_OPERAND or after in (")", "}", ".")
            if mark == ">" and marks[opened] == "<":
                if (
                    at > opened + 1
                    and ((starts and before != "|") or (ends and after not in "-|") or (starts and ends))
                ) or (comma and (starts or not after)):
                    marks[opened], marks[at] = r"\langle", r"\rangle"
            elif mark != ">" and comma:
                reversed_start = marks[opened] == "]" and starts
                if reversed_start:
                    marks[opened] = "("
                if mark == "[" and ends and (reversed_start or marks[opened] == "["):
                    marks[at] = ")"
            opened, comma = (at if marks[at] == "[" else 0), False
    for place, mark in zip(places, marks[1:], strict=False):
        tokens[place] = mark
