"""Formula search where structure has been lost, with and without the signal `spatial`.

python benchmarks/misread.py [--work DIR]
"""

import math
from contextlib import suppress
from statistics import mean

from cases import library
from common import DATA, arguments
from same_articles import articles, formulas
from variants import sample

from mathcite import FormulaError, Library
from mathcite.formulas.searching.regions import UNDRAWN
from mathcite.formulas.searching.spelling import OPENERS, as_latex
from mathcite.formulas.searching.tuples import document_tokens


def in_pdfs(work):
    """Each formula of an article's LaTeX that its PDF gave otherwise. Any passage of that PDF is right."""
    pdfs, asked = Library(work / "bare libraries" / "misread"), []
    pdfs.add(DATA / "retrieval" / "formulas" / "corpus.jsonl.gz", vectors=False)
    for source in articles(work):
        pdfs.add(pdf := source.with_suffix(".pdf"), vectors=False, recognise=False)
        read = {tree for tree, _ in formulas(pdf)}
        missed = {latex for tree, latex in formulas(source) if tree not in read and len(document_tokens(latex)) > 5}
        asked += [(pdfs, latex, lambda hit, pdf=pdf: hit.location.path == str(pdf)) for latex in sorted(missed)]
    return asked


def flattened(work):
    """A library's own formulas on one line, with no bars or roots, as they are when copied from a page."""

    def flat(latex, _):
        return as_latex(token for token in document_tokens(latex) if token not in UNDRAWN | OPENERS)

    own = library("statproofbook", work)
    return [(own, query, lambda hit, latex=latex: latex in hit.text) for latex, query in sample(own, flat, 200, "flat")]


def ndcg(hits, is_right, without):
    ranked = sorted(hits, key=lambda hit: hit.shares.get(without, 0) - hit.score)[:10]
    return next((1 / math.log2(place) for place, hit in enumerate(ranked, 2) if is_right(hit)), 0)


def main():
    options = arguments(__doc__)
    for cases in (in_pdfs, flattened):
        found = []
        for opened, query, is_right in cases(options.work):
            with suppress(FormulaError):
                hits = opened.search_formulas(query, 50, explain=False)
                found.append([ndcg(hits, is_right, without) for without in ("spatial", None)])
        without, whole = map(mean, zip(*found, strict=True))
        print(f"{cases.__name__}: {len(found)} queries, nDCG@10 {whole:.3f}, and {without:.3f} without it")


if __name__ == "__main__":
    main()
