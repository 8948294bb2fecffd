"""The claims that a step makes, whether it is bare mathematics or prose."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from mathcite.formulas.finding.delimited import Span, delimited
from mathcite.formulas.finding.prose import blank_out, find_formulas
from mathcite.formulas.tree import Node
from mathcite.tools.working.reading.claims import NO_SOLUTION, Claim, claims_in
from mathcite.tools.working.reading.cues import Cue, cues_in
from mathcite.tools.working.reading.units import in_symbols, is_converted
from mathcite.tools.working.reading.whole_numbers import about_whole_numbers, with_remainders

_NUMBERING = re.compile(r"^\s*(?:(?i:step) ?\d+[.:)]?|\d+[.)](?=\s+[^-+*/=×÷^\s])|[•◦])\s*", re.M)
_CONNECTIVE = re.compile(r"^\s*(?:(?:so|then|thus|hence|therefore|(?:final )?answer)\b[,:]?|∴|=>|⇒|⟹|->|→)\s*", re.I)
# A remark in brackets, an equation's number, or a tick.
_ASIDE = re.compile(
    r"\s+[(\[][^()]*\b(?!sqrt|sin|cos|tan|log|exp|abs|mod)[a-zA-Z]{3,}\b[^()]*[)\]]\s*$|(?<=[\w)])[\s.]+[(\[]\d[)\]]\s*$"
    r"|\s*[✓✔.]+\s*$(?<!\.\.\.)"
)
_FROM_EQUATIONS = re.compile(r"^\s*(?:\d?\(\d\) ?[-+] ?\d?\(\d\) ?[:⇒→]|\(\d\):?\s+(?=\d*[a-z].*=))\s*")
_BOTH_SIDES = re.compile(r"[+*/×÷] ?[\w(][^=<>]*|(- ?\w+)\s+\1")  # a note of what is done to them
_NO_SOLUTION = re.compile(r"\W*(?:so |there (?:is|are) )*no (?:real )?(?:solutions?|roots?)\W*", re.I)
_SHORT_WORDS = re.compile(r"(?<= )(?:of|to|is|by|in|on|as|if|we|it)(?= [\w$(-])")
_COLUMN = re.compile(
    r"^ *([$\d., ]+)\n *([-+x×*]) *([$\d., ]+)\n *[-_]{3,} *\n(?:[^-_]*\n *[-_]{3,} *\n)? *([$\d., ]+)$"
)
# After one of these, a typed formula may be only the end of its left side: "twice 3 + 2 = 8".
_CUT_SHORT = re.compile(
    r"(?:\b(?:of|than|times|plus|minus|twice|half|double|triple|by|from|over|root|sqrt|to)|\w\s*[-+*/×÷^x)]|[+*/×÷^(])"
    r"[ \t]*$",
    re.I,
)
_GOES_ON = re.compile(r"[ \t]*(?:[a-z]+[ \t]+){0,4}(?:[-+*/×÷^][ \t]*[\d(]|(?:times|plus|minus|squared|cubed)\b)")
_NAMED = re.compile(r"\\text\{([^{}]+)\}\s*=")
_MAX_CLAIMS, _REMARK = 200, 120


def _without_remarks(line: str) -> str:
    line = _CONNECTIVE.sub("", _FROM_EQUATIONS.sub("", line)).strip()
    is_a_product = not re.search("[a-zA-Z]", line) and line.endswith(")")  # 3 (2), and no equation's number
    return line if is_a_product else line[:-_REMARK] + _ASIDE.sub("", line[-_REMARK:])


def _bare(step: str) -> list[str] | None:
    """The lines of a step that has no words but "so" and the like."""
    spans = list(delimited(step))
    if spans:
        rest = _CONNECTIVE.sub("", blank_out(step, spans)).strip(" \n\t.,")
        return None if rest else [span.source for span in spans]
    lines = [_without_remarks(line) for line in step.splitlines()]
    for line in lines:
        words = re.findall(r"[^\W\d_]{2,}", blank_out(line, find_formulas(line, lone=True)))
        is_worded = any(word not in ("or", "and") for word in words) and (
            len(words) > 1 or len(words[0]) > 2 or ":" in line
        )
        if is_worded or (_SHORT_WORDS.search(line) and not re.search(r" in [\[(]", line)):
            return None
    return [line for line in lines if line and not _BOTH_SIDES.fullmatch(line)]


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
        cues = cues_in(near, after.split("§")[0]) | (cues_in(before, "") & (Cue.DOUBTED | Cue.CHOSEN))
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
        claims = list(claims_in(source, cues, first, last))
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
    step = re.sub(r"\s{4,}", lambda run: "\n" * min(run[0].count("\n"), 2) or "  ", step.replace("\r\n", "\n"))
    step = _COLUMN.sub(r"\1 \2 \3 = \4", step.lstrip("\ufeff").strip())
    step = with_remainders(_NUMBERING.sub("", step))
    if _NO_SOLUTION.fullmatch(step):
        return [Claim(NO_SOLUTION, step)]
    if (lines := _bare(step)) is not None:
        cues = Cue.BARE | Cue.DERIVED | (Cue.RESULT if re.match(r"\W*(?:final )?answer", step, re.I) else Cue.NONE)
        cues |= cues_in(step, "") & (Cue.CHOSEN | Cue.ROUNDED)  # from a remark in brackets
        return [claim for line in lines for claim in claims_in(line, cues)][:_MAX_CLAIMS]
    text = in_symbols(re.sub(r"^ *[-*] (?=\S)", "", step, flags=re.M))
    claims = _alternatives(list(itertools.islice(_in_prose(text), _MAX_CLAIMS)), text)
    return claims + [Claim(tree, source) for source, tree in itertools.islice(about_whole_numbers(text), _MAX_CLAIMS)]
