"""The process in which a job changes the library. It sends each change of the job's fields to its parent."""

import json
import os
import pickle
import sys
import threading
from pathlib import Path

from mathcite.errors import MathciteError
from mathcite.progress import listener
from mathcite.retrievers.hits import Report
from mathcite.retrievers.library import Library
from mathcite.sources.documents import Problem


def _add(library: Library, paths: list[str], collection: str, vectors: bool) -> Report:
    """One report for all the files. One that can't be read doesn't stop the rest."""
    total = Report(collection)
    for path in paths:
        try:
            total.take_in(library.add(path, collection, vectors))
        except MathciteError as error:
            total.tell(Problem(path, str(error).removeprefix(f"{path}: ")))
    return total


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    os.nice(15)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # nothing that a library prints may get among the replies

    def tell(**changes: object) -> None:
        replies.write(pickle.dumps(changes))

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
        is_all_lost = report.problems and not (report.documents or report.unchanged_files)
        tell(report=report, error="nothing could be read" if is_all_lost else None)
    except (MathciteError, OSError) as error:
        tell(error=str(error))
