"""Fused search against each signal alone, and against sentence-transformers' MiniLM on whole documents.

python benchmarks/retrieval.py [--work DIR]
"""

from common import DATA, arguments, read_rows
from sentence_transformers import SentenceTransformer, util

from mathcite import Library
from mathcite.retrievers.evaluation import evaluate, read_set, score

SETS = ("formulas", "answers", "duplicates")
SIGNALS = {"fused": ("words", "tuples", "vectors"), "vectors": ("vectors",), "words and tuples": ("words", "tuples")}


def minilm(model, judged):
    rows = read_rows(judged.corpus)
    corpus = model.encode([" ".join(filter(None, (row.get("title"), row["text"]))) for row in rows])
    found = util.semantic_search(model.encode(list(judged.queries.values())), corpus, top_k=1000)
    run = {
        name: {rows[hit["corpus_id"]]["_id"]: hit["score"] for hit in hits if rows[hit["corpus_id"]]["_id"] != name}
        for name, hits in zip(judged.queries, found, strict=True)
    }
    return score(run, judged.judgments)


def main():
    options = arguments(__doc__)
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    for name in SETS:
        judged, measure = read_set(DATA / "retrieval" / name), "nDCG′@10" if name == "formulas" else "nDCG@10"
        with Library(options.work / "libraries" / name, progress=True) as library:
            scores = {label: evaluate(library, judged, using).measures for label, using in SIGNALS.items()}
        scores["MiniLM"] = minilm(model, judged)
        print(
            f"{name}, {measure}:",
            ", ".join(f"{label} {found[measure]:.3f}" for label, found in scores.items()),
            flush=True,
        )


if __name__ == "__main__":
    main()
