"""Choose the few passages to cite, and the few sentences to quote from each."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from mathcite.agent.analysis import Findings
from mathcite.agent.audience import Audience, companions
from mathcite.agent.instructions import without_instructions
from mathcite.agent.understanding import Intent, Question
from mathcite.agent.weighing.evidence import Evidence, chance
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import sentences, shorten
from mathcite.retrievers.hits import Hit
from mathcite.retrievers.library import Library
from mathcite.retrievers.searching import Filters
from mathcite.retrievers.showing.snippets import marked
from mathcite.retrievers.words import words_of
from mathcite.sources.documents import Kind, Origin
from mathcite.sources.leads import lead_in
from mathcite.tools.assertions import meaning
from mathcite.tools.entailment import Support
from mathcite.tools.refuter import Refutation, refutations
from mathcite.tools.verdict import Relation

_MOST_SOURCES = 3
_LIKELY_ENOUGH = 1 / 3  # that one of the best passages answers, or the question is declined
# Another passage is quoted too if it has this chance of answering, and this share of the best one's chance.
_WORTH_A_LOOK, _BESIDE_THE_BEST = 0.07, 0.25
_STATEMENT, _PROOF, _ASIDE = 750, 1400, 380  # characters to quote


@dataclass(frozen=True)
class Citation:
    hit: Hit
    quotation: str
    support: Support | None = None
    is_proof: bool = False
    errors: tuple[Refutation, ...] = ()  # formulas in the quotation that are false
    lacks: frozenset[str] = frozenset()  # the question's keywords that the passage doesn't have

    @property
    def states_it(self) -> bool:
        return self.support is not None and self.support.states_it


def cite(
    question: Question,
    findings: Findings,
    evidence: Sequence[Evidence],
    library: Library,
    keywords: Collection[str],
    filters: Filters,
    audience: Audience | None = None,
) -> list[Citation]:
    """What was computed or checked cites only a passage that states it, or that names the rule used."""
    verdict, solution = findings.verdict, findings.solution
    if solution:
        is_wanted = solution.rule and audience != Audience.RESEARCHER
        return _for(audience, cite_rule(solution.rule, library, filters), library) if is_wanted else []
    if verdict and verdict.relation not in (Relation.EQUIVALENT, Relation.UNKNOWN):
        # A passage may state it under conditions that the question left out.
        evidence = [item for item in evidence if item.states_it and item.support and item.support.conditions]
    elif question.pair or (verdict and question.intent != Intent.WHY and verdict.relation == Relation.EQUIVALENT):
        evidence = [item for item in evidence if item.support]
    elif question.is_calculation or (question.tasks and question.query.formulas and not question.query.keywords):
        evidence = [item for item in evidence if item.support or _has_formula(item.hit, question)]
    elif question.claim and any(item.states_it for item in evidence):
        evidence = sorted(evidence, key=lambda item: not item.states_it)
    citations = _for(audience, _choose(question, evidence, library, keywords), library)
    if kinds := filters.get("kinds"):  # a statement brings its proof along, whatever was searched
        citations = [citation for citation in citations if citation.hit.kind in kinds]
    return citations[:2] if question.pair else citations


def _has_formula(hit: Hit, question: Question) -> bool:
    """Whether the passage has the question's very formula: "what is n!" is answered by one that does."""
    found = hit.formula and meaning(hit.formula)
    return (
        bool(found) and not question.is_calculation and all(tree in found.walk() for tree in question.formulas if found)
    )


def _for(audience: Audience | None, citations: list[Citation], library: Library) -> list[Citation]:
    """With what this audience wants beside the first statement."""
    if not (audience and citations):
        return citations
    first = 1 + (len(citations) > 1 and citations[1].is_proof)
    added = [
        Citation(hit, quotation, None, hit.kind == Kind.PROOF, errors_in(hit, quotation), citations[0].lacks)
        for hit in companions(citations[0].hit, audience, library)
        if (quotation := quote(hit.text, _PROOF if hit.kind == Kind.PROOF else _STATEMENT, (), None, from_start=True))
    ]
    own = {citation.hit.passage_id: citation for citation in [*added, *citations]}
    order = dict.fromkeys(citation.hit.passage_id for citation in [*citations[:first], *added, *citations[first:]])
    return [own[passage_id] for passage_id in order]


