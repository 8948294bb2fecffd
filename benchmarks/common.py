"""Where the benchmarks find their data, and keep the libraries that they build from it."""

import argparse
import gzip
import json
import os
import tarfile
import tempfile
from pathlib import Path

from mathcite import Library

DATA = Path(os.environ.get("MATHCITE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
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


def collection_library(name, work):
    library = Library(work / "libraries" / name, progress=True)
    library.add(unpacked(name, work))
    return library
