"""Score search on a test collection: `corpus.jsonl[.gz]`, `queries.jsonl` and `qrels.tsv` in one folder."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mathcite.errors import MathciteError
from mathcite.retrievers.library import MAX_HITS, Library
from mathcite.retrievers.ranking import SIGNALS
from mathcite.sources.documents import Unreadable
from mathcite.sources.files import read_lines

Run = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Evaluation:
    queries: int
    measures: dict[str, float]


class JudgedSet(NamedTuple):
    corpus: Path
    queries: dict[str, str]
    judgments: dict[str, dict[str, int]]


def _lines(path: Path) -> list[tuple[int, str]]:
    try:
        return [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    except Unreadable as error:
        raise MathciteError(f"{path}: {error}") from None


def read_set(folder: Path, corpus: Path | None = None) -> JudgedSet:
    if not folder.is_dir():
        raise MathciteError(f"{folder}: no such folder")
    corpus = corpus or next(folder.glob("corpus.jsonl*"), None)
    if corpus is None:
        raise MathciteError(f"{folder}: there is no corpus.jsonl or corpus.jsonl.gz; name one with --corpus")
    queries: dict[str, str] = {}
    for number, line in _lines(folder / "queries.jsonl"):
        try:
            record = json.loads(line)
            queries[str(record["_id"] if "_id" in record else record["id"])] = str(record["text"])
        except (ValueError, KeyError, TypeError):
            raise MathciteError(
                f"{folder / 'queries.jsonl'}:{number}: a query is a JSON object with `_id` and `text`"
            ) from None
    judgments: dict[str, dict[str, int]] = {}
    for number, line in _lines(folder / "qrels.tsv"):
        try:
            if line.split()[:1] == ["query-id"]:  # BEIR's header, over three columns
                continue
            query, *_, document, grade = line.split()
            judgments.setdefault(query, {})[document] = int(grade)
        except ValueError:
            raise MathciteError(f"{folder / 'qrels.tsv'}:{number}: a judgment is: query, 0, document, grade") from None
    judged = {query: grades for query, grades in judgments.items() if query in queries}
    if not judged:
        raise MathciteError(f"{folder}: no query in queries.jsonl has a judgment in qrels.tsv")
    return JudgedSet(corpus, {query: queries[query] for query in judged}, judged)


def score(run: Run, judgments: dict[str, dict[str, int]]) -> dict[str, float]:
    """A prime marks a measure that leaves unjudged results out. Where there are grades, 2 and up are relevant."""
    import ir_measures
    from ir_measures import AP, P, nDCG

    relevant = 2 if any(grade > 1 for grades in judgments.values() for grade in grades.values()) else 1
    measures = {
        "nDCG@10": nDCG @ 10,
        "nDCG′@10": nDCG(judged_only=True) @ 10,
        "P′@10": P(rel=relevant, judged_only=True) @ 10,
        "MAP′": AP(rel=relevant, judged_only=True),
    }
    # One at a time: asked for together, ir-measures can apply one measure's `judged_only` to another.
    return {
        name: float(ir_measures.calc_aggregate([measure], judgments, run)[measure])
        for name, measure in measures.items()
    }


def evaluate(library: Library, judged: JudgedSet, using: Collection[str] = SIGNALS) -> Evaluation:
    """Add the corpus to the library and search for each query. A document scores what its best passage does."""
    report = library.add(judged.corpus, vectors="vectors" in using)
    if report.problems:
        raise MathciteError(str(report.problems[0]))
    run: Run = {}
    for name, text in judged.queries.items():
        hits = library.search(text, MAX_HITS, using, collections=[report.collection]) if text.strip() else []
        run[name] = {hit.document_id: hit.score for hit in reversed(hits) if hit.document_id != name}
    return Evaluation(len(run), score(run, judged.judgments))
