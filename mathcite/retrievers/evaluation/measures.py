"""Run a test collection's topics against a library, and score the results."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from mathcite.errors import FormulaError, MathciteError
from mathcite.progress import progress_bar
from mathcite.retrievers.evaluation.judged import MAX_GRADE, JudgedSet, Judgments
from mathcite.retrievers.evaluation.topics import Topic
from mathcite.retrievers.library import Library
from mathcite.retrievers.query import MAX_QUERY_LENGTH, Query, formula_query, read_query
from mathcite.retrievers.ranking.ranker import SIGNALS
from mathcite.retrievers.searching import MAX_HITS

Run = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Evaluation:
    queries: int
    measures: dict[str, float]
    without: dict[str, dict[str, float]]  # for each signal that counted, the measures with its weight set to 0
    run: Run = field(repr=False)


def _scored(scores: dict[str, float], grades: dict[str, int]) -> dict[str, float]:
    """The part of a ranking that any measure looks at: its first ten, and what is judged."""
    kept = {*heapq.nlargest(10, scores, lambda document: (scores[document], document)), *scores.keys() & grades.keys()}
    return {document: scores[document] for document in kept}


def score(run: Run, judgments: Judgments, relevant: int | None = None) -> dict[str, float]:
    """A prime marks a measure that leaves unjudged results out. Where there are grades, 2 and up are relevant."""
    import ir_measures
    from ir_measures import AP, Bpref, P, nDCG

    relevant = relevant or (2 if any(grade > 1 for grades in judgments.values() for grade in grades.values()) else 1)
    measures = {
        "nDCG@10": nDCG @ 10,
        "nDCG′@10": nDCG(judged_only=True) @ 10,
        "nDCG′": nDCG(judged_only=True),
        "P′@10": P(rel=relevant, judged_only=True) @ 10,
        "MAP′": AP(rel=relevant, judged_only=True),
        "bpref": Bpref(rel=relevant),
    }
    run = {name: _scored(scores, judgments.get(name, {})) for name, scores in run.items()}
    # One at a time: asked for together, ir-measures can apply one measure's `judged_only` to another.
    return {
        name: float(ir_measures.calc_aggregate([measure], judgments, run)[measure])
        for name, measure in measures.items()
    }


def as_query(topic: Topic, with_context: bool = False) -> Query:
    text = topic.text[:MAX_QUERY_LENGTH]
    try:
        return formula_query(text, topic.context * with_context) if topic.is_formula else read_query(text)
    except FormulaError:  # it is still searched for, by its tokens
        return read_query(f"${text.strip('$')[: MAX_QUERY_LENGTH - 2]}$")


def evaluate(
    library: Library,
    judged: JudgedSet,
    using: Collection[str] = SIGNALS,
    *,
    k: int = MAX_HITS,
    with_context: bool = False,
    relevant: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Add the corpus to the library and search for each topic. A document scores what its best passage does.

    A document with the topic's own id, unless it is judged, is the post that the topic was taken from, and is left out.
    """
    if relevant is not None and not 1 <= relevant <= MAX_GRADE:
        raise MathciteError(f"the lowest relevant grade must be from 1 to {MAX_GRADE}")
    report = library.add(judged.corpus, vectors="vectors" in using)
    if report.problems:
        raise MathciteError(str(report.problems[0]))
    run: Run = {name: {} for name in judged.topics}
    ablated: dict[str, Run] = {}
    with progress_bar(progress, "Searching", len(run), "queries") as bar:
        for name, topic in judged.topics.items():
            if topic.text.strip():
                query = as_query(topic, with_context)
                hits = library.search(
                    query, k, using, collections=[report.collection], documents=True, collapse=False, explain=False
                )
                hits = [hit for hit in reversed(hits) if hit.document_id != name or name in judged.judgments[name]]
                run[name] = {hit.document_id: hit.score for hit in hits}
                for signal in {signal for hit in hits for signal in hit.shares}:
                    scores = {hit.document_id: hit.score - hit.shares.get(signal, 0) for hit in hits}
                    ablated.setdefault(signal, {})[name] = _scored(scores, judged.judgments[name])
            bar.update()
    whole = {name: _scored(scores, judged.judgments[name]) for name, scores in run.items()}
    without = {signal: score(whole | ablated[signal], judged.judgments, relevant) for signal in sorted(ablated)}
    return Evaluation(len(run), score(whole, judged.judgments, relevant), without, run)


def trec_lines(run: Run) -> Iterator[str]:
    """The format splits at spaces, so those in an id become underscores."""
    for name, scores in run.items():
        for rank, (document, value) in enumerate(sorted(scores.items(), key=lambda item: -item[1]), 1):
            yield f"{'_'.join(name.split())} Q0 {'_'.join(document.split())} {rank} {value!r} mathcite\n"
