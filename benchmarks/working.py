"""Find the first wrong step of worked solutions with no model, and name the mistakes of `misconceptions`."""

import os
import random
import statistics
import sys
import time
from collections import Counter

from common import DATA, arguments, read_rows
from sympy import sympify

from mathcite import Library, Tutor, check_steps

SETS = ("arithmetic", "processbench-gsm8k", "processbench-math")


def first_wrong_steps(name, show):
    rows, times = read_rows(DATA / "working" / f"{name}.jsonl.gz"), []
    for row in rows:
        start = time.perf_counter()
        working = check_steps(row["steps"], row["question"])
        times.append(time.perf_counter() - start)
        row["found"] = found = working.first_wrong_step
        if show and found is not None and found != row["first_wrong_step"]:
            print(f"  {row['id']}: {found} for {row['first_wrong_step']}: {working.steps[found].reason}")
    print(f"{name}: {score(rows)}; median {1000 * statistics.median(times):.0f} ms, slowest {max(times):.1f} s")
    if name == "arithmetic":  # some that are labelled correct end on a wrong number
        accused = [row for row in rows if row["first_wrong_step"] is None and row["found"] is not None]
        ends_wrong = [sympify(row["question"].rstrip("= ")) != int(row["steps"][-1].split()[-1]) for row in accused]
        print(f"  of those called wrong, {sum(ends_wrong)} have a wrong final answer")
    else:
        print(f"  odd ids, whose misses were never read: {score([row for row in rows if int(row['id'][-1]) % 2])}")


def with_a_model(work):
    rows = random.Random(0).sample(read_rows(DATA / "working" / "processbench-gsm8k.jsonl.gz"), 40)
    with Library(work / "libraries" / "empty") as library:
        for model in (None, os.environ["MATHCITE_MODEL"]):
            tutor = Tutor(library, model)
            found = [{**row, "found": tutor.check(row["steps"], row["question"]).first_wrong_step} for row in rows]
            print(f"{model or 'no model'}: {score(found)}")


def score(rows):
    correct = [row["found"] is None for row in rows if row["first_wrong_step"] is None]
    located = [row["found"] == row["first_wrong_step"] for row in rows if row["first_wrong_step"] is not None]
    f1 = statistics.harmonic_mean([statistics.mean(correct), statistics.mean(located)])
    return (
        f"right on {sum(correct) + sum(located)} of {len(rows)}; first error found in {sum(located)} of "
        f"{len(located)}; called wrong {correct.count(False)} of {len(correct)} correct; F1 {100 * f1:.1f}"
    )


# Model-labelled: for each name that the tutor gives, words of the misconceptions that it describes.
DESCRIBES = {
    "squaring a sum term by term": ["algebraic terms and equations involving exponents"],
    "misreading a zero or negative exponent": ["numerical exponent patterns"],
    "multiplying by the exponent": ["numerical exponent patterns", "equations involving exponents"],
    "taking the longer decimal for the larger": ["longer numerals"],
    "reducing only one part of a fraction": ["simplify just one of the terms"],
    "adding denominators": ["summing both numerators and denominators"],
    "changing denominators but not numerators": ["keep the original numerators"],
    "not borrowing from the whole number": ["avoiding regrouping"],
    "subtracting mixed numbers part by part": ["separately subtracting wholes"],
    "multiplying both parts of a fraction": ["scale both numerator and denominator"],
    "dividing fractions without the remainders": ["ignoring remainders"],
    "inverting the wrong fraction": ["invert the dividend"],
    "adding decimals without carrying": ["units and tenths combine separately"],
    "bringing decimal digits down": ["drop extra decimal digits"],
    "the wrong sign for a sum": ["unsure of the correct sign"],
    "adding two negatives to make a positive": ["two negatives make a positive", "add two negative numbers"],
    "misplacing the decimal point": ["position the decimal in multiplication"],
    "subtracting the smaller digit from the larger": ["fail to regroup"],
    "subtracting in the wrong order": ["interchange minuend", "commutative and associative", "switch variables"],
    "working from left to right": ["from left to right"],
    "combining unlike terms": ["combine like terms"],
    "using the equals sign for “and then”": ["misunderstand the equal sign"],
}


def mistakes_named(show):
    rows, counts = read_rows(DATA / "working" / "misconceptions.jsonl.gz"), Counter()
    for row in rows:
        working = check_steps([row["student_answer"]], row["question"])
        mistake = working.steps[0].mistake
        is_right = bool(mistake) and any(words in row["misconception"] for words in DESCRIBES.get(mistake.name, ()))
        counts.update(wrong=working.first_wrong_step == 0, named=bool(mistake), right=is_right)
        if show and working.first_wrong_step == 0 and not is_right:
            print(f"  {row['student_answer']!r}: {mistake and mistake.name} for {row['misconception']}")
    print(
        "misconceptions, of {}: {wrong} found wrong, {named} named, {right} named rightly".format(len(rows), **counts)
    )


if __name__ == "__main__":
    options = arguments(__doc__, model="only have MATHCITE_MODEL judge 40 of ProcessBench's GSM8K solutions")
    if options.model:
        sys.exit(with_a_model(options.work))
    for name in SETS:
        first_wrong_steps(name, options.show)
    mistakes_named(options.show)
