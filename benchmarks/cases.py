"""Every query with judgments that the fusion is fitted to and scored on."""

import random
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import variants
from common import DATA, collection_library, read_rows

from mathcite import Library
from mathcite.retrievers.evaluation.judged import read_set
from mathcite.retrievers.evaluation.measures import as_query
from mathcite.retrievers.query import Query, formula_query, read_query
from mathcite.retrievers.showing.explaining import plain_hit

RETRIEVAL = ("formulas", "answers", "duplicates", "premises", "slogans", "equivalents")
COLLECTIONS = ("lebl-basic-analysis", "obsidian-mathwiki", "statproofbook", "planetmath")
QUESTIONS = {
    "development": DATA / "asking",
    **{name: Path(__file__).parent / "questions" / name for name in ("short", "ordinary", "hard")},
}
UNJUDGED = -1  # such a passage is left out, as the measures with a prime have it


class Case(NamedTuple):
    name: str  # cases of one name go in one fold
    library: Library
    query: Query
    grade: Callable
    ideal: list[int] | None = None  # the grades of the best ranking; None if any one right passage is enough
    k: int = 10


@cache
def library(name, work):
    if name in COLLECTIONS:
        return collection_library(name, work)
    opened = Library(work / "libraries" / name, progress=sys.stderr.isatty())
    opened.add(DATA / "retrieval" / name / "corpus.jsonl.gz")
    return opened


def judged_set(name):
    return read_set(DATA / "retrieval" / name, DATA / "retrieval" / name.removesuffix("-thin") / "corpus.jsonl.gz")


def retrieval(name, opened, with_context=False, renamed=False):
    judged, is_pooled = judged_set(name), name.startswith("formulas")
    for number, topic in judged.topics.items():
        if renamed:
            topic = topic._replace(text=variants.renamed(topic.text, random.Random(number)))
        grades = judged.judgments[number] | {number: UNJUDGED}
        yield Case(
            number,
            opened(name.removesuffix("-thin")),
            as_query(topic, with_context),
            lambda passage, grades=grades: grades.get(passage.record_id, UNJUDGED if is_pooled else 0),
            sorted(judged.judgments[number].values(), reverse=True),
            1000 if is_pooled else 10,
        )


def is_labelled_place(hit, row):
    """In a listed file; in the first, whose lines are labelled, the passage must also start on or run into them."""
    if not any(hit.location.path.endswith("/" + name) for name in row["files"]):
        return False
    first, last = row["lines"]
    overlaps = hit.location.line <= last and hit.location.line + hit.text.count("\n") >= first
    if hit.location.path.endswith("/" + row["files"][0]):
        return overlaps
    return hit.collection != "lebl-basic-analysis"  # there, another file is a whole chapter


def questions(opened, as_formulas=False, collections=COLLECTIONS):
    """With `as_formulas`, a question's largest formula is the query and its words are the context."""
    for row in (row for folder in QUESTIONS.values() for row in read_rows(folder / "library-questions.jsonl")):
        if row["collection"] not in collections:
            continue
        query = read_query(row["question"])
        if as_formulas:
            formulas = [found.formula.latex for found in query.formulas if found.formula]
            if not formulas:
                continue
            query = formula_query(max(formulas, key=len), query.prose)

        def grade(passage, row=row):
            return int(passage.path.endswith(tuple(row["files"])) and is_labelled_place(plain_hit(passage), row))

        yield Case(row["question"], opened(row["collection"]), query, grade)


def known_formulas(change, opened):
    for name in COLLECTIONS:
        for latex, variant in variants.sample(opened(name), change, 50, seed="fitting", fewest=6):
            yield Case(latex, opened(name), formula_query(variant), lambda p, latex=latex: int(latex in p.text))


# Each set: its weight in the fit, the family that is left out together with it, and its cases, given what opens a
# library by its name.
SETS = {
    **{name: (1.0, name, lambda opened, name=name: retrieval(name, opened)) for name in RETRIEVAL},
    "formulas-thin": (0.5, "formulas", lambda opened: retrieval("formulas-thin", opened)),
    "formulas in context": (0.5, "formulas", lambda opened: retrieval("formulas", opened, with_context=True)),
    "equivalents renamed": (0.5, "equivalents", lambda opened: retrieval("equivalents", opened, renamed=True)),
    "questions": (1.0, "questions", questions),
    "questions as formulas": (0.5, "questions", lambda opened: questions(opened, as_formulas=True)),
    "as written": (0.25, "variants", lambda opened: known_formulas(variants.spaced, opened)),
    "renamed": (0.5, "variants", lambda opened: known_formulas(variants.renamed, opened)),
    "wildcards": (0.5, "variants", lambda opened: known_formulas(variants.with_wildcards, opened)),
}