def cite_rule(name: str, library: Library, filters: Filters) -> list[Citation]:
    """The statement that has this title."""
    wanted = set(words_of(name))
    for hit in library.search(name, 30, ["words"], explain=False, **filters):
        titles = (hit.title, hit.location.nearest_heading)
        if hit.kind in (Kind.THEOREM, Kind.DEFINITION, Kind.TEXT) and any(
            set(words_of(title)) == wanted for title in titles
        ):
            first = next(
                other
                for other in library.neighbours(hit.passage_id, 20)
                if other.location.heading == hit.location.heading and other.kind != Kind.METADATA
            )
            return [Citation(first, quote(first.text, _ASIDE, wanted, None, from_start=True))]
    return []


def _choose(
    question: Question, evidence: Sequence[Evidence], library: Library, keywords: Collection[str]
) -> list[Citation]:
    """The statement first, then its proof if one was asked for, then what else answers nearly as well."""
    relevant = [item for item in evidence if item.probability >= _WORTH_A_LOOK]
    if chance(item.hit for item in relevant[:_MOST_SOURCES]) < _LIKELY_ENOUGH:
        return []
    best, wants_proof = relevant[0], question.intent == Intent.WHY
    statement, proof = _statement_and_proof(best.hit, evidence, library, wants_proof)
    # Of several passages that state the claim, "why" wants the one that has a proof.
    for item in relevant[1:] if wants_proof and not proof else ():
        is_alike = item.states_it if best.states_it else _is_about(item.hit, keywords) and _is_about(best.hit, keywords)
        is_alike = is_alike and item.probability >= 0.95 * best.probability
        if is_alike and (pair := _statement_and_proof(item.hit, evidence, library, wants_proof))[1]:
            statement, proof = pair
            break
    supports = {item.hit.passage_id: item.support for item in evidence}
    chosen = [(statement, _STATEMENT)] if statement else []
    if proof and (wants_proof or not statement or question.intent != Intent.DEFINE):
        chosen.append((proof, _PROOF if wants_proof else _STATEMENT))
    for item in relevant:
        repeats = any(item.hit.passage_id == hit.passage_id or item.hit.text == hit.text for hit, _ in chosen)
        if (
            len(chosen) < _MOST_SOURCES
            and item.probability >= _BESIDE_THE_BEST * best.probability
            and not repeats
            and item.hit.kind != Kind.QUESTION
        ):
            chosen.append((item.hit, _ASIDE))
    citations = []
    for hit, length in chosen:
        found = supports.get(hit.passage_id)
        from_start = length == _PROOF or (
            length == _STATEMENT
            and question.intent == Intent.DEFINE
            and not question.query.formulas
            and _is_about(hit, keywords)
        )
        quotation = quote(
            hit.text,
            length,
            keywords,
            found.formula.source if found else hit.formula if hit.signals.formula > 0.15 else None,
            from_start,
            hit.kind == Kind.TEXT,
        )
        lacks = frozenset(keywords) - set(
            words_of(f"{hit.title} {hit.location.heading or ''} {hit.text} {' '.join(hit.tags)}")
        )
        shown = replace(hit, marked=marked(hit.snippet, keywords, None, None))
        citations.append(Citation(shown, quotation, found, hit is proof, errors_in(hit, quotation), lacks))
    return [citation for citation in citations if citation.quotation]


