"""A test collection: a corpus, topics, and judgments."""

from pathlib import Path
from typing import NamedTuple

from mathcite.errors import MathciteError
from mathcite.retrievers.evaluation.topics import Topic, numbered_lines, read_topics

MAX_GRADE = 100
Judgments = dict[str, dict[str, int]]


class JudgedSet(NamedTuple):
    corpus: Path
    topics: dict[str, Topic]
    judgments: Judgments


def read_set(
    folder: Path, corpus: Path | None = None, topics: Path | None = None, qrels: Path | None = None
) -> JudgedSet:
    """What isn't named is in the folder: `corpus.jsonl[.gz]`, `queries.jsonl` and `qrels.tsv`."""
    if not folder.is_dir():
        raise MathciteError(f"{folder}: no such folder")
    corpus = corpus or next(folder.glob("corpus.jsonl*"), None)
    if corpus is None:
        raise MathciteError(f"{folder}: there is no corpus.jsonl or corpus.jsonl.gz; name one with --corpus")
    topics, qrels = topics or folder / "queries.jsonl", qrels or folder / "qrels.tsv"
    asked = read_topics(topics)
    judged = {name: grades for name, grades in _read_judgments(qrels).items() if name in asked}
    if not judged:
        raise MathciteError(f"no query in {topics} has a judgment in {qrels}")
    return JudgedSet(corpus, {name: asked[name] for name in judged}, judged)


def _read_judgments(path: Path) -> Judgments:
    judgments: Judgments = {}
    for number, line in numbered_lines(path):
        try:
            if line.split()[:1] == ["query-id"]:  # BEIR's header, over three columns
                continue
            query, *_, document, grade = line.split()
            judgments.setdefault(query, {})[document] = int(grade.removesuffix(".0"))
            if abs(judgments[query][document]) > MAX_GRADE:
                raise MathciteError(f"{path}:{number}: a grade can be at most {MAX_GRADE}")
        except ValueError:
            raise MathciteError(f"{path}:{number}: a judgment is: query, 0, document, grade") from None
    return judgments
