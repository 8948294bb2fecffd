"""Things by their printed numbers: "Theorem 3.2", "slide 14", "exercise 3b"."""

import json
import re
from dataclasses import dataclass

from mathcite.formulas.finding.prose import find_formulas
from mathcite.retrievers.following.structure import Structure
from mathcite.retrievers.storage.passages import Passages, Stored
from mathcite.retrievers.storage.scope import Scope
from mathcite.retrievers.words import stems, words_of
from mathcite.sources.documents import Role

# Each word, as people shorten it, and the words that a document may print in its place.
_WORDS = {
    "theorem|thm": "theorem", "lemma|lem": "lemma", "proposition|prop": "proposition", "corollary|cor": "corollary",
    "definition|defn|def": "definition", "remark": "remark", "claim": "claim", "conjecture": "conjecture",
    "axiom": "axiom", "example": "example", "ex": "exercise example", "exercise": "exercise problem question",
    "problem": "problem exercise question", "question|q": "question exercise problem", "activity": "activity",
    "preview activity": "preview_activity", "checkpoint": "checkpoint", "situation": "situation",
    "slide|frame": "slide",
    "equation|eqn|eq": "equation", "figure|fig": "figure", "table": "table", "section|sec|§": "section",
    "chapter|ch": "chapter", "lecture": "lecture", "tag": "tag",
}  # fmt: skip
_REFERENCE = re.compile(
    rf"(?<![\w\\])(?P<word>{'|'.join(_WORDS)})(?:\.? ?(?:#|no\.? ?|number )?)\(?"
    r"(?P<number>(?<=tag )0[0-9a-z]{3}\b|(?:(?<=[ (])[a-z]\.?"
    r"|[ivx]+\.)?\d{1,4}(?:\.\d{1,4}){0,4}|(?<=[a-z] )(?-i:[A-H])\b)\)?"
    r"(?:(?:,? part | ?\(|)(?P<part>[a-z]|[ivx]{2,4})\)?)?(?![\w^=+*/<>]|\.\d| ?[=+^])",
    re.IGNORECASE,
)
_ASKING = frozenset(
    words_of(
        "say says said state states statement prove proof proved show shown solve solution answer explain help hint "
        "used use uses using where applied depend depends rely relies refer "
        "refers need needs find tell give read quote "
        "remind recall mean means understand stuck please notes book lecture talk slides paper chapter sheet document "
        "pdf file part true content summarise summarize display look written cited"
    )
)
_MOST_CANDIDATES, _MOST_FOUND = 2000, 20
_LONGEST = 300  # characters of a question
_LONGEST_SLIDE = 100  # passages
_DIVISIONS = ("chapter", "ch", "lecture", "section", "sec")
_ENOUGH = 2 / 3  # of the question's other words must be in what is found


@dataclass(frozen=True, slots=True)
class Reference:
    words: tuple[str, ...]  # that it may be printed with, likeliest first
    number: str
    part: str
    keywords: frozenset[str]  # the rest of the question, which may say in which document
    names_work: bool  # "in Rudin"

    def __str__(self) -> str:
        return f"{self.words[0].title()} {self.number.upper()}{f'({self.part})' if self.part else ''}"


def references_in(text: str) -> list[Reference]:
    """A question that has a formula of its own is about that, wherever it was set."""
    found = list(_REFERENCE.finditer(text)) if len(text) <= _LONGEST else []
    # "Exercise 3 of chapter 2" is one thing.
    found = [each for each in found if each["word"].lower() not in _DIVISIONS] or found[:1]
    rest = text
    for each in reversed(found):
        rest = f"{rest[: each.start()]} {rest[each.end() :]}"
    if not found or any(not re.fullmatch(r"[\w.-]+", span.source) for span in find_formulas(rest)):
        return []
    keywords = frozenset([*stems(rest), *re.findall(r"\d+", rest)]) - _ASKING
    names_work = re.search(r"\b(?:in|of|from|by) +(?:the )?[A-Z][a-z]|['’]s\b", rest) is not None
    return [
        Reference(_printed(each["word"]), each["number"].lower(), (each["part"] or "").lower(), keywords, names_work)
        for each in found
    ]


