"""`compare` on the labelled pairs, beside math-verify in the same run.

pip install math-verify; python benchmarks/checking.py [--show]
"""

import logging
import statistics
import time
from pathlib import Path

import math_verify
from common import DATA, arguments, read_rows

from mathcite import compare

SETS = ("khan-typed", "stack-answers", "stack-steps", "named-identities", "derivatives")
# Pairs whose label follows another convention than ours. They count as wrong all the same.
OTHER_CONVENTIONS = {
    r"\sqrt{x-3}\cdot \sqrt{x-5}": "equal wherever both are defined, which is `equivalent` with conditions here",
    r"\sqrt{\frac{-1}{x}}": "true for real x, but x is complex here once i appears",
    r"0\cdot \infty": "the label takes it for 0, and it has no value here",
}


def timed(function, *operands):
    started = time.perf_counter()
    return function(*operands), 1000 * (time.perf_counter() - started)


def peer(a, b):
    return math_verify.verify(math_verify.parse(f"${a}$"), math_verify.parse(f"${b}$"))


def main():
    options = arguments(__doc__)
    logging.disable(logging.ERROR)
    compare("sin(x)^2", "1 - cos(x)^2"), peer("x", "2x")  # neither's start-up is timed
    every_time = []
    for name in SETS:
        rows, right, false_equivalents, times = read_rows(DATA / "checking" / f"{name}.jsonl"), [0, 0], [0, 0], []
        for row in rows:
            verdict, ours = timed(compare, row["a"], row["b"], row.get("assume") or ())
            equal, theirs = timed(peer, row["a"], row["b"])
            times.append((ours, theirs))
            for place, said in enumerate(
                (None if verdict.relation == "unknown" else verdict.relation == "equivalent", equal)
            ):
                right[place] += said == row["equivalent"]
                false_equivalents[place] += bool(said) and not row["equivalent"]
                if not place and said != row["equivalent"]:
                    why = OTHER_CONVENTIONS.get(row["a"]) or OTHER_CONVENTIONS.get(row["b"])
                    print(
                        f"  {verdict.relation}: {row['a']} | {row['b']}: "
                        f"{f'another convention: {why}' if why else verdict.reason}"
                    )
        every_time += times
        medians = [f"{statistics.median(column):.2f}" for column in zip(*times, strict=True)]
        print(
            f"{name}: {len(rows)} pairs; ours, theirs: right {right}, false equivalents "
            f"{false_equivalents}, median ms {medians}"
        )
    print("all pairs, median ms:", [f"{statistics.median(column):.2f}" for column in zip(*every_time, strict=True)])
    for path in (DATA / "asking" / "claims.jsonl", Path(__file__).parent / "questions" / "special-functions.jsonl"):
        rows = read_rows(path)
        wrong = [
            (row, v) for row in rows if (v := compare(row["a"], row["b"], row["assume"])).relation != row["relation"]
        ]
        print(f"{path.stem}: {len(rows) - len(wrong)}/{len(rows)} right")
        for row, verdict in wrong if options.show else ():
            print(f"  {verdict.relation}: {row['a']} | {row['b']}: {verdict.reason}")


if __name__ == "__main__":
    main()
