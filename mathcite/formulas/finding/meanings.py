"""What running text says that its symbols stand for: "where λ is the wavelength", "let G be a group"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.symbols import GREEK

_NAMES = GREEK | {"vartheta": "θ", "varrho": "ρ", "ell": "ℓ", "hbar": "ℏ"}
_ALIKE = str.maketrans("ϵϕϑϱµ", "εφθρμ")
_LETTER = rf"\\(?:{'|'.join(_NAMES)})(?![a-zA-Z])|[a-zA-Zα-ωΑ-Ωϵϕϑϱµℓℏ]"
_DRESS = r"\\(?:math(?:cal|bf|bb|frak|scr|sf|it)|boldsymbol|bar|overline|(?:wide)?(?:hat|tilde)|vec|dot)(?![a-zA-Z])"
_SUBSCRIPT = r"_\s*(?:\{(?:[^{}]|\{[^{}]*\}){1,30}\}|\\[a-zA-Z]+(?:\{[^{}]*\})?|\w)"
_SYMBOL = (
    rf"\{{?(?:{_DRESS}\s*\{{?\s*(?:{_LETTER})\s*\}}?|{_LETTER})\}}?(?:{_SUBSCRIPT})?(?:'"
    rf"|\^\{{?(?:\*|\\ast|\\prime)\}}?)?"
)
_SQUARE = r"(?:\^(?:2|\{2\}))?"  # "σ² is the variance" says that of the square, and not of σ
_IN_FORMULA = re.compile(
    r"\\(?:text\w*|operatorname|mathrm|begin|end)\s*\{[^{}]*\}"
    rf"|(?P<whole>(?P<symbol>{_SYMBOL}){_SQUARE})|\\[a-zA-Z]+|\\."
)
# A symbol may be introduced with its type, its arguments or its value: `f : X \to Y`, `x \in A`, `p(x)`, `n \ge 1`.
_SIGN = r"[:=>∈⊂⊆≥]|\\(?:colon|coloneqq|in|subset|subseteq|geq?|neq?|gt|sim)(?![a-zA-Z])"
_AFTER = rf"\s*(?:\([^()]{{1,20}}\))?\s*(?:(?:{_SIGN}).*)?"
_INTRODUCED = re.compile(rf"\s*(?P<symbols>{_SYMBOL}{_SQUARE}(?:\s*,\s*{_SYMBOL})*){_AFTER}[\s.,]*", re.DOTALL)

_HELD = "(?<!\ue000)\ue000++"
_ONE = rf"(?:{_HELD}|(?<![\w'’.-])(?:[b-zB-HJ-Zα-ωΑ-Ωϵϕ]|(?<=et )[aAI]|(?<=ere )[aAI])(?![\w'’.-]))"
_LIST = rf"(?P<symbols>{_ONE}(?:(?:,|,? and) {_ONE}){{0,5}})"
_ARTICLE = r"(?:the|an?|some|any|its|their|our|two|three)"
_PHRASE = r"(?P<phrase>[^.,;:()?!\n]{2,160})"
_OPENER = r"\b(?:[Ww]here|[Hh]ere|[Ll]et|which|[Ss]uppose|[Aa]ssume|[Ii]f|[Rr]ecall|denotes?)\b"
_NAMING = r"(?:denotes?|represents?|stands? for|designates?|signif(?:y|ies)|measures|refers to)"
_NOUN = rf"(?:called |known as )?(?={_ARTICLE} |(?<=are )[a-z]+[^su]s\b|[A-Z][a-z]+['’]s )"
# Each with words that a text must have for it to be worth trying.
_PATTERNS = [
    (re.compile(sign), re.compile(pattern))
    for sign, pattern in (
        ("et ", rf"[Ll](?<!\w.)et {_LIST} (?:be|denote|represent|stand for) {_PHRASE}"),
        (f" {_NAMING} ", rf"{_LIST} (?P<verb>{_NAMING}) (?=the |an? ){_PHRASE}"),
        (
            r" (?:is|are|be) (?:called|known|the|an?|some|any|its|their|our|two|three|\w+['’]s) | are ",
            rf"(?=[WwHhLlSsAaIiRrd,;: \n-])(?:{_OPENER}(?:,| that)?|(?P<further>[,;:]| and)|^-|\n-) "
            rf"{_LIST} (?P<verb>is|are|be) {_NOUN}{_PHRASE}",
        ),
        (" will ", rf"{_LIST} will (?:always |usually )?(?:be|denote) {_NOUN}{_PHRASE}"),
        (" being ", rf"{_LIST} being {_NOUN}{_PHRASE}"),
        ("ere,? ", rf"\b(?:[Ww]here|[Hh]ere,?) {_LIST} (?:is|are) (?=[a-z]{{4,}}(?:[.,;]| and| in )){_PHRASE}"),
        ("\ue000 (?:the|an?) ", rf"(?P<further>,| and) {_LIST} (?=(?:the|an?) ){_PHRASE}"),
        (
            "enote by|rit(?:e|ing) ",
            rf"\b(?:[Dd]enote by|[Ww]rite|[Ww]riting) {_LIST} (?:for )?(?={_ARTICLE} ){_PHRASE}",
        ),
        (
            " denoted ",
            r"\b(?P<phrase>(?:[Tt]he|[Aa]n?) [^.,;:()?!]{2,70}?),? (?:is |are |will be )?(?:usually |often )?"
            rf"denoted (?:by |as )?{_LIST}",
        ),
    )
]
_APPOSITION = re.compile(
    r"(?=[TtAaEesw])\b(?:[Tt]he|[Aa]n?|[Aa]ny|[Ee]very|[Ee]ach|some|with|(?<=\ue000 )(?P<also>and)) "
    rf"(?P<phrase>(?:[a-zA-Z][a-z-]+ ){{1,3}})(?P<symbols>{_HELD})(?![\w-])"
)
_AFTER_A_WORD = re.compile(" \ue000")
_OBJECT = re.compile(r"\b(?:of|in|on|to|by|for|from|with|over|between|than) $")
_ENDS = re.compile(
    rf" (?:such|so|that|which|whose|where|when|whenever|if|iff|then|with|having"
    rf"|satisfying|given by|defined|as|but|while|we|is|are|"
    rf"(?:and|or)(?= (?:{_HELD}|let|suppose|assume|consider|the|an?|that|so|thus|hence|\w is|\w be)(?!\w)))(?!\w)|$"
)
_NOT_NOUNS = frozenset(
    "of in on at to by for from with as is are be and or that than then if so not into onto over under between about "
    "following same above below given other only case form fact way sense where when which let has have gives implies "
    "shows means because since equals yields satisfies get find this thus hence always unless was plus minus times "
    "respect all no also the an a any some each every "
    "equation inequality identity relation formula condition expression statement property assumption".split()
)
# By themselves, these say nothing of what a symbol is.
_VAGUE = frozenset("number constant value given small large arbitrary fixed positive negative real appropriate".split())
_DANGLING = re.compile(r"(?: (?:of|in|on|at|to|by|for|from|and|or|the|an?|over|between))+$")
_MOST_WORDS = 12


class Meaning(NamedTuple):
    symbol: str  # its key, which is the same however it is written
    latex: str
    phrase: str  # Markdown
    start: int  # of the symbol, in the text
    is_stated: bool  # and not merely put beside a noun, as in "the group G"


def key_of(latex: str) -> str:
    spelled = re.sub(
        r"\\([a-zA-Z]+)", lambda name: _NAMES.get(name[1], "" if name[1] in ("text", "mathrm") else name[0]), latex
    )
    return re.sub(r"[{}\s]", "", spelled).translate(_ALIKE).replace(r"^\prime", "'").replace(r"\ast", "*")


def is_symbol(latex: str) -> bool:
    return re.fullmatch(_SYMBOL + _SQUARE, latex.strip()) is not None


def symbols_in(latex: str) -> list[str]:
    """The keys of a formula's symbols, in order."""
    written = (each for found in _IN_FORMULA.finditer(latex) for each in found.group("symbol", "whole") if each)
    return list(dict.fromkeys(map(key_of, written)))