def _printed(word: str) -> tuple[str, ...]:
    words = next(printed for typed, printed in _WORDS.items() if word.lower() in typed.split("|"))
    return tuple(each.replace("_", " ") for each in words.split())


def without_label(text: str) -> str:
    """A problem that was pasted with its "Problem 1." in front."""
    found = _REFERENCE.match(text.lstrip())
    rest = re.sub(r"^[.:)] +", "", text.lstrip()[found.end() :]) if found else ""
    return rest if rest[:1].strip() and find_formulas(rest) and not references_in(text) else text


def part_in(text: str, part: str) -> tuple[int, int] | None:
    """Where the item `(b)` of a list starts and ends."""
    label = r"(?:^|(?<=\n))\s*(?:- )?\**\(?({})[.)]\**\s|(?<=\s)\(({})\)\s"
    start = re.search(label.format(part, part), text)
    if not start:
        return None
    end = re.compile(
        label.format(*["[ivx]+" if part in ("ii", "iii", "iv") else chr(ord(part[0]) + 1) + "|ii" * (part == "i")] * 2)
    ).search(text, start.end())
    return start.start(), end.start() if end else len(text)


def numbered(reference: Reference, passages: Passages, structure: Structure, scope: Scope) -> list[list[Stored]]:
    """The passages of each thing that has the number, in the documents that best fit the rest of the question."""
    # Many documents have an "Exercise 2", but whoever asks about "Proposition 4.1.6" means one that they have.
    enough = 0 if "." in reference.number and not reference.names_work else _ENOUGH
    for name in (
        f"{word} {reference.number}{part}" for word in reference.words for part in dict.fromkeys((reference.part, ""))
    ):
        found = passages.named(name, Role.NUMBER, scope, _MOST_CANDIDATES)
        found = [
            each
            for each in found
            if not scope.tags or {tag.casefold() for tag in json.loads(each.tags)} & set(scope.tags)
        ]
        fits = [_fit(reference, each) for each in found]
        most = max(fits, default=None)
        best = [each for each, fit in zip(found, fits, strict=True) if fit == most and fit[0] >= enough]
        things = [thing for each in _firsts(best) if (thing := _thing(each, name, reference, passages, structure))]
        if things:
            return things
    return []


def _fit(reference: Reference, passage: Stored) -> tuple[float, int]:
    if not reference.keywords:
        return 1, 0
    folders = passage.path.split("/")[-3:]
    names = " ".join([passage.title, passage.collection, passage.credit or "", passage.url or "", *folders])
    names = re.sub(r"(?<=[a-z])(?=[A-Z\d])|_", " ", names) + " " + names
    naming = {*words_of(names), *(digits.lstrip("0") for digits in re.findall(r"\d+", names))}
    saying = naming | set(words_of(f"{passage.heading} {passage.text}")) | set(re.findall(r"\d+", passage.heading))
    return len(reference.keywords & saying) / len(reference.keywords), len(reference.keywords & naming)


def _firsts(passages: list[Stored]) -> list[Stored]:
    """Of those that follow each other, as a slide's do, the first."""
    ids = {(passage.document, passage.id) for passage in passages}
    return [passage for passage in passages if (passage.document, passage.id - 1) not in ids][:_MOST_FOUND]


def _thing(first: Stored, name: str, reference: Reference, source: Passages, structure: Structure) -> list[Stored]:
    if name.startswith("slide"):
        later = source.by_ids(range(first.id, first.id + _LONGEST_SLIDE), first.document)
        return [passage for passage in later if passage.number == first.number]
    passages = structure.whole(first) if first.number.lower() == name or name.startswith("tag") else [first]
    if not reference.part or name.endswith(reference.number + reference.part):
        return passages
    return [passage for passage in passages if part_in(passage.text, reference.part)][:1]