def errors_in(hit: Hit, quotation: str) -> tuple[Refutation, ...]:
    """A formula that was rebuilt or recognised may be false through no fault of its author's."""
    is_asserted = hit.origin == Origin.WRITTEN and hit.kind not in (Kind.DEFINITION, Kind.EXERCISE)
    return tuple(refutations(hit.text, among=quotation)) if is_asserted else ()


def _is_about(hit: Hit, keywords: Collection[str]) -> bool:
    return set(keywords) <= set(words_of(f"{hit.title} {hit.location.heading or ''}"))


def _subject(hit: Hit) -> set[str]:
    formulas = {span.source for span in delimited(hit.title)}
    return formulas.union(words_of(hit.title)) - {"proof", "deriv", "anoth", "altern"}


def _statement_and_proof(
    hit: Hit, evidence: Sequence[Evidence], library: Library, wants_proof: bool
) -> tuple[Hit | None, Hit | None]:
    found = {item.hit.passage_id: item.hit for item in evidence}
    subject = _subject(hit)
    others = [
        item.hit
        for item in evidence
        if subject and item.hit.location.path != hit.location.path and _subject(item.hit) == subject
    ]
    if hit.kind == Kind.PROOF:
        if (earlier := library.links(hit.passage_id).statement) and earlier.kind == Kind.THEOREM:
            return found.get(earlier.passage_id, earlier), hit
        return next((other for other in others if other.kind == Kind.THEOREM), None), hit
    if hit.kind == Kind.QUESTION:
        answers = [item.hit for item in evidence if item.hit.kind == Kind.ANSWER and item.hit.title == hit.title]
        return answers[0] if answers else hit, None
    if not wants_proof:
        return hit, None
    for later in library.links(hit.passage_id).proof[:1]:
        return hit, found.get(later.passage_id, later)
    # An encyclopedia keeps a proof in an entry of its own, named after the statement's.
    for other in (other for other in others if other.kind == Kind.PROOF):
        first = library.neighbours(other.passage_id, before=20)[:1]
        return hit, found.get(first[0].passage_id, first[0]) if first and first[0].kind == Kind.PROOF else other
    return hit, None


def quote(
    text: str,
    length: int,
    keywords: Collection[str],
    formula: str | None,
    from_start: bool = False,
    is_prose: bool = False,
) -> str:
    """Whole sentences, word for word: the one that best matches, after those that lead up to it, while they fit."""
    if lead := lead_in(text):
        text = text[lead.end :]
    text = without_instructions(text)
    spans = list(sentences(text))
    if not spans:
        return ""

    def worth(place: int) -> tuple[bool, int]:
        part = text[slice(*spans[place])]
        return bool(formula and formula in part), len(set(words_of(part)).intersection(keywords))

    def changes_subject(place: int, outward: int = 0) -> bool:
        """Whether a paragraph starts at this sentence, and the one that would be taken in is about something else."""
        is_break = "\n\n" in text[spans[place - 1][1] : spans[place][0]]
        return is_prose and is_break and worth(place - 1 + outward) == (False, 0)

    def finishes(place: int) -> bool:
        """Whether this is the display that the words before it lead up to, as after "is given by"."""
        return text.startswith("$$", spans[place][0]) and text[spans[place - 1][1] - 1] not in ".$"

    first = last = 0 if from_start else max(range(len(spans)), key=worth)
    # The sentence before often holds the hypotheses, and without them the statement would say too much.
    while first and (
        (spans[last][1] - spans[first - 1][0] <= length and not changes_subject(first))
        or finishes(first)
        or re.match(r"\W*(then|hence|thus|so|therefore)\b", text[spans[first][0] :], re.I)
    ):
        first -= 1
    while last + 1 < len(spans) and spans[last + 1][1] - spans[first][0] <= length and not changes_subject(last + 1, 1):
        last += 1
    while last + 1 < len(spans) and finishes(last + 1):
        last += 1
    quoted = shorten(text[spans[first][0] : spans[last][1]], 3 * _PROOF)
    return quoted + " …" * (from_start and length == _PROOF and last + 1 < len(spans))
