"""Questions that are answered by looking something up: a printed number, its proof, its uses, a symbol's meaning."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mathcite.agent.answer import Answer, Status
from mathcite.agent.citing import errors_in
from mathcite.agent.synthesis import assembled, corrections
from mathcite.errors import MathciteError
from mathcite.formulas.finding.meanings import is_symbol, key_of, symbols_in
from mathcite.formulas.finding.prose import find_formulas, sentences, shorten
from mathcite.formulas.symbols import GREEK
from mathcite.retrievers.following.numbers import Reference, part_in, references_in
from mathcite.retrievers.following.symbols import Introduction
from mathcite.retrievers.hits import Hit, Likeness
from mathcite.retrievers.library import Library
from mathcite.retrievers.searching import Filters
from mathcite.retrievers.showing.sources import as_text, label
from mathcite.retrievers.words import stems, words_of
from mathcite.sources.leads import lead_in

_MOST_PASSAGES, _MOST_THINGS, _MOST_USES, _MOST_TRIED, _MOST_RELATED = 4, 3, 10, 30, 6
_USED = re.compile(
    r"\bwhere (?:else )?(?:is|was|are|do|does)\b(?!.*\b(?:in|proof)\b.*\bused).*\b(?:used|applied|needed|cited|use)\b"
    r"|\b(?:what|which)\b[\w ]* (?:uses|relies on|depends on|refers to)\b|\buses of\b",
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
_GOES_WITH = re.compile(
    r"\W*(?:which|what) (?:(?:words|terms|formula[se]?|equations) (?:go|goes|belong|belongs) with (?P<one>.+)"
    r"|(?:subject|topic|field|area) (?:is|does) (?P<other>.+) (?:from|come from|belong to))",
    re.I | re.DOTALL,
)


def answer(text: str, library: Library, filters: Filters, about: str | None) -> Answer | None:
    """None if the question is of another sort, or might be."""
    library.searcher.scope(filters)
    asked = next(filter(None, (pattern.fullmatch(text) for pattern in _MEANING)), None) if len(text) < 1000 else None
    symbol = _as_symbol(asked["symbol"]) if asked else ""
    if asked and symbol and (asked["here"] or key_of(symbol) not in ("π", "e", "i")):  # those are more often constants
        return _meaning(symbol, asked, library, filters, about)
    if (company := len(text) < 1000 and _GOES_WITH.fullmatch(text.rstrip("?. \n"))) and library.is_trained:
        return _related(company["one"] or company["other"], library, filters)
    if about and _THIS.fullmatch(text):
        return _followed(text, "it", library.neighbours(about)[:1] or [_missing(about)], library)
    references = references_in(text)
    if len(references) > 1:
        return _side_by_side(references, library, filters, about)
    return _numbered(text, references[0], library, filters, about) if references else None


def is_about_this(text: str) -> bool:
    """Whether it asks where the last passage leads, or what a symbol in it means."""
    return any(pattern.fullmatch(text.strip()) for pattern in (_THIS, *_MEANING))


def _missing(passage_id: str) -> Hit:
    raise MathciteError(f"the library has no passage with the id {passage_id!r}")


def _written(paragraphs: Sequence[str], hits: Sequence[Hit], reading: str) -> Answer:
    return Answer(
        assembled(paragraphs, hits, reading), Status.ANSWERED if hits else Status.NOT_FOUND, list(hits), read_as=reading
    )


def _related(text: str, library: Library, filters: Filters) -> Answer | None:
    found = library.related(text, _MOST_RELATED, **filters)
    cited = [(formula, hit) for formula in found.formulas for hit in library.neighbours(formula.passage_id or "")]
    hits = list({hit.passage_id: hit for _, hit in cited}.values())
    paragraphs = [f"Its likeliest subject in the library: **{subject.text}**." for subject in found.subjects[:1]]
    paragraphs += [f"Words that go with it: {', '.join(word.text for word in found.words)}."] * bool(found.words)
    paragraphs.append("Formulas that go with it, as the library has them:")
    paragraphs.append("\n".join(f"- {as_text(f'${formula.text}$')} [{hits.index(hit) + 1}]" for formula, hit in cited))
    return _written(paragraphs, hits, f"What goes with {as_text(text, True)}.") if hits else None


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


def _things(reference: Reference, library: Library, filters: Filters, about: str | None) -> list[list[Hit]]:
    """Of several, those in the document that is being talked about."""
    things, here = (
        library.numbered(reference, **filters),
        [hit.location.path for hit in library.neighbours(about or "")],
    )
    return [thing for thing in things if thing[0].location.path in here] or things


def _side_by_side(references: list[Reference], library: Library, filters: Filters, about: str | None) -> Answer | None:
    paragraphs, hits = ["This is what they say."], list[Hit]()
    for reference in references[:_MOST_THINGS]:
        things = _things(reference, library, filters, about)
        paragraphs += [f"The library has nothing numbered {reference}."] * (not things)
        for thing in things[:2]:
            paragraphs += _quoted(f"**{as_text(label(thing[0]))}.**", thing, len(hits) + 1, reference.part)
            hits += thing[:_MOST_PASSAGES]
    return _written(paragraphs, hits, f"A look-up of {' and '.join(map(str, references))}.") if hits else None


def _numbered(text: str, reference: Reference, library: Library, filters: Filters, about: str | None) -> Answer | None:
    things, reading = _things(reference, library, filters, about), f"A look-up of {reference}."
    if not things:
        return None if reference.keywords else _written([f"The library has nothing numbered {reference}."], [], reading)
    if len(things) == 1:
        found = _followed(text, str(reference), things[0], library, reference.part)
        hit = things[0][0]
        named = words_of(f"{label(hit)} {hit.location.heading} {hit.location.path} {hit.collection} {hit.credit}")
        is_more = any(word.isalpha() for word in reference.keywords - set(named))
        return (
            replace(found, text=f"This can't be worked out here, but this is what it says.\n\n{found.text}")
            if is_more
            else found
        )
    firsts = [thing[0] for thing in things[:_MOST_THINGS]]
    paragraphs = [f"More than one thing is numbered {reference}. Name the document or the collection to choose."]
    for number, hit in enumerate(firsts, 1):
        paragraphs.append(f"From *{as_text(label(hit))}*: [{number}] {as_text(shorten(hit.text, 300))}")
    return _written(paragraphs, firsts, reading)


def _followed(text: str, name: str, thing: list[Hit], library: Library, part: str = "") -> Answer:
    title, links = as_text(label(thing[0])), library.links(thing[0].passage_id)
    for pattern, found, verb in ((_USES, links.uses, "refers to"), (_USED, links.used_by, "is referred to by")):
        if pattern.search(text):
            items = [f"- {as_text(label(hit))} [{number}]" for number, hit in enumerate(found[:_MOST_USES], 2)]
            items += [f"- and {len(found) - _MOST_USES} more"] * (len(found) > _MOST_USES)
            lead = f"**{title}** [1] {verb}" + (":" if found else " nothing else, as far as links and numbers show.")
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
    for reference in references_in(place):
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
    # The notation of "the beta-binomial distribution" is not that of "the binomial distribution".
    wanted = set(stems(place))
    names = [[set(words_of(name)) for name in (hit.title, hit.location.nearest_heading)] for hit in hits]
    named = [hit for hit, own in zip(hits, names, strict=True) if wanted in own]
    return (
        named or [hit for hit in hits if wanted <= set(words_of(f"{hit.title} {hit.location.heading} {hit.text}"))][:2]
    )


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
            return _written(
                [f"No definition of ${symbol}$ was found in or before *{as_text(label(places[0]))}*."], [], reading
            )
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
