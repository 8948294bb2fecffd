"""What one more signal adds to the shipped ranking, with its weights cross-validated in five folds.

python benchmarks/signal_trials.py [--work DIR] SIGNAL [SET ...]
"""

from contextlib import suppress
from functools import cache, partial

import graph_encoder
import listwise
import numpy as np
import torch
from cases import SETS, Case, library
from common import DATA, arguments, fold_of
from fusion import FOLDS, Judged, ndcg
from same_articles import articles, formulas
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from variants import sample

from mathcite import FormulaError, Library
from mathcite.formulas.finding.delimited import delimited
from mathcite.formulas.finding.prose import sentences
from mathcite.formulas.searching.regions import overlap, regions, symbols
from mathcite.formulas.searching.spelling import as_latex
from mathcite.formulas.searching.tuples import document_tokens
from mathcite.retrievers.learning.examples import examples
from mathcite.retrievers.learning.space import hashes_of
from mathcite.retrievers.learning.training import sample_of
from mathcite.retrievers.query import formula_query
from mathcite.retrievers.ranking import fusion
from mathcite.retrievers.ranking.ranker import SIGNALS
from mathcite.retrievers.storage.scope import EVERYWHERE
from mathcite.retrievers.words import words_of


def with_sentences(text):
    for start, end in sentences(text):
        yield from ((span.source, words_of(text[start:end])) for span in delimited(text[start:end]))


@cache
def encoder_of(library, reads_words):
    every = (pair for page in library._catalogue.pages() for own in page for pair in with_sentences(own.text))
    return graph_encoder.trained([(latex, words * reads_words) for latex, words in every])


def by_graph(case, pool, passages, reads_words=False):
    found = [(pool.closest[own.id], own) for own in passages if own.id in pool.closest]
    found = [(match, own) for match, own in found if match.wanted.formula]
    if not found:
        return {}
    encoder, asked = encoder_of(case.library, reads_words), list(case.query.keywords) * reads_words
    distinct = list({match.wanted.formula.latex for match, _ in found})
    ours = encoder([graph_encoder.graph(latex, asked) for latex in distinct])
    around = [dict(with_sentences(own.text)).get(match.latex, []) if reads_words else [] for match, own in found]
    theirs = encoder([graph_encoder.graph(match.latex, words) for (match, _), words in zip(found, around, strict=True)])
    cosines = (ours[[distinct.index(match.wanted.formula.latex) for match, _ in found]] * theirs).sum(1)
    return {own.id: cosine for (_, own), cosine in zip(found, torch.relu(cosines).tolist(), strict=True)}


def by_regions(case, pool, passages):
    return {n: overlap(regions(own.wanted.tokens), regions(tuple(own.tokens))) for n, own in pool.closest.items()}


@cache
def topics_of(library):
    read = examples(sample_of(library._catalogue), False)
    vocabulary = read.vocabulary
    columns = np.concatenate([np.flatnonzero(kind)[:4000] for kind in (vocabulary.is_word, vocabulary.is_of_formula)])
    model = make_pipeline(TfidfTransformer(sublinear_tf=True), NMF(40, max_iter=60, random_state=0), Normalizer())
    model.fit(read.passages[:8000][:, columns])
    return lambda bags: model.transform(vocabulary.counts(bags)[:, columns])


def by_topics(case, pool, passages):
    bags = case.library._indexes.passages.bags(own.id for own in passages)
    asked, *shares = topics_of(case.library)([hashes_of(case.query), *bags.hashes()])
    return {number: own @ asked for number, own in zip(bags.ids, shares, strict=True)}


TRIED = {
    "topics": by_topics,
    "graph": by_graph,
    "graph-with-words": lambda *given: by_graph(*given, True),
    "regions": by_regions,
}


def misread(opened):
    """Each formula of an article's LaTeX that its PDF gave otherwise, in a library of the PDFs and 10,476 formulas."""
    work = opened("formulas").folder.parents[1]
    pdfs = Library(work / "libraries" / "misread")
    pdfs.add(DATA / "retrieval" / "formulas" / "corpus.jsonl.gz", vectors=False)
    for source in articles(work):
        pdfs.add(pdf := source.with_suffix(".pdf"), vectors=False, recognise=False)
        read = {tree for tree, _ in formulas(pdf)}
        for latex in {
            latex for tree, latex in formulas(source) if tree not in read and len(document_tokens(latex)) > 5
        }:
            with suppress(FormulaError):
                yield Case(latex, pdfs, formula_query(latex), lambda own, pdf=pdf: int(own.path == str(pdf)))


def flattened(opened):
    """Formulas of a library with all their scripts, bars and roots lost."""

    def flat(latex, _):
        return as_latex(token for token in symbols(document_tokens(latex)) if token[-1] not in "{[")

    for latex, variant in sample(own := opened("statproofbook"), flat, 200, "flat"):
        yield Case(latex, own, formula_query(variant), lambda passage, latex=latex: int(latex in passage.text))


MORE = {"misread": misread, "flattened": flattened}


def judge(case, signal):
    pool = case.library.searcher.pool(case.query, min(case.k, 300), SIGNALS, EVERYWHERE)
    passages = case.library.searcher.passages.by_ids(pool.ids)
    grades = np.array([case.grade(own) for own in passages], int)
    shipped = (pool.values @ fusion.weights(case.query, pool.table))[grades >= 0]
    passages, grades = [own for own, grade in zip(passages, grades, strict=True) if grade >= 0], grades[grades >= 0]
    added = signal(case, pool, passages)
    values = np.column_stack([shipped, [added.get(own.id, 0) for own in passages]])
    documents = np.array([own.document if case.ideal else own.id for own in passages])
    blend = fusion.blend(case.query)
    return Judged(fold_of(case.name, FOLDS), values, np.array(grades), documents, blend, None, case.ideal)


def main():
    options = arguments(__doc__, rows=f"one of {', '.join(TRIED)}, and then the sets")
    signal, *names = options.rows
    sets = {
        name: [
            judge(case, TRIED[signal])
            for case in (MORE.get(name) or SETS[name][2])(partial(library, work=options.work))
        ]
        for name in names
    }
    fused = {name: [] for name in sets}
    for fold in range(FOLDS):
        lists = [
            (query.values[np.concatenate([rows, worse])], len(rows), query.blend, share / len(queries))
            for queries in sets.values()
            for query in queries
            for rows, share, worse in listwise.targets(query.grades, query.documents, query.ideal is None)
            if query.fold != fold
        ]
        table = listwise.fit(lists, 1e-4, [(0, None)] * 2)
        for name, queries in sets.items():
            fused[name] += [ndcg(q, q.values @ (q.blend @ table)) for q in queries if q.fold == fold]
    print(table.round(1).T)
    for name, queries in sets.items():
        shipped, alone = (np.mean([ndcg(query, query.values[:, n]) for query in queries]) for n in (0, 1))
        print(f"{name}: {shipped:.3f}, with it {np.mean(fused[name]):.3f}, it alone {alone:.3f}")


if __name__ == "__main__":
    main()
