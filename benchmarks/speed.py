"""Time adding, searching and asking through Python, the command line and HTTP, on a small and a large library.

python benchmarks/speed.py [--work DIR] [--small]
"""

import re
import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import httpx
import variants
from common import arguments, read_rows, unpacked

from mathcite import Agent, Library

MATHCITE = [sys.executable, "-m", "mathcite"]


def median_ms(function, inputs):
    times = []
    for value in inputs:
        started = time.perf_counter()
        function(value)
        times.append(time.perf_counter() - started)
    return f"{1000 * statistics.median(times):,.0f} ms"


def run(command):
    subprocess.run(command, check=True, capture_output=True)


def time_library(name, work):
    folder, source = work / "timed libraries" / name, unpacked(name, work)
    rows = read_rows(Path(__file__).parent / "questions" / "hard" / "library-questions.jsonl")
    questions = [row["question"] for row in rows if row["collection"] == name]
    shutil.rmtree(folder, ignore_errors=True)
    add = [*MATHCITE, "add", "--library", folder, source]
    for label, command in (("words and tuples", [*add, "--no-vectors"]), ("vectors", add), ("again, unchanged", add)):
        print(f"{name}: add, {label}:", median_ms(run, [command]), flush=True)
    print(f"{name}: peak memory so far: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:,.0f} MB")
    with Library(folder) as library:
        print(f"{name}: {library.holdings()[0].passages:,} passages")
        library.search("warm")
        print(f"{name}: Python search:", median_ms(library.search, questions))
        for label, change in (("renamed", variants.renamed), ("with wildcards", variants.with_wildcards)):
            formulas = [variant for _, variant in variants.sample(library, change, 50, seed="timing")]
            print(f"{name}: Python search for a formula, {label}:", median_ms(library.search_formulas, formulas))
        # Each way of asking starts from the token cache that `add` left, and not from what the last has put in it.
        cache, as_added = folder / "tokens.cache", shutil.copy(folder / "tokens.cache", work)
        print(f"{name}: Python ask:", median_ms(Agent(library).ask, questions))
        cache.unlink()
        print(f"{name}: Python ask, token cache emptied:", median_ms(Agent(library).ask, questions))
    shutil.copy(as_added, cache)
    print(
        f"{name}: command line ask:",
        median_ms(run, [[*MATHCITE, "ask", "--library", folder, q] for q in questions[:5]]),
    )
    shutil.copy(as_added, cache)
    with subprocess.Popen(
        [*MATHCITE, "serve", "--library", folder, "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        address = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
        with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
            print(
                f"{name}: HTTP ask:",
                median_ms(lambda q: client.post("/v1/ask", json={"question": q}).raise_for_status(), questions),
            )
        server.terminate()


def main():
    options = arguments(__doc__, small="only the small library")
    for words in (["--help"], ["check", "(x+1)^2", "x^2+2x+1"]):
        print(f"command line {words[0]}:", median_ms(run, [[*MATHCITE, *words]] * 5))
    for name in ("statproofbook", "planetmath")[: 1 if options.small else 2]:
        time_library(name, options.work)


if __name__ == "__main__":
    main()
