"""How often a formula is among ten completions of a third of its symbols, against matching the start of its LaTeX.

python benchmarks/completion.py [--work DIR] [COLLECTION ...]
"""

import math
import random
import time
from collections import Counter
from statistics import mean, median

from common import arguments, unpacked

from mathcite import Library
from mathcite.formulas.searching.regions import UNDRAWN, symbols
from mathcite.formulas.searching.spelling import CLOSERS, DIVIDERS, OPENERS, SCRIPTS, as_latex
from mathcite.formulas.searching.tuples import document_tokens

COLLECTIONS = ("lebl-basic-analysis", "statproofbook", "planetmath")
FORMULAS, FEWEST, MOST = 200, 9, 60  # symbols
ORDERS = {
    "left to right": lambda places, _: places,
    "right to left": lambda places, _: places[::-1],
    "outside in": lambda places, _: sorted(places, key=lambda n: -abs(2 * places.index(n) + 1 - len(places))),
    "middle out": lambda places, _: sorted(places, key=lambda n: abs(2 * places.index(n) + 1 - len(places))),
    "at random": lambda places, chance: chance.sample(places, len(places)),
}


def only(tokens, chosen):
    """The chosen symbols, each in its place: a script stays a script. What a missing bar or root held closes up."""
    groups = [(None, [])]
    for place, token in enumerate(tokens):
        if token in OPENERS:
            groups.append((place, []))
        elif token in CLOSERS:
            start, inner = groups.pop()
            is_kept = start in chosen or (tokens[start] in SCRIPTS and bool(inner))
            base = ["{", "}"] * (is_kept and tokens[start] in SCRIPTS and groups[-1][1][-1:] in ([], ["}"]))
            groups[-1][1].extend([*base, tokens[start], *inner, token] if is_kept else inner)
        elif groups[-1][0] in chosen if token in DIVIDERS else place in chosen:
            groups[-1][1].append(token)
    return groups[0][1]


def entries(tokens, chance):
    places = [place for place, token in enumerate(tokens) if token not in UNDRAWN]
    third = math.ceil(len(places) / 3)
    for name, order in ORDERS.items():
        yield name, only(tokens, set(order(places, chance)[:third]))
    yield "shuffled", [own for place in chance.sample(places, third) for own in only(tokens, {place})]


def by_prefix(typed, spelt):
    """On normalised LaTeX, so that spaces and spare braces can't spoil it. The commonest first, then the shortest."""
    while typed and (typed[-1] in CLOSERS or typed[-1] in DIVIDERS):
        typed = typed[:-1]
    starting = [tokens for tokens in spelt if list(tokens[: len(typed)]) == typed]
    return sorted(starting, key=lambda tokens: (-spelt[tokens], len(tokens)))[:10]


def measure(library):
    spelt = Counter()
    for latex, count in library._catalogue.rows(
        "SELECT latex, count(*) FROM formulas JOIN occurrences ON formula = id WHERE NOT unread GROUP BY id"
    ):
        spelt[document_tokens(latex)] += count
    chance, found, times = random.Random(0), {}, []
    for tokens in chance.sample(sorted(own for own in spelt if FEWEST <= len(symbols(own)) <= MOST), FORMULAS):
        for name, typed in entries(tokens, chance):
            started = time.perf_counter()
            offered = library.complete("$" + as_latex(typed), 10)
            times.append(time.perf_counter() - started)
            ours = tokens in [document_tokens(each.text.strip("$")) for each in offered]
            found.setdefault(name, []).append((ours, tokens in by_prefix(typed, spelt)))
    return len(spelt), {name: [mean(own) for own in zip(*pairs, strict=True)] for name, pairs in found.items()}, times


def main():
    options = arguments(__doc__, rows="the collections")
    for name in options.rows or COLLECTIONS:
        with Library(options.work / "bare libraries" / name) as library:
            library.add(unpacked(name, options.work), vectors=False)
            count, shares, times = measure(library)
        print(f"{name}: {count:,} distinct formulas, median {1000 * median(times):.0f} ms")
        shares["mean"] = [mean(own) for own in zip(*shares.values(), strict=True)]
        for order, (ours, prefix) in shares.items():
            print(f"  {order:14} {ours:.3f}, by prefix {prefix:.3f}", flush=True)


if __name__ == "__main__":
    main()
