"""Fit linear weights so that each right passage takes the most of a softmax over those that are worse."""

import numpy as np
from scipy.optimize import minimize

_GIVES_UP = 0.02  # a passage whose probability is far below this is out of reach, and stops pulling at the weights
_MOST_TARGETS = 12


def targets(grades, documents, any_will_do):
    """For one query: the rows of each right document, its share of the query's weight, and the rows to beat."""
    right = np.nonzero(grades > 0)[0]
    groups = [right] if any_will_do else [right[documents[right] == d] for d in np.unique(documents[right])]
    groups = [rows for rows in groups[:: len(groups) // _MOST_TARGETS + 1] if len(rows)]
    total = sum(grades[rows[0]] for rows in groups)
    return [(rows, grades[rows[0]] / total, np.nonzero(grades < grades[rows[0]])[0]) for rows in groups]


def fit(lists, ridge, bounds):
    """Each list is (values with the right rows first, how many those are, blend of the sets of weights, weight).

    `bounds` has a pair for each column.
    """
    values = np.concatenate([rows for rows, *_ in lists]).astype(np.float32)
    sizes = np.array([len(rows) for rows, *_ in lists])
    starts = np.cumsum(sizes) - sizes
    is_right = np.concatenate([np.arange(len(rows)) < right for rows, right, *_ in lists])
    blends = np.repeat(np.array([blend for _, _, blend, _ in lists], np.float32), sizes, axis=0)
    weights = np.array([weight for *_, weight in lists], float)
    weights /= weights.sum()

    def loss(flat):
        table = flat.reshape(blends.shape[1], -1)
        scores = ((values @ table.T.astype(np.float32)) * blends).sum(axis=1, dtype=np.float64)
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-30
        every, right = np.add.reduceat(odds, starts), np.add.reduceat(odds * is_right, starts)
        chance = right / every
        slope = odds / np.repeat(every, sizes) - odds * is_right / np.repeat(right, sizes)
        slope *= np.repeat(weights * chance / (chance + _GIVES_UP), sizes)
        gradient = (blends * slope[:, None].astype(np.float32)).T @ values
        return ridge * flat @ flat - weights @ np.log(chance + _GIVES_UP), gradient.ravel() + 2 * ridge * flat

    count = blends.shape[1] * values.shape[1]
    found = minimize(loss, np.ones(count), jac=True, method="L-BFGS-B", bounds=bounds * blends.shape[1])
    return found.x.reshape(blends.shape[1], -1)
