"""Search with the shipped weights, scored as `mathcite eval` scores it. `fusion.py` has the cross-validated figures.

python benchmarks/retrieval.py [--work DIR] [--quick] [--reranker]
"""

import time

from cases import RETRIEVAL, judged_set
from common import arguments

from mathcite import Library
from mathcite.retrievers.embedding.embedders import QUICK_EMBEDDER
from mathcite.retrievers.evaluation.measures import evaluate

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def main():
    options = arguments(__doc__, quick=f"embed with {QUICK_EMBEDDER}", reranker=f"rerank with {RERANKER}")
    for name in RETRIEVAL:
        folder = options.work / ("quick libraries" if options.quick else "libraries") / name
        embedder, reranker = QUICK_EMBEDDER if options.quick else None, RERANKER if options.reranker else None
        started = time.perf_counter()
        with Library(folder, embedder=embedder, reranker=reranker) as library:
            # Only the measures that skip unjudged results look past the tenth.
            measures = evaluate(library, judged_set(name), k=1000 if name == "formulas" else 20).measures
        shown = measures if name == "formulas" else {"nDCG@10": measures["nDCG@10"]}
        figures = ", ".join(f"{label} {value:.3f}" for label, value in shown.items())
        print(f"{name}: {figures} ({time.perf_counter() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
