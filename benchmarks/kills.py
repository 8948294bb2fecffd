"""Kill `add` and `remove`, at random moments and as Chroma flushes, and see that nothing is lost.

python benchmarks/kills.py

The vectors are synthetic, so that a run is spent writing and not embedding.
"""

import json
import os
import random
import shutil
import signal
import sys
import time
import traceback
import zlib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import chromadb  # noqa: F401 (each child then starts at once)
import numpy as np
from common import arguments

from mathcite import Library
from mathcite.errors import NotFound
from mathcite.retrievers.indexes.updating import Updater

KILLS = 200
SIZES = {"kept": 100, "changed": 1100}  # Chroma flushes its index at every thousandth vector


def synthetic(_, texts, name):
    vectors = np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=16) for text in texts], np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def forked(work, *values):
    if child := os.fork():
        return child
    try:
        work(*values)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def succeeds(work, *values):
    return os.waitpid(forked(work, *values), 0)[1] == 0


def change(folder, verb, source):
    with Library(folder) as library:
        library.add(source) if verb == "add" else library.remove(source)


def recover(folder, verb, source):
    with Library(folder) as library:
        held = {each.name: (each.passages, each.without_vectors) for each in library.holdings()}
        assert held["kept"] == (SIZES["kept"], 0) and held.get("changed", (0,))[0] in (0, SIZES["changed"]), held
        try:
            library.add(source) if verb == "add" else library.remove(source)
        except NotFound:
            assert "changed" not in held
        checkup, wanted = library.doctor(), SIZES["kept"] + SIZES["changed"] * (verb == "add")
        assert (checkup.passages, checkup.vectors, checkup.mended, checkup.faults) == (wanted, wanted, [], []), checkup


def index_files(folder):
    try:
        return {path: path.stat().st_mtime_ns for path in folder.glob("vectors/*/*") if path.stat().st_size > 50_000}
    except FileNotFoundError:
        return None


def trial(work, number, seconds):
    """Returns how it was killed, or None if it had finished first; and whether all was well."""
    verb, is_timed, chance = ("add", "remove")[number % 2], number % 4 > 1, random.Random(number)
    folder = shutil.copytree(work / verb, work / f"trial {number}")
    before = index_files(folder)
    child = forked(change, folder, verb, work / "changed.jsonl")
    if is_timed:
        while index_files(folder) == before and not os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            pass
    time.sleep(chance.uniform(0, 0.002 if is_timed else seconds[verb]))
    os.kill(child, signal.SIGKILL)
    was_killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
    is_well = not was_killed or succeeds(recover, folder, verb, work / "changed.jsonl")
    shutil.rmtree(folder)
    return was_killed and f"{verb}, {'as the index is written' if is_timed else 'at random'}", is_well


def main():
    work = arguments(__doc__).work / "kills"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    Updater._embedded = synthetic
    for name, size in SIZES.items():
        records = (json.dumps({"id": n, "text": f"The {name} number is $x^{{{n % 50}}}$, {n}."}) for n in range(size))
        (work / f"{name}.jsonl").write_text("\n".join(records))
    assert succeeds(change, work / "add", "add", work / "kept.jsonl")
    seconds = {}
    for verb, result in (("add", "remove"), ("remove", "scratch")):
        shutil.copytree(work / verb, work / result)
        started = time.perf_counter()
        assert succeeds(change, work / result, verb, work / "changed.jsonl")
        seconds[verb] = time.perf_counter() - started
    kills, lost, tried = Counter(), 0, 0
    with ProcessPoolExecutor() as pool:
        while left := KILLS - kills.total():
            numbers = range(tried, tried := tried + min(left, 40))
            for how, is_well in pool.map(trial, [work] * len(numbers), numbers, [seconds] * len(numbers)):
                kills.update([how] * bool(how))
                lost += not is_well
            print(f"{kills.total()} kills in {tried} runs, {lost} with a loss: {dict(kills)}", flush=True)
    sys.exit(bool(lost))


if __name__ == "__main__":
    main()
