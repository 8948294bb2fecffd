"""The sentences of a passage that show why it was found."""

import re
from collections.abc import Collection

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import blank_out, sentences, shorten
from mathcite.retrievers.words import stems, words_of

MAX_SNIPPET = 300
_WORD = re.compile(r"(?<![\\\w])[^\W_]+")
_EMPHASIS = re.compile(r"(?<![\w\\*$])(\*{1,3})(?=[^\s*])[^*]*[^\s\\*](\1)(?![\w*])")


def snippet(text: str, keywords: Collection[str], formula: str | None) -> str:
    """The sentence that has the formula, or else the most keywords, and those that add a keyword while they fit.

    No formula is cut, and the one that matched is kept however long it is.
    """
    if len(text) <= MAX_SNIPPET:
        return " ".join(text.split())
    parts = [text[start:end] for start, end in sentences(text)]
    found = [set(words_of(part)).intersection(keywords) for part in parts]
    has_formula = [bool(formula and formula in part and _place_of(formula, part)) for part in parts]
    best = max(range(len(parts)), key=lambda n: (has_formula[n], len(found[n])))
    if len(parts[best]) > MAX_SNIPPET:
        return " ".join(_around_match(parts[best], keywords, formula).split())
    chosen, covered, room = {best}, set(found[best]), MAX_SNIPPET - len(parts[best])
    for n in sorted(range(len(parts)), key=lambda n: -len(found[n])):
        if found[n] - covered and len(parts[n]) < room:
            chosen, covered, room = chosen | {n}, covered | found[n], room - len(parts[n])
    while room > MAX_SNIPPET // 2 and (n := max(chosen) + 1) < len(parts) and len(parts[n]) < room:
        chosen, room = chosen | {n}, room - len(parts[n])
    joined = " ".join("… " * (n > min(chosen) and n - 1 not in chosen) + parts[n] for n in sorted(chosen))
    return " ".join(joined.split())


def _place_of(formula: str | None, text: str) -> tuple[int, int] | None:
    return next(((span.outer_start, span.outer_end) for span in delimited(text) if span.source == formula), None)


def _around_match(sentence: str, keywords: Collection[str], formula: str | None) -> str:
    masked = blank_out(sentence, delimited(sentence), "$")
    words = (word.span() for word in _WORD.finditer(masked) if _is_keyword(word[0], keywords))
    start, end = _place_of(formula, sentence) or next(words, (0, 0))
    lead = max(60, (MAX_SNIPPET - (end - start)) // 2)
    begin = 0 if start <= lead else masked.find(" ", start - lead, start) + 1 or start
    cut = shorten(sentence[begin:], MAX_SNIPPET)
    if len(cut.removesuffix("…")) < end - begin:
        cut = sentence[begin:end] + "…" * (end < len(sentence))
    return "…" * bool(begin) + cut


def _is_keyword(word: str, keywords: Collection[str]) -> bool:
    return any(stem in keywords for stem in stems(word))


def marked(text: str, keywords: Collection[str], formula: str | None, boxed: str | None) -> str:
    """Markdown with the keywords in bold, in place of the text's own emphasis, and `boxed` in place of the formula."""
    spans = list(delimited(text))
    masked = re.sub("`[^`]*`", lambda code: "$" * len(code[0]), blank_out(text, spans, "$"))
    edits = [(*found.span(mark), "") for found in _EMPHASIS.finditer(masked) for mark in (1, 2)]
    edits += [(*word.span(), f"**{word[0]}**") for word in _WORD.finditer(masked) if _is_keyword(word[0], keywords)]
    if formula and boxed:
        source, boxed = (" ".join(latex.split()) for latex in (formula, boxed))
        edits += [
            (span.start, span.end, boxed) for span in spans if span.source == source and span.start > span.outer_start
        ]
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text.replace("** **", " ")
