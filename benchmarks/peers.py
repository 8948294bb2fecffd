"""mathcite beside its peers, in one run. Each contender has a process of its own, and they take turns.

pip install pya0 bm25s PyStemmer math-verify latex2mathml langchain-chroma langchain-huggingface
python benchmarks/peers.py [--work DIR] [ROW…]
"""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from common import DATA, arguments, read_rows
from timing import MATHCITE, measured, median_ms

ROUNDS, QUERIES, EMBEDDED = 3, 100, 64
ONCE = ("embedding", "hybrid-duplicates", "hybrid-answers")  # their peers take minutes
MODEL = "ibm-granite/granite-embedding-small-english-r2"


def corpus(name):
    return DATA / "retrieval" / name / "corpus.jsonl.gz"


def queries(name):
    return [
        row["text"]
        for row in read_rows(DATA / "retrieval" / name / "queries.jsonl")[: 20 if name == "answers" else QUERIES]
    ]


def library(name, work):
    from mathcite import Library

    opened = Library(work / "libraries" / name)
    opened.add(corpus(name))
    return opened


def stored(opened):
    """The texts that its vectors are of, and those vectors."""
    from mathcite.retrievers.storage.catalogue import embedded_text

    source = opened.searcher.passages
    ids, vectors = source.vectors(list(opened.back_ends.indexes.passages.ids()), opened.collections())
    texts = {own.id: embedded_text(own.title, own.heading, own.text) for own in source.by_ids(ids)}
    return [texts[number] for number in ids], vectors


def prepare(work):
    """What the peers need, so that none of them imports mathcite."""
    from mathcite import find_formulas

    found = [span.source for row in read_rows(corpus("answers")) for span in find_formulas(row["text"], bare=False)]
    (work / "peers" / "formulas.json").write_text(json.dumps(found))
    library("formulas", work).close()
    for name in ("answers", "duplicates"):
        with library(name, work) as opened:
            texts, vectors = stored(opened)
        (work / "peers" / f"{name}.json").write_text(json.dumps(texts))
        if not (work / "peers" / name).exists():
            import chromadb

            client = chromadb.PersistentClient(work / "peers" / name, chromadb.Settings(anonymized_telemetry=False))
            own = client.create_collection("langchain", embedding_function=None)
            for start in range(0, len(texts), 5000):
                some = slice(start, start + 5000)
                own.add(list(map(str, range(len(texts))))[some], vectors[some], documents=texts[some])


def prepared(name, work):
    return json.loads((work / "peers" / f"{name}.json").read_text())


def per_second(work, count):
    started = time.perf_counter()
    work()
    return count / (time.perf_counter() - started)


def warm_median(function, inputs, other):
    """No input is seen twice, so no cache of results can help."""
    function(other)
    return median_ms(function, inputs)


def our_indexing(work):
    from mathcite import Library

    os.sched_setaffinity(0, {0})
    with tempfile.TemporaryDirectory() as folder, Library(folder) as own:
        return per_second(lambda: own.add(corpus("answers"), vectors=False), len(prepared("formulas", work)))


def latex2mathml(work):
    from latex2mathml.converter import convert

    def convert_all():
        for latex in formulas:
            with suppress(Exception):
                convert(latex)

    os.sched_setaffinity(0, {0})
    formulas = prepared("formulas", work)
    return per_second(convert_all, len(formulas))


def our_formula_search(work, **options):
    own = library("formulas", work)
    return warm_median(lambda latex: own.search_formulas(latex, **options), queries("formulas"), "(x+1)/(x^2-1)")


def approach0(work):
    import pya0

    if not (folder := work / "peers" / "approach0").exists():
        writer = pya0.index_writer(index := pya0.index_open(str(folder), option="w"))
        for row in read_rows(corpus("formulas")):
            pya0.writer_add_doc(writer, content=f"[imath]{row['text'].strip('$')}[/imath]", url=row["_id"])
        pya0.writer_maintain(writer, force=True)
        pya0.writer_flush(writer)
        pya0.writer_close(writer)
        pya0.index_close(index)
    index = pya0.index_open(str(folder), option="r")

    def search(latex):
        return json.loads(pya0.search(index, [{"str": latex.strip("$"), "type": "tex"}], topk=10))

    return warm_median(search, queries("formulas"), "x^2")


def to_embed(work):
    return random.Random(0).sample(prepared("answers", work), EMBEDDED)


def our_embedding(work):
    from mathcite.retrievers.embedding.embedders import load_embedder

    (embedder := load_embedder(MODEL)).embed(["warm"])
    texts = to_embed(work)
    return per_second(lambda: embedder.embed(texts), EMBEDDED)


def sentence_transformers(work, is_tuned=False):
    """Its defaults keep this model in bfloat16, which is slow on a processor that lacks it."""
    from sentence_transformers import SentenceTransformer

    (model := SentenceTransformer(MODEL)).encode(["warm"])
    if is_tuned:
        model.float().max_seq_length = 384
    texts = to_embed(work)
    return per_second(lambda: model.encode(texts), EMBEDDED)


