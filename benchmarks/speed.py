"""Time each feature through Python, the command line and HTTP, with short and long inputs, and with peak memory.

The inputs are contest problems and their solutions, which search has never been tuned to. The large library is the
first tenth of `million.py`'s, which must have been run, if only with `--small`.

python benchmarks/speed.py [--work DIR] [--small]
"""

import itertools
import random
import re
import shutil
import statistics
import subprocess
from collections.abc import Callable
from typing import NamedTuple

import httpx
from common import DATA, arguments, read_rows, unpacked
from timing import MATHCITE, measured, median_ms, resident

from mathcite import Agent, FormulaError, Library, Tutor, check_steps, compare, find_formulas, parse

COUNT, COLD_COUNT = 9, 1


class Feature(NamedTuple):
    inputs: tuple[list, list]  # short and long
    python: Callable
    command: Callable | None
    request: Callable


def by_length(texts, short, long):
    random.Random(0).shuffle(texts := sorted(set(texts)))
    return tuple([text for text in texts if low <= len(text) < 2 * low] for low in (short, long))


def has_meaning(latex):
    try:
        return parse(latex).opt is not None
    except FormulaError:
        return False


def features(library):
    rows = read_rows(DATA / "questions" / "competition.jsonl.gz")
    questions = by_length([row["question"] for row in rows if "[asy]" not in row["question"]], 50, 500)
    spans = (
        span.source for row in rows for span in find_formulas(row["solution"], bare=False) if "&" not in span.source
    )
    formulas = tuple(list(itertools.islice(filter(has_meaning, own), 100)) for own in by_length(spans, 12, 120))
    pairs = tuple(
        [
            (f"(x+{n})^{{{power}}}", f"(x+{n})^{{{power - 1}}} x + {n}(x+{n})^{{{power - 1}}} + {n % 2}")
            for n in range(2, 60)
        ]
        for power in (3, 30)
    )
    problems = tuple(
        [[f"{n}x + {left} = {n * n + left}" for left in range(lines, -1, -1)] for n in range(2, 60)]
        for lines in (2, 20)
    )
    integrals = tuple([f"integrate x^{power} e^({n}x)" for n in range(2, 60)] for power in (1, 10))
    agent, tutor = Agent(library), Tutor(library)
    ask = agent.ask, lambda text: ["ask", text], lambda text: ("ask", {"question": text})
    return {
        "search": Feature(
            questions, library.search, lambda text: ["search", text], lambda text: ("search", {"query": text})
        ),
        "formula search": Feature(
            formulas,
            library.search_formulas,
            lambda latex: ["search", "--formula", latex],
            lambda latex: ("formulas/search", {"latex": latex}),
        ),
        "ask": Feature(questions, *ask),
        "completion": Feature(
            formulas,
            lambda latex: library.complete(f"${latex[:-3]}"),
            None,
            lambda latex: ("complete", {"typed": f"${latex[:-3]}"}),
        ),
        "calculation": Feature(integrals, *ask),
        "hint": Feature(
            integrals,
            lambda text: tutor.hint(text, level=2),
            lambda text: ["tutor", text, "--hint", "2"],
            lambda text: ("tutor/hint", {"problem": text, "level": 2}),
        ),
        "compare": Feature(
            pairs,
            lambda pair: compare(*pair),
            lambda pair: ["check", *pair],
            lambda pair: ("compare", dict(zip("ab", pair, strict=True))),
        ),
        "check steps": Feature(
            problems, check_steps, lambda steps: ["tutor", "--steps", *steps], lambda steps: ("steps", {"steps": steps})
        ),
    }


def time_features(folder, count):
    """Each way in has inputs of its own, so that none finds another's results in a cache."""
    command = [*MATHCITE, "serve", "--library", folder, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, Library(folder) as library:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            client = httpx.Client(base_url=f"{address}/v1/", timeout=60, trust_env=False)
            print(f"{library.holdings()[0].passages:,} passages; short and long inputs, in ms")
            Agent(library).ask("is $x^2 > x$ for a prime?")
            for name, own in list(features(library).items())[:count]:

                def post(value, own=own):
                    path, body = own.request(value)
                    client.post(path, json=body).raise_for_status()

                python = [median_ms(own.python, values[:COUNT]) for values in own.inputs]
                http = [median_ms(post, values[COUNT : 2 * COUNT]) for values in own.inputs]
                costs = [
                    [measured([*MATHCITE, *own.command(value), "--library", folder]) for value in values[-COLD_COUNT:]]
                    for values in (own.inputs if own.command else ())
                ]
                cold = [1000 * statistics.median(cost.seconds for cost in each) for each in costs]
                cells = (", ".join(f"{value:,.0f}" for value in values) for values in (python, http, cold))
                peak = max((cost.megabytes for each in costs for cost in each), default=0)
                print("  {}: Python {} | HTTP {} | command line {} ({:,.0f} MB)".format(name, *cells, peak), flush=True)
            print(f"  memory at the end: server {resident(server.pid):,.0f} MB")
        finally:
            server.terminate()


def main():
    options = arguments(__doc__, small="only the small library")
    folder, source = options.work / "timed library", unpacked("statproofbook", options.work)
    shutil.rmtree(folder, ignore_errors=True)
    add = [*MATHCITE, "add", "--library", folder, source]
    for label, command in (("words and tuples", [*add, "--no-vectors"]), ("vectors", add), ("again, unchanged", add)):
        print(f"add, {label}:", measured(command), flush=True)
    time_features(folder, None)
    if not options.small:
        time_features(options.work / "million" / "tenth", 4)  # the rest hardly use the library


if __name__ == "__main__":
    main()
