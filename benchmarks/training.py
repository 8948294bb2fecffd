"""`train` on each retrieval set's corpus: what it gains, what it leaves alone, and how fast its vectors come.

python benchmarks/training.py [--work DIR] [--speed | --subjects] [SET ...]
"""

import resource
import shutil
import time

from cases import RETRIEVAL, judged_set, library
from common import DATA, arguments, read_rows

from mathcite import Library
from mathcite.retrievers.embedding.embedders import QUICK_EMBEDDER, SentenceTransformerEmbedder, load_embedder
from mathcite.retrievers.evaluation.measures import evaluate
from mathcite.retrievers.indexes.entries import passage_terms
from mathcite.retrievers.learning.space import joined
from mathcite.retrievers.learning.training import sample_of
from mathcite.retrievers.ranking.ranker import LEARNED_ALONE, SIGNALS
from mathcite.retrievers.storage.catalogue import embedded_text
from mathcite.retrievers.words import stems

IN_WORDS = ("answers", "duplicates", "premises", "slogans")


def score(opened, name, using=SIGNALS):
    measures = evaluate(opened, judged_set(name), using, k=1000 if name == "formulas" else 20).measures
    return measures["nDCG′@10" if name == "formulas" else "nDCG@10"]


def copy_of(folder, target):
    shutil.rmtree(target, ignore_errors=True)
    return Library(shutil.copytree(folder, target))


def quality(name, work):
    with Library(work / "bare libraries" / name) as bare:
        figures = {"words and tuples": score(bare, name, SIGNALS[:2])}
    with copy_of(bare.folder, work / "trained libraries" / name) as trained:
        started = time.perf_counter()
        training = trained.train()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{name}: {time.perf_counter() - started:.0f} s, {peak} MB so far, {training}")
        figures["trained"], space = score(trained, name, LEARNED_ALONE), trained._indexes.space
    if name in IN_WORDS:
        with Library(work / "quick libraries" / name, embedder=QUICK_EMBEDDER) as quick:
            figures["MiniLM"] = score(quick, name)
    with copy_of(library(name, work).folder, work / "both" / name) as both:
        figures["default embedder"] = score(both, name)
        with both._writing() as catalogue:
            both._updater(catalogue).change_space(space)
        figures["and trained"] = score(both, name)
    print(" ", ", ".join(f"{label} {value:.3f}" for label, value in figures.items()), flush=True)


def speed(name, work):
    with Library(work / "trained libraries" / name) as trained:
        trained._indexes.refresh()
        passages, space, index = sample_of(trained._catalogue)[:1000], trained._indexes.space, trained._indexes.passages
        onnx, torch = (
            load_embedder(QUICK_EMBEDDER),
            SentenceTransformerEmbedder("sentence-transformers/all-MiniLM-L6-v2"),
        )

        def texts(some):
            return [embedded_text(own.title, own.heading, own.text) for own in some]

        for label, embed in {
            "learned, from the index": lambda some: space.embed(index.bags(own.id for own in some).hashes()),
            "learned, from text": lambda some: space.embed(joined(passage_terms(text)[1]) for text in texts(some)),
            "MiniLM, int8 ONNX": lambda some: onnx.embed(texts(some)),
            "MiniLM, sentence-transformers": lambda some: torch.embed(texts(some)),
        }.items():
            embed(passages[:10])
            started, cpu = time.perf_counter(), time.process_time()
            count = len(embed(passages[10:]))
            rates = count / (time.perf_counter() - started), count / (time.process_time() - cpu)
            print(f"{name}, {label}: {rates[0]:,.0f} passages a second, {rates[1]:,.0f} a core", flush=True)


def subjects(name, work):
    """Whether a word of a formula's first subject is in the tags of the question that it was taken from."""
    topics = [
        row for own in ("formulas", "formulas-thin") for row in read_rows(DATA / "retrieval" / own / "queries.jsonl")
    ]
    tags = [set(stems(" ".join(row["tags"]))) for row in topics]
    with Library(work / "trained libraries" / name) as trained:
        firsts = [trained.related(f"${row['text'].strip('$')}$").subjects[:1] for row in topics]
        every = list(map(set, trained._indexes.space.subjects))
    right = sum(bool(first and own & set(stems(first[0].text))) for first, own in zip(firsts, tags, strict=True))
    fixed = max(sum(bool(own & words) for own in tags) for words in every)
    print(f"{name}: {right} of {len(topics)}; the best single one of its {len(every)} subjects, {fixed}")


def main():
    options = arguments(__doc__, rows="the sets", speed="time the last run's vectors", subjects="score its subjects")
    for name in options.rows or RETRIEVAL:
        (speed if options.speed else subjects if options.subjects else quality)(name, options.work)


if __name__ == "__main__":
    main()
