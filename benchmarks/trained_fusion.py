"""Fit the fusion's weights for learned vectors, and score them on queries that the fit has not seen.

python benchmarks/trained_fusion.py [--work DIR] [--write] [--reuse] [--ablate]
"""

import shutil
from functools import cache, partial

import numpy as np
from cases import COLLECTIONS, RETRIEVAL, SETS, library, questions
from common import arguments, kept
from fusion import FLOOR, FROM_VECTORS, LEARNED, Judged, cross_validated, fit_table, judge, write_table

from mathcite import Library
from mathcite.retrievers.embedding.embedders import DEFAULT_EMBEDDER
from mathcite.retrievers.learning.training import learn, sample_of
from mathcite.retrievers.ranking import fusion
from mathcite.retrievers.ranking.ranker import LEARNED_ALONE

CASES = {name: SETS[name][2] for name in (*RETRIEVAL, "formulas-thin")}
CASES["questions"] = partial(questions, collections=COLLECTIONS[:3])


@cache
def trained(name, work):
    """Whether or not it would win, and with the teacher reading only its sample."""
    own, folder = library(name, work), work / "fitted" / name
    space = kept(work / "spaces" / name, True, lambda: learn(sample_of(own._catalogue), DEFAULT_EMBEDDER, {}, False))
    shutil.rmtree(folder, ignore_errors=True)
    with (copy := Library(shutil.copytree(own.folder, folder)))._writing() as catalogue:
        copy._updater(catalogue).change_space(space)
    return copy


def table_for(sets, without=()):
    """A lone formula keeps its weights, which were fitted to renamed formulas too. Learned vectors find those worse."""
    table = fit_table(sets, (*FROM_VECTORS, *without))
    table[0] = np.where(np.isin(fusion.NAMES, LEARNED), FLOOR, fusion.table_of("without vectors")[0])
    return table


def linear(sets, without=()):
    table = table_for(sets, without)
    return lambda query: query.values @ (query.blend @ table + query.fixed)


def report(label, found):
    print(f"{label:24}", *(f"{np.mean(found[name]):{max(5, len(name))}.3f}" for name in CASES), flush=True)


def main():
    options = arguments(
        __doc__,
        write="save the weights into the package",
        reuse="take the signals from the last run",
        ablate="also cross-validate with the learned signals left out",
    )
    opened, sets = partial(trained, work=options.work), {}
    for name, cases in CASES.items():
        path = options.work / "signals" / "trained" / name
        rows = kept(path, options.reuse, lambda c=cases: [judge(case, LEARNED_ALONE) for case in c(opened)])
        sets[name] = [Judged(*row) for row in rows]
    print(" " * 24, *CASES)
    report("cross-validated", cross_validated(sets, linear))
    for without in (LEARNED[:1], LEARNED[1:], LEARNED) if options.ablate else ():
        report(f"without {' or '.join(without)}", cross_validated(sets, partial(linear, without=without)))
    if options.write:
        write_table("trained", table_for(sets))


if __name__ == "__main__":
    main()
