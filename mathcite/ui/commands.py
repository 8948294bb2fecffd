"""What each verb of the command line calls, and how its result is printed."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from mathcite.errors import MathciteError
from mathcite.settings import Settings

if TYPE_CHECKING:
    from mathcite.retrievers.hits import Report
    from mathcite.retrievers.library import Library
    from mathcite.retrievers.searching import Filters, SearchOptions

_SHOWN_PROBLEMS = 20
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _open(options: Namespace, folder: str | None = None) -> "Library":
    from mathcite.retrievers.library import Library

    embedder, reranker = (getattr(options, name, None) for name in ("embedder", "reranker"))
    return Library(options.library or folder, embedder=embedder, reranker=reranker, progress=True)


def _filters(options: Namespace) -> "Filters":
    return {"collections": options.collection, "kinds": options.kind, "tags": options.tag}


def _show(options: Namespace, data: object, text: str) -> None:
    # A document's escape codes must not reach the terminal.
    print(json.dumps(data, ensure_ascii=False, indent=2, default=asdict) if options.json else _CONTROL.sub("", text))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _account(report: "Report") -> str:
    counts = [
        _count(report.documents, "document"),
        _count(report.passages, "passage"),
        _count(report.formulas, "formula"),
    ]
    lines = (
        [f"Added to {report.collection}: {', '.join(counts)}."]
        if report.documents
        else [f"Nothing new for {report.collection}."]
    )
    for number, noun, fate in (
        (report.unread_formulas, "formula", "could not be parsed; indexed as tokens"),
        (report.unchanged_files, "file", "unchanged"),
        (report.removed_files, "file", "no longer there; removed"),
        (report.unsupported_files, "file", "skipped: licences, or formats with no reader"),
    ):
        lines += [f"  {_count(number, noun)} {fate}"] if number else []
    return "\n".join(lines)


def add(options: Namespace) -> int:
    from mathcite.retrievers.library import STARTER_NOTES
    from mathcite.retrievers.searching import STARTER

    if not (options.paths or options.starter or options.embedder):
        raise MathciteError("name a file, folder or archive to add")
    sources = [(STARTER_NOTES, STARTER)] * options.starter + [(path, options.collection) for path in options.paths]
    reports: list[Report] = []
    problems: list[str] = []
    with _open(options) as library:
        for path, collection in sources:
            try:
                reports.append(library.add(path, collection, vectors=not options.no_vectors))
                problems += map(str, reports[-1].problems)
            except MathciteError as error:
                problems.append(str(error))
    if reports:
        _show(options, reports[0] if len(sources) == 1 else reports, "\n".join(map(_account, reports)))
    for problem in list(dict.fromkeys(problems))[:_SHOWN_PROBLEMS]:
        print(f"mathcite: {_CONTROL.sub('', problem)}", file=sys.stderr)
    if len(problems) > _SHOWN_PROBLEMS:
        print(f"mathcite: and {len(problems) - _SHOWN_PROBLEMS:,} more; --json lists them all", file=sys.stderr)
    return int(bool(problems))


def remove(options: Namespace) -> int:
    with _open(options) as library:
        documents = sum(map(library.remove, options.targets))
    _show(options, {"documents": documents}, f"Removed {_count(documents, 'document')}.")
    return 0


def list_holdings(options: Namespace) -> int:
    with _open(options) as library:
        holdings = library.holdings(options.collection)
    lines = [
        f"{holding.name}: {_count(holding.documents, 'document')}, {_count(holding.passages, 'passage')}"
        + f" ({holding.without_vectors:,} without vectors)" * bool(holding.without_vectors)
        for holding in holdings
    ]
    key = "collections" if options.collection is None else "files"
    _show(options, {key: holdings}, "\n".join(lines) or "The library is empty. `mathcite add PATH` fills it.")
    return 0


def search(options: Namespace) -> int:
    from mathcite.retrievers.ranking.ranker import SIGNALS
    from mathcite.ui.listing import hit_entry

    query = " ".join(options.query)
    if bool(options.query) == bool(options.like):
        raise MathciteError("give either a query or --like with a hit's id")
    if set(options.using) != set(SIGNALS) and (options.like or options.formula or options.context):
        raise MathciteError("--using doesn't go with --formula, --context or --like")
    how: SearchOptions = {
        **_filters(options),
        "documents": options.documents,
        "collapse": not options.duplicates,
        "explain": True,
    }
    with _open(options) as library:
        if options.like:
            hits = library.similar(options.like, options.k, **how)
        elif options.formula or options.context:
            hits = library.search_formulas(query, options.k, options.context, **how)
        else:
            hits = library.search(query, options.k, options.using, **how)
    entries = [hit_entry(rank, hit, options.explain) for rank, hit in enumerate(hits, 1)]
    _show(options, {"hits": hits}, "\n\n".join(entries) or "Nothing was found.")
    return 0


def ask(options: Namespace) -> int:
    from mathcite.retrievers.query import read_query

    question = " ".join(options.question).strip()
    read_query(question)  # an empty question should fail before a first use sets up the library
    from mathcite.agent.agent import Agent

    with _open(options) as library:
        agent = Agent(library, options.model or Settings().model, nli=options.nli or Settings().nli)
        answer = agent.ask(question, **_filters(options))
    steps = [f"{step.task}: {step.detail}" for step in answer.trace]
    _show(options, answer, "\n".join([answer.text, *(["", *steps] if options.trace else [])]))
    return 0


def check(options: Namespace) -> int:
    from mathcite.tools.compare import compare

    verdict = compare(options.a.strip(), options.b.strip(), options.assume)
    _show(options, verdict, f"{verdict.relation}: {verdict.reason}")
    return 0


def serve(options: Namespace) -> int:
    from mathcite.ui.server import listen, run

    settings = Settings()
    with (
        listen(options.host or settings.host, options.port or settings.port, settings.token) as listener,
        _open(options) as library,
    ):
        run(library, listener, settings)
    return 0


def evaluate(options: Namespace) -> int:
    from mathcite.retrievers.evaluation import measures
    from mathcite.retrievers.evaluation.judged import read_set
    from mathcite.ui.listing import measures_table

    files = (Path(name) if name else None for name in (options.corpus, options.topics, options.qrels))
    judged = read_set(Path(options.folder), *files)
    if options.run:
        Path(options.run).touch()  # a path that can't be written must fail before the long part
    with TemporaryDirectory() as scratch, _open(options, scratch) as library:
        result = measures.evaluate(
            library,
            judged,
            options.using,
            k=options.k,
            with_context=options.context,
            relevant=options.relevant,
            progress=True,
        )
    if options.run:
        Path(options.run).write_text("".join(measures.trec_lines(result.run)), encoding="utf-8")
    data = {"queries": result.queries, "measures": result.measures, "without": result.without}
    _show(options, data, measures_table(result))
    return 0


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "add": add, "remove": remove, "list": list_holdings, "search": search, "ask": ask, "check": check, "serve": serve,
    "eval": evaluate,
}  # fmt: skip
