"""How often `ask` cites the labelled place, and declines what the library doesn't answer.

[MATHCITE_NLI=MODEL] python benchmarks/asking.py [--work DIR] [--show]
"""

import json
import os
import statistics
import time
from pathlib import Path

from common import DATA, arguments, collection_library, read_rows

from mathcite import Agent, Status

SETS = {"development": DATA / "asking", "validation": Path(__file__).parent / "questions"}


def is_labelled_place(hit, row):
    """In a listed file; in the first, whose lines are labelled, the passage must also start on or run into them."""
    if not any(hit.location.path.endswith("/" + name) for name in row["files"]):
        return False
    first, last = row["lines"]
    overlaps = hit.location.line <= last and hit.location.line + hit.text.count("\n") >= first
    if hit.location.path.endswith("/" + row["files"][0]):
        return overlaps
    return hit.collection != "lebl-basic-analysis"  # there, another file is a whole chapter


def main():
    options = arguments(__doc__)
    agents = {}

    def ask(row):
        if row["collection"] not in agents:
            agents[row["collection"]] = Agent(
                collection_library(row["collection"], options.work), nli=os.environ.get("MATHCITE_NLI")
            )
        started = time.perf_counter()
        answer = agents[row["collection"]].ask(row["question"])
        seconds.append(time.perf_counter() - started)
        return answer

    for name, folder in SETS.items():
        seconds, first, among_three, declined = [], [], [], []
        for row in read_rows(folder / "library-questions.jsonl"):
            answer = ask(row)
            right = [is_labelled_place(hit, row) for hit in answer.citations[:3]]
            first.append(right[:1] == [True])
            among_three.append(any(right))
            if options.show and not any(right):
                print(
                    "missed:",
                    row["question"],
                    row["files"][0],
                    row["lines"],
                    [(Path(h.location.path).name, h.location.line) for h in answer.citations],
                )
        for row in read_rows(folder / "unanswerable.jsonl"):
            answer = ask(row)
            declined.append(answer.status == Status.NOT_FOUND)
            if options.show and not declined[-1]:
                print("answered:", row["question"], [hit.title for hit in answer.citations])
        shares = {"first citation": first, "one of three": among_three, "declined": declined}
        figures = {label: f"{sum(found)}/{len(found)}" for label, found in shares.items()}
        print(name, json.dumps(figures), f"median {1000 * statistics.median(seconds):.0f} ms")


if __name__ == "__main__":
    main()
