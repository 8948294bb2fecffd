"""Questions that are answered by looking something up: a printed number, its proof, its uses, a symbol's meaning."""

import re
from collections.abc import Sequence

from mathcite.agent.answer import Answer, Status
from mathcite.agent.citing import errors_in
from mathcite.agent.sources import as_text, label
from mathcite.agent.synthesis import assembled, corrections
from mathcite.errors import MathciteError
from mathcite.formulas.finding.meanings import is_symbol, key_of, symbols_in
from mathcite.formulas.finding.prose import find_formulas, sentences, shorten
from mathcite.formulas.symbols import GREEK
from mathcite.retrievers.following.numbers import Reference, part_in, reference_in
from mathcite.retrievers.following.symbols import Introduction
from mathcite.retrievers.hits import Hit, Likeness
from mathcite.retrievers.library import Library
from mathcite.retrievers.searching import Filters
from mathcite.retrievers.words import stems, words_of
from mathcite.sources.leads import lead_in

_MOST_PASSAGES, _MOST_THINGS, _MOST_USES, _MOST_TRIED = 4, 3, 10, 8
_USED = re.compile(
    r"\bwhere\b.*\b(?:used|applied|needed|cited|use)\b|\b(?:what|which)\b[\w ]* "
    r"(?:uses|relies on|depends on|refers to)\b|\buses of\b",
    re.I,
)
_USES = re.compile(r"\b(?:what|which)\b.*\bdoes\b.*\b(?:use|rely on|depend on|need)\b", re.I)
_PROOF = re.compile(r"\b(?:why|proof|proved?|solve|solution|answer)\b", re.I)
_THIS = re.compile(
    r"\W*(?:where is (?:this|it|that)(?: \w+)? (?:used|applied)|what does (?:this|it|that)(?: \w+)? "
    r"(?:use|rely on|depend on)|(?:show|what is|give)(?: me)? (?:the|its) proof)\W*",
    re.I,
)
_SYMBOL = r"(?:the )?(?:(?:symbol|letter|variable|parameter|constant) )?(?P<symbol>\$[^$]{1,40}\$|\S{1,30}?)"
_PLACE = r"(?: (?P<here>here|there|above|in (?:this|that)(?: \w+)?)| (?:in|of|from) (?P<place>.+?))"
_MEANING = [
    re.compile(rf"\W*{pattern}[\s?.!]*", re.I | re.DOTALL)
    for pattern in (
        rf"what (?:does|do|did) {_SYMBOL} (?:stands? for|mean|denote|represent|refer to){_PLACE}?",
        rf"(?:what(?: is|'s|’s|s) )?(?:the )?(?:meaning of|meant by) {_SYMBOL}{_PLACE}?",
        rf"what(?: is|'s|’s|s) {_SYMBOL}(?! of){_PLACE}",
        rf"in (?P<place>.+?),? what (?:does|is) {_SYMBOL}(?: (?:stands? for|mean|denote|represent))?(?P<here>)",
    )
]


def answer(text: str, library: Library, filters: Filters, about: str | None) -> Answer | None:
    """None if the question is of another sort, or might be."""
    library.searcher.scope(filters)
    asked = next(filter(None, (pattern.fullmatch(text) for pattern in _MEANING)), None) if len(text) < 1000 else None
    if asked and (symbol := _as_symbol(asked["symbol"])):
        return _meaning(symbol, asked, library, filters, about)
    if about and _THIS.fullmatch(text):
        return _followed(text, "it", library.neighbours(about)[:1] or [_missing(about)], library)
    if reference := reference_in(text):
        return _numbered(text, reference, library, filters, about)
    return None


def _missing(passage_id: str) -> Hit:
    raise MathciteError(f"the library has no passage with the id {passage_id!r}")


def _written(paragraphs: Sequence[str], hits: Sequence[Hit], reading: str) -> Answer:
    return Answer(
        assembled(paragraphs, hits, reading), Status.ANSWERED if hits else Status.NOT_FOUND, list(hits), read_as=reading
    )


def _quoted(lead: str, hits: Sequence[Hit], first: int, part: str = "") -> list[str]:
    paragraphs = []
    for number, hit in enumerate(hits[:_MOST_PASSAGES], first):
        text = hit.text[found.end :] if (found := lead_in(hit.text)) else hit.text
        if span := part and part_in(text, part):  # with the words that all the parts share
            opening = part_in(text, "i" if part in ("ii", "iii", "iv") else "a") or span
            text = f"{text[: opening[0]].strip()}\n\n{text[slice(*span)].strip()}".strip()
        more = " …" * (len(hits) > _MOST_PASSAGES == number - first + 1)
        gap = "\n\n" if re.match(r"- |\d+\. |```", text) else " "
        paragraphs += [
            f"{lead * (number == first)} [{number}]{gap}{as_text(text)}{more}".strip(),
            *corrections(number, errors_in(hit, text)),
        ]
    return paragraphs