def meanings(text: str) -> list[Meaning]:
    spans = {span.outer_start: span for span in delimited(text)}
    # The offsets stay those of the text: formulas are overwritten, and stars and line breaks become spaces.
    parts, at = [], 0
    for span in spans.values():
        parts += [
            text[at : span.outer_start],
            ("\ue001" if span.display else "\ue000") * (span.outer_end - span.outer_start),
        ]
        at = span.outer_end
    masked = re.sub(r"\n\n", ";\n", "".join(parts) + text[at:])
    masked = re.sub(r"\n(?!- )|\*", " ", masked).replace("\ue001", ";")
    places = [found.start() for found in re.finditer(r"[^ ]| (?<!  )", masked)] if "  " in masked else None
    masked = re.sub("  +", " ", masked)

    def place(offset: int) -> int:
        return offset if places is None else places[offset] if offset < len(places) else len(text)

    found: dict[tuple[str, int], Meaning] = {}
    for pattern in (pattern for sign, pattern in (*_PATTERNS, (_AFTER_A_WORD, _APPOSITION)) if sign.search(masked)):
        is_stated = pattern is not _APPOSITION
        for match in _overlapping(pattern, masked):
            if not (end := _phrase_end(match, is_stated)):
                continue
            phrase = text[place(match.start("phrase")) : place(end - 1) + 1]
            phrase = " ".join(re.sub(r"(\$[^$]*\$)|\*", lambda part: part[1] or "", phrase).split())
            starts = [place(match.start("symbols") + each.start()) for each in re.finditer(_ONE, match["symbols"])]
            written = {start: spans[start].source if start in spans else text[start] for start in starts}
            for start, latex in _subjects(match, written):
                # "The plane z = 1" doesn't say what z is.
                own = _INTRODUCED.fullmatch(latex) if is_stated or "=" not in latex else None
                for symbol in re.findall(_SYMBOL + _SQUARE, own["symbols"]) if own else ():
                    symbol = symbol.strip("{}") if symbol.count("{") != symbol.count("}") else symbol
                    found.setdefault((key_of(symbol), start), Meaning(key_of(symbol), symbol, phrase, start, is_stated))
    return sorted(found.values(), key=lambda meaning: meaning.start)


