"""A passage's score is a weighted sum of its signals, and the weights depend on the query.

`weights.json` has a set for each of a few kinds of query, and a query's own are a blend of those.
`benchmarks/fusion.py` fits them, and `benchmarks/trained_fusion.py` those for learned vectors.
"""

import json
import math
from dataclasses import fields
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from mathcite.retrievers.hits import Signals
from mathcite.retrievers.query import Query

Column = NDArray[np.floating] | list[bool]  # one signal of each candidate
NAMES = tuple(signal.name for signal in fields(Signals))
KINDS = ("formula", "short, in words", "short, in symbols", "long, in words", "long, in symbols")
WEIGHTS_FILE = files("mathcite.retrievers.ranking") / "weights.json"
_SHORT, _LONG = 4, 32  # keywords
# Someone who writes wildcards is giving a pattern, and what fits it comes before all that doesn't.
_FITS_THE_PATTERN = 20.0
# Judges rate a renamed formula nearly as well, but someone who chose the letters expects to see them first.
_OWN_LETTERS = 1.5
# No judged set has formulas whose structure was misread. Twice this finds few more, and costs the others a little.
_SAME_PLACES = 6.0


def blend(query: Query) -> NDArray[np.float64]:
    """How much the query is of each of the `KINDS`."""
    if query.is_formula:
        return np.array([1.0, 0.0, 0.0, 0.0, 0.0])
    length = min(1.0, math.log(max(len(query.keywords), _SHORT) / _SHORT) / math.log(_LONG / _SHORT))
    symbols = sum(len(found.tuples.tokens) for found in query.formulas)
    share = symbols and symbols / (symbols + 2 * len(query.keywords))
    return np.array([0.0, *np.outer([1 - length, length], [1 - share, share]).flat])


@cache
def table_of(label: str) -> NDArray[np.float64]:
    table = json.loads(WEIGHTS_FILE.read_text())[label]
    return np.array([table.get(name, [0.0] * len(KINDS)) for name in NAMES]).T


def fixed_weights(query: Query) -> NDArray[np.float64]:
    fixed = {"whole": _FITS_THE_PATTERN * query.has_wildcards, "verbatim": _OWN_LETTERS * query.is_formula}
    fixed["spatial"] = _SAME_PLACES * query.is_formula
    return np.array([fixed.get(name, 0.0) for name in NAMES])


def weights(query: Query, table: str) -> NDArray[np.float64]:
    """In the order of `NAMES`."""
    return np.asarray(blend(query) @ table_of(table) + fixed_weights(query))