def _numbered(text: str, reference: Reference, library: Library, filters: Filters, about: str | None) -> Answer | None:
    things = library.numbered(reference, **filters)
    if len(things) > 1 and about:  # the document that is being talked about
        here = [hit.location.path for hit in library.neighbours(about)]
        things = [thing for thing in things if thing[0].location.path in here] or things
    if not things:
        return (
            None
            if reference.keywords
            else _written([f"The library has nothing numbered {reference}."], [], f"A look-up of {reference}.")
        )
    if len(things) == 1:
        return _followed(text, str(reference), things[0], library, reference.part)
    firsts = [thing[0] for thing in things[:_MOST_THINGS]]
    paragraphs = [f"More than one thing is numbered {reference}. Name the document or the collection to choose."]
    for number, hit in enumerate(firsts, 1):
        paragraphs.append(f"From *{as_text(label(hit))}*: [{number}] {as_text(shorten(hit.text, 300))}")
    return _written(paragraphs, firsts, f"A look-up of {reference}.")


def _followed(text: str, name: str, thing: list[Hit], library: Library, part: str = "") -> Answer:
    title, links = as_text(label(thing[0])), library.links(thing[0].passage_id)
    for pattern, found, verb in ((_USES, links.uses, "refers to"), (_USED, links.used_by, "is referred to by")):
        if pattern.search(text):
            items = [f"- {as_text(label(hit))} [{number}]" for number, hit in enumerate(found[:_MOST_USES], 2)]
            items += [f"- and {len(found) - _MOST_USES} more"] * (len(found) > _MOST_USES)
            lead = f"**{title}** [1] {verb}" + (":" if found else " nothing else in the library.")
            return _written(
                [lead, *["\n".join(items)] * bool(items)], [thing[0], *found[:_MOST_USES]], f"What {name} {verb}."
            )
    hits = thing[:_MOST_PASSAGES]
    paragraphs = _quoted(f"**{title}.**", thing, 1, part)
    if _PROOF.search(text):
        own = [hit for hit in links.proof if part and part_in(hit.text, part)][:1]
        word = "proof" if thing[0].kind == "theorem" else "solution"
        paragraphs += _quoted(f"**{word.title()}.**", own or links.proof, len(hits) + 1, part) or [
            f"The library has no {word} of it."
        ]
        hits = [*hits, *(own or links.proof)[:_MOST_PASSAGES]]
    return _written(paragraphs, hits, f"A look-up of {name}.")


def _as_symbol(typed: str) -> str:
    typed = typed.strip("$\"'“”‘’` ") + "'" * (typed.endswith("'") and typed[0] != "'")
    typed = re.sub(rf"^({'|'.join(GREEK)})(?![a-z])", r"\\\1", typed)
    return typed if is_symbol(typed) else ""


def _has(hit: Hit, symbol: str) -> bool:
    return any(key_of(symbol) in symbols_in(span.source) for span in find_formulas(hit.text, lone=True))


def _places(place: str, symbol: str, library: Library, filters: Filters) -> list[Hit]:
    """The passages that "in …" may mean, likeliest first."""
    if reference := reference_in(place):
        return [hit for thing in library.numbered(reference, **filters)[:1] for hit in thing]
    hits = library.search(place, _MOST_TRIED, **filters)
    if find_formulas(place):
        return [
            hit
            for hit in hits
            if hit.match
            and hit.match.likeness != Likeness.SIMILAR
            and key_of(symbol) not in map(key_of, hit.match.renaming)
        ]
    wanted = set(stems(place))
    return [
        hit
        for hit in hits
        if 3 * len(wanted & set(words_of(f"{hit.title} {hit.location.heading} {hit.text}"))) >= 2 * len(wanted) + 1
    ]


def _sentence(found: Introduction) -> str:
    spans = [span for span in sentences(found.hit.text) if span[0] <= found.start]
    start, end = spans[-1] if spans else (0, len(found.hit.text))
    if found.hit.text[start].islower() and len(spans) > 1:  # "where", after a display and a blank line
        start = spans[-2][0]
    return as_text(found.hit.text[start:end])


def _meaning(symbol: str, asked: re.Match[str], library: Library, filters: Filters, about: str | None) -> Answer | None:
    reading = f"What ${symbol}$ stands for."
    if asked["place"] or about:
        places = (
            _places(asked["place"], symbol, library, filters)
            if asked["place"]
            else library.neighbours(about or "") or [_missing(about or "")]
        )
        for hit in places:
            for found in library.meanings(symbol, hit.passage_id) if not asked["place"] or _has(hit, symbol) else ():
                lead = f"In *{as_text(label(hit))}*, ${found.latex}$ is **{as_text(found.meaning)}**."
                return _written([lead, f"[1] {_sentence(found)}"], [found.hit], reading)
        if asked["place"]:
            return None
        if asked["here"]:
            return _written([f"*{as_text(label(places[0]))}* doesn't say what ${symbol}$ stands for."], [], reading)
    common = library.meanings(symbol, **filters)
    if not common:
        return (
            _written([f"Nothing in the library says what ${symbol}$ stands for."], [], reading)
            if asked["here"]
            else None
        )
    paragraphs = [f"That depends on the text. In the library, ${symbol}$ is most often:"] * (len(common) > 1)
    for number, found in enumerate(common, 1):
        paragraphs.append(
            f"**{as_text(found.meaning)}**, in *{as_text(label(found.hit))}*: [{number}] {_sentence(found)}"
        )
    return _written(paragraphs, [found.hit for found in common], reading)
