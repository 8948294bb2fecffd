"""The claims that a step makes, and what the words around each say of it."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Flag, auto

from mathcite.errors import FormulaError
from mathcite.formulas.finding.delimited import Span, delimited
from mathcite.formulas.finding.prose import blank_out, find_formulas
from mathcite.formulas.formula import parse
from mathcite.formulas.notation import interpreted
from mathcite.formulas.tree import BLANK, Node, build, relation
from mathcite.tools.working.units import in_symbols, is_converted, without_units
from mathcite.tools.working.whole_numbers import about_whole_numbers, with_remainders

STATEMENTS = ("relation", "chain", "logic", "modulo")


class Cue(Flag):
    NONE = 0
    BARE = auto()  # the step is nothing but mathematics
    DERIVED = auto()  # said to follow from what came before
    REWRITES = auto()  # said to be another form of the same thing
    REARRANGES = auto()  # said to be the last equation, with the same done to both sides
    SUPPOSED = auto()  # a case, a trial or a definition
    DOUBTED = auto()  # denied, or only being tested
    CHOSEN = auto()  # some solutions are set aside, with a reason
    ROUNDED = auto()
    RESULT = auto()
    PERCENT = auto()
    CONVERTED = auto()  # its units may differ from side to side
    CONTINUES = auto()  # the last expression, in another form
    RESTATES = auto()  # the whole problem, in another form


@dataclass(frozen=True)
class Claim:
    tree: Node | None  # None if it can't be read
    source: str
    cues: Cue = Cue.NONE
    problem: str = ""  # why it can't be read


_BEFORE = {
    Cue.DERIVED: r"\b(?:simplif\w+|solv\w+|subtract\w*|add(?:ing)?|divid\w+|multiply\w*|combin\w+|rearrang\w+|expand\w*"
    r"|distribut\w+|factor\w*|isolat\w+|substitut\w+|plug\w*|cross|cancel\w*|squar(?:e|ing) both|both sides|gives?|get"
    r"|yields?|becomes?|so|thus|hence|therefore|leads? to|reduces?|implies|means|calculate|collect\w*|mov(?:e|ing)"
    r"|rewrit\w+|equivalent|or)\b",
    Cue.REWRITES: r"\b(?:simplif\w+|expand\w*|distribut\w+|factor(?:s|ed|ing|i[sz]\w+)?|rewrit\w+|identity"
    r"|combin\w+ like|multipl\w+ out)\b",
    Cue.REARRANGES: r"\b(?:simplif\w+|expand\w*|distribut\w+|factor(?:s|ed|ing)|rewrit\w+|rearrang\w+|equivalent"
    r"|like terms|both sides|cross.multipl\w+|to one side|which implies)\b",
    Cue.SUPPOSED: r"\b(?:let(?!['’]s| us)|if|suppos\w+|assum\w+|case|cases|when|try|trying|test\w*|defin\w+|denot\w+"
    r"|where|set|setting|choos\w+|example|similarly|other|another|second equation|either|consider\w*|form|formula)\b"
    r"|\b(?:for|at|with)\W*$",
    Cue.DOUBTED: r"\b(?:not|cannot|never|whether|false|incorrect\w*|wrong\w*|mistake\w*|check\w*|verify\w*|would"
    r"|contradict\w*)\b|n['’]t\b",
    Cue.CHOSEN: r"\b(?:since|because|positive|negative|reject\w*|discard\w*|must be|valid|extraneous|only|as)\b",
    Cue.ROUNDED: r"\b(?:about|approx\w*|round\w*|nearest|roughly|around|estimat\w+)\b",
    Cue.RESULT: r"\b(?:answer|result)(?: is| would be|:)\W*$",
    Cue.RESTATES: r"^\W*this (?:equation|problem) can be (?:re)?written as\W*$",
    Cue.CONTINUES: r"(?:^\W*|\b(?:so|and) )(?:this|that|it|which) (?:is equal to|equals|simplifies to|"
    r"becomes|reduces to)\W*$|^\W*(?:so )?the (?:derivative|integral|limit) is\W*$",
}
_AFTER = {
    Cue.DOUBTED: r"\W*\?|.{0,70}?\b(?:false|not|no|wrong|incorrect|impossible|absurd|contradict\w+|fails?|invalid"
    r"|extraneous|mistake|error|never|cannot|\w+n['’]t)\b",
    Cue.ROUNDED: r".{0,30}?\b(?:round\w*|approx\w*|remainder|r ?\d|left over|nearest|d\.?p|s\.?f|decimal places?)\b",
    Cue.CHOSEN: r".{0,20}?\b(?:since|because|as|reject\w*|only)\b",
}
_NUMBERING = re.compile(r"^\s*(?:(?i:step) ?\d+[.:)]?|\d+[.)](?=\s+[^-+*/=×÷^\s])|[•◦])\s*", re.M)
_CONNECTIVE = re.compile(r"^\s*(?:(?:so|then|thus|hence|therefore|(?:final )?answer)\b[,:]?|∴|=>|⇒|⟹|->|→)\s*", re.I)
_ASIDE = re.compile(r"\s+\([a-zA-Z]{3,} [^()=]*\)\s*$|\s*[✓✔.]+\s*$(?<!\.\.\.)")
_COLUMN = re.compile(
    r"^ *([$\d., ]+)\n *([-+x×*]) *([$\d., ]+)\n *[-_]{3,} *\n(?:[^-_]*\n *[-_]{3,} *\n)? *([$\d., ]+)$"
)
_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{(?:align|aligned|eqnarray|gather|gathered|split|equation)\*?\}")
_THEN = r"\\(?:implies|Rightarrow|Longrightarrow|Leftrightarrow|iff|therefore|rightarrow)\b|[⇒⟹⇔∴]|<?=>|\s->\s"
_ROWS = re.compile(rf"({_THEN})|\\\\(?:\[\w+\])?|,?\s*\\q?quad\b|;(?<!\\;)")
_JOINED = re.compile(r",?\s*(?:\\q?quad\s*)?\\text\s*\{\s*(or|and)\s*\}\s*(?:\\q?quad\b)?")
_RELATION = re.compile(r"[{}()\[\]]|(?<![<>!])=|≈|\\approx\b")
# After one of these, a typed formula may be only the end of its left side: "twice 3 + 2 = 8".
_CUT_SHORT = re.compile(
    r"(?:\b(?:of|than|times|plus|minus|twice|half|double|triple|by|from|over|root|sqrt|to)|\w\s*[-+*/×÷^x)]|[+*/×÷^(])"
    r"[ \t]*$",
    re.I,
)
_GOES_ON = re.compile(r"[ \t]*(?:[a-z]+[ \t]+){0,4}(?:[-+*/×÷^][ \t]*[\d(]|(?:times|plus|minus|squared|cubed)\b)")
_NAMED = re.compile(r"\\text\{([^{}]+)\}\s*=")
_MAX_CLAIMS = 200


def _tree(source: str) -> Node | None:
    """Raises `FormulaError`. None if it has words in it, or notation with no known meaning."""
    tree = parse(source).opt
    if tree is None or any(p.kind == "variable" and len(p.text) > 1 and p.text.isascii() for p in tree.walk()):
        return None
    return interpreted(tree)


def readable(source: str) -> Node | None:
    try:
        return _tree(source)
    except FormulaError:
        return None


def links_of(tree: Node) -> tuple[Node, ...]:
    return tree.children if tree.kind == "chain" else (tree,)


def is_statement(tree: Node) -> bool:
    return tree.kind in STATEMENTS or (tree.kind == "list" and all(map(is_statement, tree.children)))


def _sides(source: str) -> tuple[list[str], list[str]]:
    """What lies between the equals signs that are outside every bracket, and those signs."""
    sides, signs, depth, at = [], [], 0, 0
    for found in _RELATION.finditer(source):
        depth += (found[0] in "{([") - (found[0] in "})]")
        if depth == 0 and found[0] not in "})]":
            sides.append(source[at : found.start()])
            signs.append("=" if found[0] == "=" else "≈")
            at = found.end()
    return [*sides, source[at:]], signs


def _readable_part(source: str, first: bool = True, last: bool = True) -> Node | None:
    """The equation among the sides that can be read: of `total cost = 3 + 4 = 7`, the last two."""
    texts, signs = _sides(source)
    sides = [readable(text) if text.strip() else BLANK for text in texts]
    sides[0], sides[-1] = sides[0] if first else None, sides[-1] if last else None
    kept = [(place, side) for place, side in enumerate(sides) if side is not None and not is_statement(side)]
    links = [relation(max(signs[i:j]), left, right) for (i, left), (j, right) in itertools.pairwise(kept)]
    return build("chain", *links) if len(links) > 1 else links[0] if links else None


def _claims_in(source: str, cues: Cue, first: bool = True, last: bool = True) -> Iterator[Claim]:
    source = _JOINED.sub(r" \\text{ \1 } ", source)
    is_table = re.search(r"\\begin\{(?:\w?matrix|array|cases)", source)
    rows = [source] if is_table else _ROWS.split(_ENVIRONMENT.sub(" ", source).replace("&", " "))
    pieces = [(row, follows) for row, follows in zip(rows[::2], [None, *rows[1::2]], strict=True) if row.strip()]
    for place, (row, follows) in enumerate(pieces):
        own = cues | (Cue.RESULT if r"\boxed" in row else Cue.NONE) | (Cue.PERCENT if "%" in row else Cue.NONE)
        own = own & ~Cue.SUPPOSED | Cue.DERIVED if follows else own
        own |= Cue.CONVERTED if is_converted(row) else Cue.NONE
        text = re.sub(r"(?<!\.\.)[.,;:]\s*$|\s*=\s*\??\s*$", "", without_units(row).strip())
        opens, closes = first or place > 0, last or place < len(pieces) - 1
        try:
            tree, problem = _tree(text) if opens and closes else None, ""
        except FormulaError as error:
            tree, problem = None, error.problem
        if tree is None and not (Cue.BARE in cues and problem):
            tree = _readable_part(text, opens, closes)
        yield Claim(tree, row.strip(), own, problem)


def _bare(step: str) -> list[str] | None:
    """The lines of a step that has no words but "so" and the like."""
    spans = list(delimited(step))
    if spans:
        rest = _CONNECTIVE.sub("", blank_out(step, spans)).strip(" \n\t.,")
        return None if rest else [span.source for span in spans]
    lines = [_ASIDE.sub("", _CONNECTIVE.sub("", line)).strip() for line in step.splitlines()]
    for line in lines:
        words = re.findall(r"[^\W\d_]{2,}", blank_out(line, find_formulas(line, lone=True)))
        if any(word not in ("or", "and") for word in words) and (len(words) > 1 or len(words[0]) > 2 or ":" in line):
            return None
    return list(filter(None, lines))


def _cues(before: str, after: str) -> Cue:
    cues = Cue.NONE
    for cue, pattern in _BEFORE.items():
        cues |= cue if re.search(pattern, before, re.I) else Cue.NONE
    for cue, pattern in _AFTER.items():
        cues |= cue if re.match(pattern, after, re.I | re.S) else Cue.NONE
    return cues


def _spans(text: str) -> list[Span]:
    """The formulas, and the number that "the answer is" leads to."""
    spans = find_formulas(text)
    for found in re.finditer(r"\b(?:answer|result) is:? (-?\d(?:[\d,./]*\d)?)", blank_out(text, spans, "$")):
        spans.append(Span(found[1], *found.span(1), *found.span(1)))
    return sorted(spans, key=lambda span: span.start)


def _in_prose(text: str) -> Iterator[Claim]:
    spans = _spans(text)
    masked = blank_out(text, spans, "§")
    waiting: list[Claim] = []  # for the definitions that follow "where"
    at, label = 0, None
    for span, following in itertools.zip_longest(spans, spans[1:]):
        before = re.split(r"[.?!](?=\s|$)", masked[max(0, span.outer_start - 300) : span.outer_start])[-1]
        after = re.split(
            r"\.\s+(?!This|That|Which|But|However)|\n\s*\n", masked[span.outer_end : span.outer_end + 200]
        )[0]
        gap, at = masked[at : span.outer_start], span.outer_end
        # What is said of one formula goes for the next only if no words of its own come between.
        near = gap if re.search(r"[a-z]{3,}.*[a-z]{3,}|\bso\b", gap) and len(gap) < len(before) else before
        cues = _cues(near, after.split("§")[0]) | (_cues(before, "") & (Cue.DOUBTED | Cue.CHOSEN))
        if span.display and not gap.strip() and span is not spans[0]:
            cues |= Cue.DERIVED
        if re.search(r"\b(?:substitut|plug|using|since|given|from)", near, re.I):
            cues &= ~Cue.REARRANGES
        is_typed = span.start == span.outer_start
        first = not (is_typed and _CUT_SHORT.search(masked[max(0, span.start - 20) : span.start]))
        last = not (is_typed and _GOES_ON.match(text, span.end))
        if is_converted(text[max(0, span.start - 30) : span.end + 20]):
            cues |= Cue.CONVERTED
        if is_typed and following and re.fullmatch(r"[ \t]*=[ \t]*", text[span.end : following.outer_start]):
            last = False
        source = span.source
        # "Total = …" on line after line is one run of equals signs.
        named = re.search(r"(?:^|[.:\n]|\s\s) *([A-Za-z][A-Za-z' ]{2,40}?) *= *$", gap) or _NAMED.match(source)
        between = gap[: named.start(1)] if named and named.string is gap else gap
        if named and named[1] == label and not re.search("[a-z]", between):
            source = "= " + (source if named.string is gap else source[named.end() :])
        label = named and named[1]
        claims = list(_claims_in(source, cues, first, last))
        if Cue.RESTATES in cues and re.match(r"\W*where\b", after):
            waiting = claims
            continue
        yield from claims
    yield from waiting


def _alternatives(claims: list[Claim], text: str) -> list[Claim]:
    """`x = 2` or `x = 3`, set as two formulas, is one claim."""
    merged: list[Claim] = []
    for claim in claims:
        last = merged[-1] if merged else None
        if last and last.tree and claim.tree and claim.tree.kind == "relation" and last.tree.text in ("or", *"=<≤>≥"):
            between = re.escape(last.source) + r"[\s$\\()\[\],]*(or|and|,)[\s$\\()\[\]]*" + re.escape(claim.source)
            joined = re.search(between, text)
            subject = next((part.children[0] for part in last.tree.walk() if part.kind == "relation"), None)
            is_alike = (
                subject == claim.tree.children[0] and last.tree.children[1].size <= claim.tree.children[1].size + 4
            )
            is_other = joined and joined[1] == "or" and not re.search(r",[\s$\\()\[\]]*or", joined[0])
            if is_other or (joined and is_alike and (claim.tree.text == "=" or joined[1] == "or")):
                merged[-1] = replace(last, tree=Node("logic", "or", (last.tree, claim.tree)), source=claim.source)
                continue
        merged.append(claim)
    return merged


def claims_of(step: str) -> list[Claim]:
    step = _COLUMN.sub(r"\1 \2 \3 = \4", step.replace("\r\n", "\n").lstrip("\ufeff").strip())
    step = with_remainders(_NUMBERING.sub("", step))
    if (lines := _bare(step)) is not None:
        cues = Cue.BARE | Cue.DERIVED | (Cue.RESULT if re.match(r"\W*(?:final )?answer", step, re.I) else Cue.NONE)
        return [claim for line in lines for claim in _claims_in(line, cues)][:_MAX_CLAIMS]
    text = in_symbols(re.sub(r"^ *[-*] (?=\S)", "", step, flags=re.M))
    claims = _alternatives(list(itertools.islice(_in_prose(text), _MAX_CLAIMS)), text)
    return claims + [Claim(tree, source) for source, tree in itertools.islice(about_whole_numbers(text), _MAX_CLAIMS)]
