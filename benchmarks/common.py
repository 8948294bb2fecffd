"""Where the benchmarks find their data, and keep the libraries that they build from it."""

import argparse
import gzip
import json
import os
import pickle
import re
import sys
import tarfile
import tempfile
import zlib
from pathlib import Path

DATA = Path(os.environ.get("MATHCITE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def arguments(description, rows=None, **flags):
    parser = argparse.ArgumentParser(description=description)
    if rows:
        parser.add_argument("rows", nargs="*", help=rows)
    for name, meaning in flags.items():
        parser.add_argument(f"--{name}", action="store_true", help=meaning)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "mathcite-benchmarks"))
    parser.add_argument("--show", action="store_true", help="print each case that goes wrong")
    if not DATA.is_dir():
        parser.error(f"{DATA} is missing: set MATHCITE_DATA to the evaluation data")
    return parser.parse_args()


def read_rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def unpacked(name, work):
    if not (work / name).is_dir():
        with tarfile.open(DATA / "library" / f"{name}.tar.xz") as archive:
            archive.extractall(work, filter="data")
    return work / name


def documents_at(path, complain=lambda problem: None, recognise=False):
    from mathcite.sources.reader import read_all  # late, so that a peer's process is free of it

    return (document for _, document in read_all(path, complain, recognise))


def kept(path, reuse, compute):
    """What `compute` gives, or with `reuse` what it gave the last time."""
    if not (reuse and path.exists()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())


def fold_of(name, folds):
    return zlib.crc32(name.encode()) % folds


def write_weights(path, tables):
    """A line for each signal, so that a refit can be read as a diff."""
    text = json.dumps(tables, indent=1, ensure_ascii=False)
    path.write_text(re.sub(r"\[[^][]*\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n")


def collection_library(name, work):
    from mathcite import Library

    library = Library(work / "libraries" / name, progress=sys.stderr.isatty())
    library.add(unpacked(name, work))
    return library
