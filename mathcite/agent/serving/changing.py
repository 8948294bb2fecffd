"""The process in which a job changes the library. It sends each change of the job's fields to its parent."""

import json
import os
import shutil
import sys
import threading
from pathlib import Path

from mathcite.errors import MathciteError
from mathcite.progress import listener
from mathcite.retrievers.hits import Report
from mathcite.retrievers.library import Library
from mathcite.sources.documents import Note, Problem
from mathcite.sources.files.formats import MACROS
from mathcite.tools.worker import reply_channel


def _add(library: Library, incoming: str, kept: str, collection: str, vectors: bool) -> Report:
    """One report for all the files. One that can't be read doesn't stop the rest, nor replace an earlier upload."""
    total, folder, names = Report(collection), Path(kept), sorted(os.listdir(incoming))
    (earlier := folder / ".replaced").mkdir(parents=True, exist_ok=True)
    for name in names:  # all of them first, since one may have another's macros
        if (folder / name).exists():
            (folder / name).replace(earlier / name)
        shutil.move(Path(incoming, name), folder / name)
    for path in (folder / name for name in names):
        report = Report(collection)
        try:
            report = library.add(path, collection, vectors)
        except MathciteError as error:
            cause = "kept for its macros" if path.suffix in MACROS else str(error).removeprefix(f"{path}: ")
            report.tell((Note if path.suffix in MACROS else Problem)(str(path), cause))
        if _is_lost(report) and (earlier / path.name).exists():
            (earlier / path.name).replace(path)
        total.take_in(report)
    shutil.rmtree(earlier)
    return total


def _is_lost(report: Report) -> bool:
    return bool(report.problems) and not (report.documents or report.unchanged_files)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    os.nice(15)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    send = reply_channel()

    def tell(**changes: object) -> None:
        send(changes)

    listener.set(lambda stage, done, total: tell(stage=stage, done=done, total=total))
    folder, verb, *arguments = json.loads(sys.argv[-1])
    try:
        with Library(Path(folder)) as library:
            if verb == "add":
                report = _add(library, *arguments)
            elif verb == "download":
                report = library.download(arguments[0], vectors=arguments[1])
            else:
                report = library.follow(arguments[0])
        tell(report=report, error="nothing could be read" if _is_lost(report) else None)
    except (MathciteError, OSError) as error:
        tell(error=str(error))
