"""Keep the library in step with the folders that were added to it."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from watchfiles import Change, watch

from mathcite.agent.serving.jobs import Jobs
from mathcite.errors import MathciteError
from mathcite.retrievers.library import Library
from mathcite.sources.files.formats import MACROS, format_of

_LOOK_AGAIN = 2.0  # seconds between looks at which folders there are


class Watcher(threading.Thread):
    def __init__(self, library: Library, jobs: Jobs) -> None:
        super().__init__(daemon=True)
        self._library, self._jobs, self._stopping = library, jobs, threading.Event()
        self._behind: set[str] = set()

    def close(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()

    def _folders(self) -> set[str]:
        return set(filter(os.path.isdir, self._library.folders()))

    def _matters(self, change: Change, name: str) -> bool:
        """A folder that is moved in or out is reported, and its files are not."""
        path = Path(name)
        if path.is_relative_to(self._library.folder) or path.name.startswith(".") or ".git" in path.parts:
            return False
        is_folder = not path.suffix if change == Change.deleted else change == Change.added and path.is_dir()
        return is_folder or bool(format_of(path.name)) or path.suffix in MACROS

    def _catch_up(self) -> None:
        with suppress(MathciteError):  # the queue is full, and the rest wait for the next look
            for folder in sorted(self._behind):
                self._jobs.follow(folder)
                self._behind.remove(folder)

    def _watch(self, folders: set[str], poll: bool) -> None:
        for changes in watch(
            *folders,
            watch_filter=self._matters,
            stop_event=self._stopping,
            rust_timeout=int(1000 * _LOOK_AGAIN),
            yield_on_timeout=True,
            ignore_permission_denied=True,
            force_polling=poll or None,
            poll_delay_ms=5000,
        ):
            self._behind |= {each for each in folders for _, name in changes if Path(name).is_relative_to(each)}
            self._catch_up()
            if self._folders() != folders:
                return

    def run(self) -> None:
        watched, poll = set[str](), False
        while not self._stopping.is_set():
            folders = self._folders()
            self._behind, watched = self._behind & folders | folders - watched, folders
            try:
                if folders:
                    self._watch(folders, poll)
                    continue
            except OSError as error:  # a folder has just gone, or the system has no more watches to give
                poll = poll or not isinstance(error, FileNotFoundError)
            self._stopping.wait(_LOOK_AGAIN)