def our_search(work, name, **options):
    own = library(name, work)
    return warm_median(lambda text: own.search(text, **options), queries(name), "why is $x^2+1$ positive?")


def stock(work, name, **weights):
    from chromadb import Settings
    from langchain_chroma import Chroma
    from langchain_huggingface import HuggingFaceEmbeddings

    folder, quiet = str(work / "peers" / name), Settings(anonymized_telemetry=False, is_persistent=True)
    store = Chroma(
        embedding_function=HuggingFaceEmbeddings(model_name=MODEL, model_kwargs={"model_kwargs": weights}),
        persist_directory=folder,
        client_settings=quiet,
    )
    assert len(store.similarity_search("warm", 10)) == 10
    return median_ms(lambda text: store.similarity_search(text, 10), queries(name))


def bm25s(work):
    import bm25s
    import Stemmer

    texts, stemmer = prepared("duplicates", work), Stemmer.Stemmer("english")
    (index := bm25s.BM25(corpus=texts)).index(bm25s.tokenize(texts, stemmer=stemmer))

    def search(text):
        return index.retrieve(bm25s.tokenize(text, stemmer=stemmer, show_progress=False), k=10, show_progress=False)

    return warm_median(search, queries("duplicates"), "why")


def pairs():
    return [
        (row["a"], row["b"])
        for name in ("khan-typed", "stack-answers")
        for row in read_rows(DATA / "checking" / f"{name}.jsonl")
    ]


def our_checker(_):
    from mathcite import FormulaError, compare

    def check(pair):
        with suppress(FormulaError):
            compare(*pair)

    return warm_median(check, pairs(), (r"\sin x", "x"))


def math_verify(_):
    from math_verify import parse, verify

    return warm_median(lambda pair: verify(*(parse(f"${each}$") for each in pair)), pairs(), (r"\sin x", "x"))


def importing(module):
    return [sys.executable, "-c", f"import {module}"]


def rows(work):
    """Each has a unit, and its contenders: functions that give a figure, or commands that are timed whole."""
    ask = [
        *MATHCITE,
        "ask",
        "--library",
        work / "libraries" / "answers",
        "why is every finite integral domain a field?",
    ]
    return {
        "indexing": ("formulas/s", {"mathcite": our_indexing, "latex2mathml": latex2mathml}),
        "formula": (
            "ms",
            {
                "mathcite": our_formula_search,
                "mathcite, explain=False": lambda work: our_formula_search(work, explain=False),
                "Approach0": approach0,
            },
        ),
        "embedding": (
            "passages/s",
            {
                "mathcite": our_embedding,
                "sentence-transformers": sentence_transformers,
                "sentence-transformers, float32, cut at 384 tokens": lambda work: sentence_transformers(work, True),
            },
        ),
        **{
            f"hybrid-{name}": (
                "ms",
                {
                    "mathcite": lambda work, name=name: our_search(work, name),
                    "stock": lambda work, name=name: stock(work, name),
                    "stock, float32": lambda work, name=name: stock(work, name, dtype="float32"),
                },
            )
            for name in ("duplicates", "answers")
        },
        "words": ("ms", {"mathcite": lambda work: our_search(work, "duplicates", using=["words"]), "bm25s": bm25s}),
        "checker": ("ms", {"mathcite": our_checker, "math-verify": math_verify}),
        "ask": ("ms", {"mathcite ask": ask, "import sentence_transformers": importing("sentence_transformers")}),
        "start": (
            "ms",
            {
                "mathcite --help": [*MATHCITE, "--help"],
                "mathcite check, equal": [*MATHCITE, "check", "(x+1)^2", "x^2+2x+1"],
                "mathcite check, different": [*MATHCITE, "check", "(x+1)^2", "x^2+1"],
                "import sympy": importing("sympy"),
            },
        ),
    }


def figure(row, name, contender, work):
    if isinstance(contender, list):
        cost = measured(contender)
        return 1000 * cost.seconds, cost.megabytes
    cost = measured([sys.executable, __file__, "contend", work, row, name])
    return float((work / "peers" / "figure").read_text()), cost.megabytes


def main():
    options = arguments(__doc__, rows="only these")
    (options.work / "peers").mkdir(parents=True, exist_ok=True)
    prepare(options.work)
    for row, (unit, contenders) in rows(options.work).items():
        if row in (options.rows or [row]):
            rounds = [
                [figure(row, *each, options.work) for each in contenders.items()]
                for _ in range(1 if row in ONCE else ROUNDS)
            ]
            for name, own in zip(contenders, zip(*rounds, strict=True), strict=True):
                figures, megabytes = zip(*own, strict=True)
                each = ", ".join(f"{value:,.2f}" for value in figures)
                print(
                    f"{row}: {name}: {statistics.median(figures):,.2f} {unit} ({each}), {max(megabytes):,.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    if sys.argv[1:2] == ["contend"]:
        folder = Path(sys.argv[2])
        (folder / "peers" / "figure").write_text(str(rows(folder)[sys.argv[3]][1][sys.argv[4]](folder)))
    else:
        main()
