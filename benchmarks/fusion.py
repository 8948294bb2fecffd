"""Fit the fusion's weights, and score them on queries and on whole sets that the fit has not seen.

python benchmarks/fusion.py [--work DIR] [--write] [--reuse] [--ablate] [--lightgbm]
"""

import json
from functools import partial
from typing import NamedTuple

import listwise
import numpy as np
from cases import RETRIEVAL, SETS, library
from common import arguments, fold_of, kept, write_weights

from mathcite.retrievers.ranking import fusion
from mathcite.retrievers.ranking.ranker import SIGNALS
from mathcite.retrievers.storage.scope import EVERYWHERE

FOLDS, RIDGE = 5, 1e-4
FLOOR = 0.1  # every signal breaks ties, and counts in a search that uses only its own family
FROM_VECTORS = ("vector", "prose_vector", "relaxed_vector", "feedback", "document")
LEARNED = ("learned", "relaxed_learned")  # `trained_fusion.py` fits these
FIXED = ("spatial",)
_DISCOUNTS = 1 / np.log2(np.arange(2, 12))


class Judged(NamedTuple):
    fold: int
    values: np.ndarray
    grades: np.ndarray
    documents: np.ndarray
    blend: np.ndarray
    fixed: np.ndarray  # the weights that are not learned
    ideal: list | None


def judge(case, using=SIGNALS):
    pool = case.library.searcher.pool(case.query, case.k, using, EVERYWHERE)
    passages = case.library.searcher.passages.by_ids(pool.ids)
    grades = np.array([case.grade(passage) for passage in passages])
    documents = np.array([passage.document if case.ideal else passage.id for passage in passages])
    rows = grades >= 0
    own = (fusion.blend(case.query), fusion.fixed_weights(case.query), case.ideal)
    return fold_of(case.name, FOLDS), pool.values[rows].astype(np.float32), grades[rows], documents[rows], *own


def ndcg(query, scores):
    order = np.argsort(-scores, kind="stable")
    gains = query.grades[order[np.sort(np.unique(query.documents[order], return_index=True)[1])][:10]]
    discounted = gains * _DISCOUNTS[: len(gains)]
    if query.ideal is None:
        return discounted.max(initial=0)
    return discounted.sum() / (np.dot(query.ideal[:10], _DISCOUNTS[: len(query.ideal)]) or 1)


def fit_table(sets, without=LEARNED):
    used = np.array([name not in (*without, *FIXED) for name in fusion.NAMES])
    lists = [
        (
            query.values[np.concatenate([rows, worse])][:, used],
            len(rows),
            query.blend,
            share * SETS[name][0] / len(queries),
        )
        for name, queries in sets.items()
        for query in queries
        for rows, share, worse in listwise.targets(query.grades, query.documents, query.ideal is None)
    ]
    table = np.zeros((len(fusion.KINDS), len(used)))
    table[:, used] = listwise.fit(lists, RIDGE, [(FLOOR, None)] * int(used.sum()))
    return table


def linear(sets, without=LEARNED):
    table = fit_table(sets, without)
    return lambda query: query.values @ (query.blend @ table + query.fixed)


def boosted(sets):
    import lightgbm

    def features(query):
        tiled = np.tile(query.blend, (len(query.grades), 1))
        return np.hstack([query.values, query.values - query.values.max(axis=0, initial=0), tiled])

    queries = [(query, SETS[name][0] / len(own)) for name, own in sets.items() for query in own if query.grades.any()]
    data = lightgbm.Dataset(
        np.concatenate([features(query) for query, _ in queries]),
        np.concatenate([query.grades for query, _ in queries]),
        group=[len(query.grades) for query, _ in queries],
        weight=np.concatenate([[100 * weight] * len(query.grades) for query, weight in queries]),
    )
    settings = {"objective": "lambdarank", "label_gain": [0, 1, 2, 3], "num_leaves": 15, "feature_fraction": 0.5}
    model = lightgbm.train({**settings, "learning_rate": 0.05, "min_data_in_leaf": 50, "verbose": -1}, data, 200)
    return lambda query: model.predict(features(query)) if len(query.grades) else np.zeros(0)


def cross_validated(sets, learn):
    found = {name: [] for name in sets}
    for fold in range(FOLDS):
        score = learn({name: [query for query in queries if query.fold != fold] for name, queries in sets.items()})
        for name, queries in sets.items():
            found[name] += [ndcg(query, score(query)) for query in queries if query.fold == fold]
    return found


def left_out(sets, learn):
    found = {}
    for family in dict.fromkeys(family for _, family, _ in SETS.values()):
        score = learn({name: queries for name, queries in sets.items() if SETS[name][1] != family})
        found |= {
            name: [ndcg(q, score(q)) for q in queries] for name, queries in sets.items() if SETS[name][1] == family
        }
    return found


def report(label, found):
    means = " ".join(f"{np.mean(found[name]):{max(5, len(name))}.3f}" for name in SETS)
    print(f"{label:28} {means}  {np.mean([np.mean(found[name]) for name in RETRIEVAL]):.3f}", flush=True)


def write_table(label, table):
    columns = zip(fusion.NAMES, table.T.round(1).tolist(), strict=True)
    others = json.loads(fusion.WEIGHTS_FILE.read_text()) | {"kinds": fusion.KINDS}
    write_weights(fusion.WEIGHTS_FILE, others | {label: {name: column for name, column in columns if any(column)}})


def main():
    options = arguments(
        __doc__,
        write="save the weights into the package",
        reuse="take the signals from the last run",
        ablate="also cross-validate with each signal left out",
        lightgbm="also try gradient-boosted trees (pip install lightgbm)",
    )
    sets = {}
    opened = partial(library, work=options.work)
    for name, (_, _, cases) in SETS.items():
        rows = kept(options.work / "signals" / name, options.reuse, lambda c=cases: list(map(judge, c(opened))))
        sets[name] = [Judged(*row) for row in rows]
    print(" " * 28, *SETS, " mean of six")
    vector = fusion.NAMES.index("vector")
    report("cosine alone", {name: [ndcg(q, q.values[:, vector]) for q in queries] for name, queries in sets.items()})
    report("cross-validated", cross_validated(sets, linear))
    report("set left out", left_out(sets, linear))
    report("without vectors", cross_validated(sets, lambda train: linear(train, FROM_VECTORS + LEARNED)))
    if options.lightgbm:
        report("LightGBM, cross-validated", cross_validated(sets, boosted))
        report("LightGBM, set left out", left_out(sets, boosted))
    for signal in [name for name in fusion.NAMES if options.ablate and name not in LEARNED + FIXED]:
        report(
            f"without {signal}", cross_validated(sets, lambda train, signal=signal: linear(train, [signal, *LEARNED]))
        )
    if options.write:
        write_table("with vectors", fit_table(sets))
        write_table("without vectors", fit_table(sets, FROM_VECTORS + LEARNED))


if __name__ == "__main__":
    main()
