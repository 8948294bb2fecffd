"""Changes to the library, one at a time and in the order asked for, while the server goes on answering."""

import json
import os
import pickle
import secrets
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, Any
from urllib.parse import quote

from mathcite.errors import MathciteError, NotFound, TooFast
from mathcite.retrievers.hits import Report
from mathcite.retrievers.library import Library
from mathcite.retrievers.people.text import MAX_NAME, tidied
from mathcite.retrievers.storage.backups import UPLOADS
from mathcite.sources.files.open_collections import open_collection
from mathcite.tools.worker import command_for

MOST_WAITING, _MOST_KEPT = 20, 200
_LONGEST_FILE_NAME = 240  # bytes
_REMOVAL_SECONDS = 20


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@dataclass
class Job:
    id: str
    title: str
    state: State = State.QUEUED
    stage: str = ""  # such as Reading or Embedding, which `done` and `total` count the progress of
    done: int = 0
    total: int = 0
    report: Report | None = None
    removed: int = 0  # documents
    error: str | None = None

    @property
    def is_over(self) -> bool:
        return self.state in (State.DONE, State.FAILED)


def _file_name(given: str) -> str:
    name = PureWindowsPath(tidied(given, "a file's name", 1000)).name  # which cuts at either kind of slash
    if not name or name.startswith(".") or not name.isprintable() or len(name.encode()) > _LONGEST_FILE_NAME:
        raise MathciteError(f"{given!r} can't be a file's name: it is hidden, too long or not printable")
    return name


def _folder_name(collection: str) -> str:
    name = "".join(quote(c, safe="") if c in "/\\%" or not c.isprintable() else c for c in collection)
    if len(name.encode()) > _LONGEST_FILE_NAME:
        raise MathciteError("the collection's name is too long")
    return "%2E" + name[1:] if name.startswith(".") else name


class Jobs:
    """Reading runs in a process of its own, at a low priority, so that it takes only the time that questions leave."""

    def __init__(self, library: Library) -> None:
        self._library, self._queue = library, ThreadPoolExecutor(1)
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._process:
                self._process.terminate()
        self._queue.shutdown(cancel_futures=True)

    def all(self) -> list[Job]:
        """The latest first."""
        with self._lock:
            return list(reversed(self._jobs.values()))

    def get(self, job_id: str) -> Job:
        if job := self._jobs.get(job_id):
            return job
        raise NotFound(f"there is no job with the id {job_id!r}")

    def _submit(self, title: str, work: Callable[[Job], None]) -> tuple[Job, Future[None]]:
        job = Job(secrets.token_hex(8), title)

        def run() -> None:
            job.state = State.RUNNING
            try:
                work(job)
            except Exception as error:
                job.error = str(error) if isinstance(error, MathciteError | OSError) else repr(error)
            job.state = State.FAILED if job.error else State.DONE

        with self._lock:
            if sum(not each.is_over for each in self._jobs.values()) >= MOST_WAITING:
                raise TooFast(f"{MOST_WAITING} changes to the library are waiting: let some finish", 10)
            self._jobs = {each.id: each for each in [*self._jobs.values(), job][-_MOST_KEPT:]}
            return job, self._queue.submit(run)

    def _in_process(self, job: Job, *order: object) -> None:
        command = [
            *command_for("mathcite.agent.serving.changing", "main"),
            json.dumps([str(self._library.folder), *order]),
        ]
        with self._lock:
            if self._is_closed:
                raise MathciteError("the server stopped")
            # Not a session of its own: Linux shares time equally between sessions, whatever their priorities.
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
            self._process = process
        with process:
            assert process.stdout
            while process.stdout.peek(1):  # type: ignore[attr-defined]
                changes: dict[str, Any] = pickle.load(process.stdout)
                vars(job).update(changes)
            if process.wait():
                raise MathciteError(job.error or "reading stopped before it had finished: try it again")

    def upload(self, files: Iterable[tuple[str, IO[bytes]]], collection: str, vectors: bool = True) -> Job:
        """The files are kept in the library's folder, where one replaces any of the same name and collection."""
        collection = tidied(collection, "a collection's name", MAX_NAME)
        folder, scratch, names = self._library.folder / UPLOADS / _folder_name(collection), TemporaryDirectory(), []
        for given, content in files:
            if (name := _file_name(given)) in names:
                raise MathciteError(f"two of the files are named {name!r}: rename one, or put them in an archive")
            names.append(name)
            with Path(scratch.name, name).open("wb") as file:
                shutil.copyfileobj(content, file)

        def work(job: Job) -> None:
            with scratch:
                self._in_process(job, "add", scratch.name, str(folder), collection, vectors)

        return self._submit(f"Add {names[0]}" + f" and {len(names) - 1:,} more" * (len(names) > 1), work)[0]

    def download(self, name: str, vectors: bool = True) -> Job:
        title = f"Add {open_collection(name).title}"
        return self._submit(title, lambda job: self._in_process(job, "download", name, vectors))[0]

    def follow(self, folder: str) -> None:
        """It is listed only while it runs, unless something had changed."""
        title = f"Follow {folder}"

        def work(job: Job) -> None:
            self._in_process(job, "follow", folder)
            if job.report and not (job.report.documents or job.report.removed_files or job.report.problems):
                with self._lock:
                    self._jobs.pop(job.id, None)

        if not any(job.title == title and job.state == State.QUEUED for job in self.all()):
            self._submit(title, work)

    def remove(self, collection: str, path: str | None = None) -> Job:
        """A collection, or one of its files. It waits a while for its turn, and may come back still queued."""
        library = self._library

        def paths() -> list[str]:
            held = [file.name for file in library.holdings(collection)] if collection in library.collections() else []
            if not (chosen := [name for name in held if path in (None, name)]):
                raise NotFound(f"the library has no {'file' if path else 'collection'} named {path or collection!r}")
            return chosen

        def work(job: Job) -> None:
            job.removed = library.remove_files(gone := paths())
            folder = library.folder / UPLOADS / _folder_name(collection)
            if path is None:
                shutil.rmtree(folder, ignore_errors=True)
            elif Path(gone[0]).parent == folder and os.path.isfile(gone[0]):
                os.unlink(gone[0])

        paths()
        job, future = self._submit(f"Remove {Path(path).name if path else collection}", work)
        wait([future], _REMOVAL_SECONDS)
        return job
