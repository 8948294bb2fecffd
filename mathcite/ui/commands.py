"""What each verb of the command line calls, and how its result is printed."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from mathcite.errors import MathciteError
from mathcite.ui.account import account, count, document_entry, listed_notes
from mathcite.ui.conversing import agent_of, ask, chat, tutor
from mathcite.ui.terminal import CONTROL, filters, opened, printed, settings_of

if TYPE_CHECKING:
    from mathcite.retrievers.hits import Report
    from mathcite.retrievers.library import Library
    from mathcite.retrievers.searching import SearchOptions

_SHOWN_PROBLEMS = 20


def _complain(problems: Sequence[object]) -> int:
    lines = list(dict.fromkeys(map(str, problems)))
    for line in lines[:_SHOWN_PROBLEMS]:
        print(f"mathcite: {CONTROL.sub('', line)}", file=sys.stderr)
    if len(lines) > _SHOWN_PROBLEMS:
        print(f"mathcite: and {len(lines) - _SHOWN_PROBLEMS:,} more; --json lists them all", file=sys.stderr)
    return int(bool(lines))


def _added(options: Namespace, additions: Sequence[Callable[[Library], Report]]) -> int:
    reports: list[Report] = []
    problems: list[object] = []
    with opened(options) as library:
        for addition in additions:
            try:
                reports.append(addition(library))
                problems += reports[-1].problems
            except MathciteError as error:
                problems.append(error)
    if reports:
        printed(options, reports[0] if len(additions) == 1 else reports, "\n".join(map(account, reports)))
    sys.stdout.flush()
    return _complain(problems)


def add(options: Namespace) -> int:
    from mathcite.retrievers.library import STARTER_NOTES, Library
    from mathcite.retrievers.searching import STARTER

    if not (options.paths or options.starter or options.embedder):
        raise MathciteError("name a file, folder, archive or web address to add")
    sources = [(STARTER_NOTES, STARTER)] * options.starter + [(path, options.collection) for path in options.paths]
    adding = partial(Library.add, vectors=not options.no_vectors, recognise=options.recognise)
    return _added(options, [partial(adding, path=path, collection=collection) for path, collection in sources])


def download(options: Namespace) -> int:
    from mathcite.sources.files.open_collections import OPEN_COLLECTIONS, open_collection

    if not options.names:
        rows = [{"name": each.name, "title": each.title, "licence": each.licence} for each in OPEN_COLLECTIONS]
        printed(options, {"collections": rows}, "\n".join("{name}: {title}. {licence}".format(**row) for row in rows))
        return 0
    from mathcite.retrievers.library import Library

    for wanted in list(map(open_collection, options.names)):
        print(f"{wanted.title} is under {wanted.licence}.", file=sys.stderr)
    fetching = partial(
        Library.download, collection=options.collection, vectors=not options.no_vectors, mirror=options.mirror
    )
    return _added(options, [partial(fetching, name=name) for name in options.names])


def show(options: Namespace) -> int:
    from mathcite.sources.documents import Note, Problem
    from mathcite.sources.reader import read_all

    found: list[Problem] = []
    documents = []
    for name, document in read_all(options.path, found.append, options.recognise, progress=True):
        if options.json:
            documents.append({"path": name, **asdict(replace(document, originals={}))})
            del documents[-1]["originals"]
        else:
            printed(options, None, document_entry(name, document))
    notes, problems = ([each for each in found if isinstance(each, Note) == wanted] for wanted in (True, False))
    if options.json or notes:
        printed(options, {"documents": documents, "problems": problems, "notes": notes}, "\n".join(listed_notes(notes)))
    return _complain(problems)


def links(options: Namespace) -> int:
    from mathcite.ui.listing import links_entry

    with opened(options) as library:
        found = library.links(options.id)
    printed(options, found, links_entry(found))
    return 0


def page(options: Namespace) -> int:
    with opened(options) as library:
        picture = library.picture(options.id)
    path = Path(options.file or f"{options.id}.png")
    if path.exists() and not path.read_bytes().startswith(picture[:8]):
        raise MathciteError(f"{path}: it exists, and is not a PNG file")
    path.write_bytes(picture)
    printed(options, {"file": str(path)}, f"Saved {path}.")
    return 0


def remove(options: Namespace) -> int:
    with opened(options) as library:
        documents = sum(map(library.remove, options.targets))
    printed(options, {"documents": documents}, f"Removed {count(documents, 'document')}.")
    return 0


def list_holdings(options: Namespace) -> int:
    with opened(options) as library:
        holdings = library.holdings(options.collection)
    lines = [
        f"{holding.name}: {count(holding.documents, 'document')}, {count(holding.passages, 'passage')}"
        + f" ({holding.without_vectors:,} without vectors)" * bool(holding.without_vectors)
        for holding in holdings
    ]
    key = "collections" if options.collection is None else "files"
    printed(options, {key: holdings}, "\n".join(lines) or "The library is empty. `mathcite add PATH` fills it.")
    return 0


def doctor(options: Namespace) -> int:
    with opened(options) as library:
        checkup = library.doctor(options.rebuild)
    sizes = f"{count(checkup.passages, 'passage')}, {count(checkup.vectors, 'vector')}"
    held = f"The indexes agree with the catalogue: {sizes}."
    printed(
        options,
        checkup,
        "\n".join([*(f"Mended: {fault}." for fault in checkup.mended), *[held] * (not checkup.faults)]),
    )
    return _complain(checkup.faults)


def backup(options: Namespace) -> int:
    with opened(options) as library:
        library.backup(options.folder)
    printed(options, {"folder": options.folder}, f"Backed up to {options.folder}. `--library` opens it as it is.")
    return 0


def train(options: Namespace) -> int:
    from mathcite.ui.listing import training_entry

    with opened(options) as library:
        if options.forget:
            had = library.is_trained
            library.forget_training()
            printed(options, {"forgotten": had}, "Forgotten." if had else "The library has not been trained.")
        else:
            training = library.train()
            printed(options, training, training_entry(training))
    return 0


def related(options: Namespace) -> int:
    from mathcite.ui.listing import related_entry

    with opened(options) as library:
        found = library.related(" ".join(options.query), options.k, **filters(options))
    printed(options, found, related_entry(found))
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
        **filters(options),
        "documents": options.documents,
        "collapse": not options.duplicates,
        "explain": True,
        "entailment": options.entailment,
    }
    with opened(options) as library:
        if options.like:
            hits = library.similar(options.like, options.k, **how)
        elif options.formula or options.context:
            hits = library.search_formulas(query, options.k, options.context, **how)
        else:
            hits = library.search(query, options.k, options.using, **how)
    entries = [hit_entry(rank, hit, options.explain) for rank, hit in enumerate(hits, 1)]
    printed(options, {"hits": hits}, "\n\n".join(entries) or "Nothing was found.")
    return 0


def check(options: Namespace) -> int:
    from mathcite.tools import worker

    worker.warm_up()  # it loads while this process does
    from mathcite.tools.compare import compare

    verdict = compare(options.a.strip(), options.b.strip(), options.assume)
    printed(options, verdict, f"{verdict.relation}: {verdict.reason}")
    return 0


def serve(options: Namespace) -> int:
    from mathcite.ui.server import listen, run

    settings = settings_of(options)
    with (
        listen(options.host or settings.host, options.port or settings.port, settings) as listener,
        opened(options) as library,
    ):
        run(agent_of(library, options), listener, settings)
    return 0


def mcp(options: Namespace) -> int:
    from mathcite.agent.serving.service import Service
    from mathcite.ui.connecting.mcp_server import over_stdio

    with opened(options) as library:
        over_stdio(Service(agent_of(library, options)))
    return 0


def evaluate(options: Namespace) -> int:
    from mathcite.retrievers.evaluation import measures
    from mathcite.retrievers.evaluation.judged import read_set
    from mathcite.ui.listing import measures_table

    files = (Path(name) if name else None for name in (options.corpus, options.topics, options.qrels))
    judged = read_set(Path(options.folder), *files)
    if options.run:
        Path(options.run).touch()  # a path that can't be written must fail before the long part
    with TemporaryDirectory() as scratch, opened(options, scratch) as library:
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
    printed(options, data, measures_table(result))
    return 0


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "add": add, "remove": remove, "list": list_holdings, "search": search, "ask": ask, "check": check, "serve": serve,
    "eval": evaluate, "download": download, "show": show, "links": links, "page": page, "chat": chat, "tutor": tutor,
    "mcp": mcp, "doctor": doctor, "backup": backup, "train": train, "related": related,
}  # fmt: skip