def _subjects(match: re.Match[str], written: dict[int, str]) -> list[tuple[int, str]]:
    """Of the formulas in a row before the verb, those that it is about."""
    before, parts, subjects = (
        match.string[max(0, match.start("symbols") - 300) : match.start("symbols")],
        match.groupdict(),
        list(written.items()),
    )
    sentence = re.split(r"[.?!] ", before)[-1]
    if parts.get("further") and not re.search(_OPENER, sentence):
        return []
    after = re.split(r"[.;]", match.string[match.start("phrase") :][:200])[0]
    is_shared_out = len(subjects) > 1 and re.search(
        rf"respectively|^[^\ue000]* and (?!{_ONE}|let|suppose|assume)", after
    )
    if is_shared_out or re.search(r"\b(?:not|never|unless)\b[^,;]*$|n't[^,;]*$", sentence):
        return []
    if _OBJECT.search(before) and not before.endswith("enote by ") and match.start("symbols") < match.start("phrase"):
        subjects = subjects[1:] * ("," in match["symbols"])  # "a subgroup of G, H denotes"
    if (parts.get("verb") or "").partition(" ")[0].endswith("s"):  # a singular verb
        is_pair = re.search(rf"(?:between|quotient of|sum of|product of)[\w ]* {_HELD} and $", before)
        return [] if is_pair else subjects[-1:]
    return subjects


def _overlapping(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """One phrase runs on into the next introduction: "where m is the mass and c is the speed"."""
    at = 0
    while match := pattern.search(text, at):
        yield match
        at = match.end("symbols")


def _phrase_end(match: re.Match[str], is_stated: bool) -> int:
    """Where the noun phrase ends, or 0 if there is none."""
    phrase = match["phrase"]
    if not is_stated:
        words = phrase.split()
        is_noun = (
            not _NOT_NOUNS.intersection(words)
            and words[-1] not in _VAGUE
            and not re.search(r"(?:ed|ly|[^sua]s|(?<!r)ing)$", words[-1])
        )
        # "With mean μ and variance σ²" goes on as it began.
        is_listed = not match["also"] or " with " in match.string[max(0, match.start() - 60) : match.start()]
        return match.end("phrase") - 1 if is_noun and is_listed else 0
    stop = _ENDS.search(" " + phrase)
    assert stop
    kept = _DANGLING.sub("", " ".join(phrase[: max(0, stop.start() - 1)].rstrip().split(" ")[:_MOST_WORDS]))
    words = [word for word in re.findall(r"[^\W\d]{3,}", kept) if not re.fullmatch(_ARTICLE, word.lower())]
    is_cut_formula = kept.endswith("\ue000") and match.string[match.start("phrase") + len(kept) :][:1] == "\ue000"
    if is_cut_formula:
        kept = _DANGLING.sub("", kept.rstrip("\ue000").rstrip())
    return (
        match.start("phrase") + len(kept)
        if words and set(words) - _VAGUE and words[0] not in ("same", "following", "above", "only", "always", "less")
        else 0
    )
