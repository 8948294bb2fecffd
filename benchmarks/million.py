"""Build a library of a million passages, and time it on the way: at a tenth of its size, and whole.

The passages are those of the real collections, again and again with other letters and numbers in their formulas. The
vectors are synthetic: a random projection of each passage's words, so that passages on one subject lie together.

python benchmarks/million.py [--work DIR] [--reuse] [--small]
"""

import json
import os
import random
import re
import shutil
import string
import subprocess
import sys
import time
from zlib import crc32

import numpy as np
from common import DATA, arguments, documents_at, kept, read_rows, unpacked
from timing import MATHCITE, measured, median_ms

from mathcite import Library
from mathcite.formulas.finding.delimited import delimited
from mathcite.retrievers.indexes.updating import Updater

COLLECTIONS = ("planetmath", "stacks", "lebl-basic-analysis", "active-calculus", "statproofbook", "obsidian-mathwiki")
STEPS, QUERIES = 10, 100
_PIECE = re.compile(
    r"\\(?:begin|end|text\w*|mathrm|operatorname)\*?\{[^{}]*\}(?:\{[lcr|]+\})?|\\[a-zA-Z]+|\d+|[a-zA-Z]"
)
_DIRECTIONS = np.random.default_rng(0).standard_normal((2**14, 384), np.float32)


def real_passages(work):
    sources = [DATA / "library" / "mse-threads.jsonl.gz", *(unpacked(name, work) for name in COLLECTIONS)]
    found = [(own.title, passage.text) for path in sources for own in documents_at(path) for passage in own.passages]
    random.Random(0).shuffle(found)
    return found


def varied(text, chance):
    """With its letters exchanged, the same way throughout, and its numbers other than 0, 1 and 2 changed."""
    others = {}
    for letters in ("abcfghjklmnpqrstuvwxyz", string.ascii_uppercase):
        others |= zip(letters, chance.sample(letters, len(letters)), strict=True)

    def other(piece):
        is_number = piece[0].isdigit() and piece[0] not in "012"
        return others.setdefault(piece[0], str(chance.randint(3, 99)) if is_number else piece[0])

    for span in reversed(list(delimited(text))):
        text = text[: span.start] + _PIECE.sub(other, span.source) + text[span.end :]
    return text


def write_part(path, real, start, count):
    with path.open("w") as file:
        for number in range(start, start + count):
            title, text = real[number % len(real)]
            text = varied(text, random.Random(number)) if number >= len(real) else text
            file.write(json.dumps({"id": number, "title": title, "text": text}) + "\n")


def synthetic(_, texts, name):
    words = ([crc32(word) % len(_DIRECTIONS) for word in set(text.encode().split())] for text in texts)
    vectors = np.array([_DIRECTIONS[own].sum(axis=0) for own in words])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def gigabytes(*paths):
    return sum(int(subprocess.check_output(["du", "-sk", path]).split()[0]) for path in paths) / 2**20


def build(folder, parts, real, size):
    """Each tenth by a process of its own, so that each has a time and a peak of memory."""
    parts.mkdir(exist_ok=True)
    for step in range(len(list(parts.iterdir())), size):
        count = 10**6 // STEPS
        write_part(path := parts / f"{step}.jsonl", real, step * count, count)
        print(
            f"step {step + 1}, words and tuples:",
            measured([*MATHCITE, "add", "--library", folder, "-c", "all", path, "--no-vectors"]),
            flush=True,
        )
        print(
            f"step {step + 1}, synthetic vectors:",
            measured([sys.executable, __file__, "vectors", folder, path]),
            flush=True,
        )


def time_queries(folder, real):
    def texts(name):
        rows = read_rows(DATA / "retrieval" / name / "queries.jsonl")
        return [row["text"] for row in random.Random(1).sample(rows, min(QUERIES, len(rows)))]

    with Library(folder) as library:
        (holding,) = library.holdings()
        sizes = {name: gigabytes(folder / name) for name in ("catalogue.sqlite", "tuples", "vectors")}
        print(f"{holding.passages:,} passages; GB on disk:", ", ".join(f"{name} {n:.1f}" for name, n in sizes.items()))
        started = time.perf_counter()
        library.search("the first search loads $x^2$")
        print(f"  first search: {time.perf_counter() - started:.1f} s")
        for name in ("duplicates", "slogans", "answers"):
            print(f"  search, {name}: {median_ms(library.search, texts(name)):.0f} ms", flush=True)
        print(f"  search for a formula: {median_ms(library.search_formulas, texts('formulas-thin')):.0f} ms")
        filtered = median_ms(lambda text: library.search(text, kinds=["text"]), texts("duplicates")[:30])
        print(f"  search, with a filter on kinds: {filtered:.0f} ms")
        # That pruning loses nothing that is plainly there.
        spans = (span.source for _, text in real[:3000] for span in delimited(text))
        formulas = random.Random(2).sample(sorted({latex for latex in spans if 25 < len(latex) < 200}), QUERIES)
        found = sum(any(hit.signals.verbatim for hit in library.search_formulas(latex)) for latex in formulas)
        print(f"  a formula of the library is in the top 10: {found} of {QUERIES}")
        openings = [
            " ".join(text.split()[:12]) for _, text in real[:20_000] if "$" not in text[:120] and len(text) > 120
        ]
        found = sum(
            any(words in " ".join(hit.text.split()) for hit in library.search(words, using=["words"]))
            for words in openings[:QUERIES]
        )
        print(f"  a passage is in the top 10 for its first 12 words: {found} of {QUERIES}", flush=True)
    print("  mathcite ask:", measured([*MATHCITE, "ask", "--library", folder, "why is a compact set closed?"]))
    (note := folder.parent / "note.md").write_text("A note with $e^{7x} = 7^{ex}$ in it.")
    for words in (["add", note, "--no-vectors"], ["remove", note]):
        print(f"  mathcite {words[0]}, one note:", measured([*MATHCITE, *words, "--library", folder]), flush=True)


def main():
    options = arguments(__doc__, reuse="only time the libraries of the last run", small="stop at a tenth")
    real = kept(options.work / "real passages", True, lambda: real_passages(options.work))
    root = options.work / "million"
    if not options.reuse:
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        print(f"{len(real):,} real passages, {os.cpu_count()} cores")
        build(root / "whole", root / "parts", real, 1)
        shutil.copytree(root / "whole", root / "tenth")
        build(root / "whole", root / "parts", real, 1 if options.small else STEPS)
    for name in ("tenth", "whole")[: 1 if options.small else 2]:
        time_queries(root / name, real)


if __name__ == "__main__":
    if sys.argv[1:2] == ["vectors"]:
        Updater._embedded = synthetic
        with Library(sys.argv[2]) as opened:
            opened.add(sys.argv[3])
    else:
        main()
