"""Fit the weights by which `ask` chooses what to cite, and score them on questions that the fit has not seen.

python benchmarks/asking.py [--work DIR] [--write] [--reuse] [--show]
"""

import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import listwise
import numpy as np
from cases import QUESTIONS, is_labelled_place, library
from common import arguments, fold_of, kept, read_rows, write_weights
from scipy.optimize import minimize
from scipy.special import expit

from mathcite import Library, Status
from mathcite.agent import citing, synthesis
from mathcite.agent.agent import CONSULTED
from mathcite.agent.analysis import work_on
from mathcite.agent.understanding import understand
from mathcite.agent.weighing import clues, evidence
from mathcite.retrievers.ranking.ranker import SIGNALS

FOLDS, RANK_RIDGE, ODDS_RIDGE = 5, 3e-4, 1e-4
SMALL_LIBRARIES = 24
ALSO_ANSWERS = {tuple(row.values()) for row in read_rows(Path(__file__).parent / "questions" / "also-answers.jsonl")}
_AGAINST = ("lacks", "entails in passing", "asks")
_EITHER_WAY = ("proves", "remarks", "constant")


class Asked(NamedTuple):
    set: str
    row: dict  # with `files` if the library answers it
    library: Library
    keywords: dict
    readings: list


def questions(work):
    for name, folder in QUESTIONS.items():
        for row in read_rows(folder / "library-questions.jsonl") + read_rows(folder / "unanswerable.jsonl"):
            yield name, row, library(row["collection"], work)
    # Most people's libraries are a few notes. Each of these has the files that answer six questions, and is also
    # asked another's.
    rows = [row for name in ("short", "ordinary") for row in read_rows(QUESTIONS[name] / "library-questions.jsonl")]
    rows = [row for row in rows if row["collection"] != "lebl-basic-analysis"]
    random.Random(0).shuffle(rows)
    groups = [rows[6 * number : 6 * number + 6] for number in range(SMALL_LIBRARIES)]
    for number, group in enumerate(groups):
        small = Library(work / "libraries" / "small" / str(number))
        for row in group:
            library(row["collection"], work)
            small.add(work / row["files"][0], row["collection"])
        yield from (("small libraries", row, small) for row in group)
        for row in groups[number - 1]:
            yield "small libraries", {"id": "", "question": row["question"]}, small


def understood(row, opened):
    question = understand(row["question"])
    return replace(question, query=opened.searcher.mended(question.query))


def read(row, opened, has_vectors):
    question = understood(row, opened)
    hits = opened.search(question.query, CONSULTED, SIGNALS[: 2 + has_vectors], explain=False)
    keywords = opened.searcher.keywords(question.query, {})
    return keywords, clues.read(question, hits, keywords, has_vectors)


def is_labelled(hit, row):
    return "files" in row and is_labelled_place(hit, row)


def answers(hit, row):
    return is_labelled(hit, row) or (row["id"], Path(hit.location.path).name, hit.location.line) in ALSO_ANSWERS


def bounds(names):
    """Each clue's sign is known beforehand, which keeps the fit from learning accidents of these questions."""
    return [
        (None, 0) if name.startswith(_AGAINST) else (None, None) if name in _EITHER_WAY else (0, None) for name in names
    ]


def fit(asked):
    names = list(next(reading.clues for one in asked for reading in one.readings))
    lists = []
    for one in asked:
        values = np.array([list(reading.clues.values()) for reading in one.readings])
        grades = np.array([is_labelled(reading.hit, one.row) for reading in one.readings], int)
        for rows, _, worse in listwise.targets(grades, None, any_will_do=True):
            lists.append((values[np.concatenate([rows, worse])], len(rows), [1], 1))
    ranking = dict(zip(names, listwise.fit(lists, RANK_RIDGE, bounds(names))[0].tolist(), strict=True))
    best = []
    for one in asked:
        ranked = zip(evidence.ranks(one.readings, {n: [w] for n, w in ranking.items()}), one.readings, strict=True)
        best += [(found, answers(r.hit, one.row)) for (_, found), r in sorted(ranked, key=lambda p: -p[0][0])[:3]]
    values, labels = np.array([list(found.values()) for found, _ in best]), np.array([label for _, label in best])
    names = list(best[0][0])
    ridge = ODDS_RIDGE * np.array([name != "constant" for name in names])

    def loss(weights):
        odds = values @ weights
        slope = values.T @ (expit(odds) - labels) / len(labels)
        return (np.logaddexp(0, odds) - labels * odds).mean() + ridge @ weights**2, slope + 2 * ridge * weights

    odds = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds(names)).x.tolist()
    return {
        name: [round(ranking.get(name, 0.0), 2), round(weight, 2)] for name, weight in zip(names, odds, strict=True)
    }


def answer(one, table):
    """The agent's steps from the readings on."""
    question = understood(one.row, one.library)
    findings, weighed = work_on(question), evidence.weigh(one.readings, table)
    citations = citing.cite(question, findings, weighed, one.library, one.keywords, {})
    return synthesis.write(question, findings, citations, library_is_empty=False), weighed[:3]


def cross_validate(asked, show):
    tallies, forecasts = defaultdict(lambda: defaultdict(list)), []
    for fold in range(FOLDS):
        table = fit([one for one in asked if fold_of(one.row["question"], FOLDS) != fold])
        for one in (one for one in asked if fold_of(one.row["question"], FOLDS) == fold):
            given, best = answer(one, table)
            forecasts += [(item.probability, answers(item.hit, one.row)) for item in best]
            right = [is_labelled(hit, one.row) for hit in given.citations[:3]]
            if "files" in one.row:
                outcomes = {"first citation": right[:1] == [True], "one of three": any(right)}
                tallies[one.set]["citations that answer"] += [answers(hit, one.row) for hit in given.citations]
            else:
                outcomes = {"declined": given.status == Status.NOT_FOUND}
                outcomes["or hedged"] = outcomes["declined"] or not given.text.startswith("**")
            for label, outcome in outcomes.items():
                tallies[one.set][label].append(outcome)
            if show and not any(outcomes.values()):
                print(one.row["question"], one.row.get("files", [])[:1], [hit.location for hit in given.citations])
    for name in dict.fromkeys(one.set for one in asked):
        print(f"  {name}:", ", ".join(f"{label} {sum(v)}/{len(v)}" for label, v in sorted(tallies[name].items())))
    said, happened = np.array(forecasts).T
    for low, high in ((0, 0.1), (0.1, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1.01)):
        if (rows := (low <= said) & (said < high)).any():
            print(f"  {rows.sum()} passages given {said[rows].mean():.2f}: {happened[rows].mean():.2f} answer")


def main():
    options = arguments(__doc__, write="save the weights into the package", reuse="take the clues from the last run")
    every, tables = list(questions(options.work)), {}
    for label, has_vectors in (("with vectors", True), ("without vectors", False)):
        readings = kept(
            options.work / "signals" / f"asking {label}",
            options.reuse,
            lambda has_vectors=has_vectors: [read(row, opened, has_vectors) for _, row, opened in every],
        )
        asked = [Asked(*question, *found) for question, found in zip(every, readings, strict=True)]
        print(label)
        cross_validate(asked, options.show)
        tables[label] = fit(asked)
    if options.write:
        write_weights(evidence.WEIGHTS_FILE, tables)


if __name__ == "__main__":
    main()
