"""How many questions get a result with no language model, and how many of the results are right.

python benchmarks/solver.py [--show]
"""

import statistics
import tempfile
import time

from common import DATA, arguments, read_rows
from grading import is_right

from mathcite import Agent, Library


def main():
    options = arguments(__doc__)
    college = read_rows(DATA / "questions" / "college.jsonl.gz")
    sets = {
        "calculations": read_rows(DATA / "asking" / "calculations.jsonl"),
        "college, even rows": college[::2],
        "college, odd rows": college[1::2],
    }
    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        agent = Agent(library)
        for name, rows in sets.items():
            given, right, seconds = 0, 0, []
            for row in rows:
                started = time.perf_counter()
                result = agent.ask(row["question"]).result
                if result is not None:
                    seconds.append(time.perf_counter() - started)
                    given, good = given + 1, is_right(result, row["answer"])
                    right += good
                    if options.show and not good:
                        print(
                            " ".join(row["question"].split()),
                            "\n  ours:",
                            result,
                            "\n  book:",
                            " ".join(row["answer"].split()),
                        )
            median = 1000 * statistics.median(seconds)
            print(
                f"{name}: {right}/{len(rows)} right ({right / len(rows):.1%}), of {given} "
                f"results ({right / given:.1%}), median {median:.0f} ms",
                flush=True,
            )


if __name__ == "__main__":
    main()
