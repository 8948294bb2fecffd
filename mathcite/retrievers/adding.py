"""Bring the catalogue into line with a source: read what is new or changed, and drop what has gone."""

import os
from dataclasses import dataclass

from mathcite.errors import MathciteError
from mathcite.progress import progress_bar
from mathcite.retrievers.hits import Report
from mathcite.retrievers.storage.catalogue import AMONG, Catalogue
from mathcite.sources.documents import Postponed, Problem, Unreadable
from mathcite.sources.files.folders import Source, SourceFile
from mathcite.sources.files.web import is_address
from mathcite.sources.reader import Reader


@dataclass(frozen=True)
class Adding:
    name: str  # the path or address that is being added
    report: Report
    moves: bool  # files that the library has already go to the report's collection
    vectors: bool
    left_out: frozenset[str] = frozenset()

    def read(self, source: Source, reader: Reader, catalogue: Catalogue, progress: bool) -> list[str]:
        """Returns the files that were read."""
        report, present = self.report, {file.name for file in reader.files}
        known = catalogue.files_under(self.name)
        if source.is_one_file and is_address(self.name):  # the pages under an address are not part of its page
            known = {name: known[name] for name in present & known.keys()}
        if not (present or known or report.problems):
            skipped = f" ({source.skipped[0].path} is {source.skipped[0].message})" if source.skipped else ""
            raise MathciteError(f"{self.name}: there is nothing in it that can be read{skipped}")
        if not self.moves and len(earlier := {name for name, _ in known.values()}) == 1 and len(known) == len(present):
            report.collection = earlier.pop()
        # A file that the user added by itself, or with its folder, doesn't go when a main file stops including it.
        brought = [name for name in present if not name.startswith(self.name) and not catalogue.file(name)]
        read = []
        with progress_bar(progress, "Reading", len(present), "files") as bar:
            for file in reader.files:
                read += [file.name] * self._read(file, reader, catalogue)
                bar.update()
        catalogue.rows(f"UPDATE files SET via = ? WHERE path {AMONG}", self.name, brought)
        if self.vectors:
            catalogue.rows(f"UPDATE files SET wants_vectors = 1 WHERE path {AMONG}", list(present))
        gone = [name for name in known if name not in present and self._is_gone(name, source)]
        # When a folder has moved, its files that changed on the way have gone from it too.
        moved = list(filter(_has_moved, catalogue.copies_of(read)))
        left = filter(_is_deleted, set(map(os.path.dirname, moved)))
        gone = list({*gone, *moved, *(name for folder in left for name in catalogue.files_under(folder))})
        catalogue.remove(gone)
        report.removed_files, report.unsupported_files = len(gone), len(source.skipped)
        return read

    def _read(self, file: SourceFile, reader: Reader, catalogue: Catalogue) -> bool:
        report, earlier, count = self.report, catalogue.file(file.name), len(self.report.problems)
        if file.name in self.left_out and not earlier:
            return False
        collection = earlier[0] if earlier and not self.moves else report.collection
        try:
            fingerprint = reader.fingerprint(file)
            if earlier and earlier[0] == collection and reader.is_fresh(fingerprint, earlier[1]):
                report.unchanged_files += 1
                return False
            catalogue.put(file.name, collection, fingerprint, self.vectors, reader.documents(file, report.tell))
        except Unreadable as error:
            report.tell(Problem(file.name, str(error)))
            return False
        if any(isinstance(problem, Postponed) for problem in report.problems[count:]):
            catalogue.rows("UPDATE files SET fingerprint = 'unfinished ' || fingerprint WHERE path = ?", file.name)
        return True

    def _is_gone(self, name: str, source: Source) -> bool:
        """A file that a folder no longer lists may only be hidden, or in an archive that was added by itself."""
        if os.path.isdir(self.name):
            return _is_deleted(name)
        unread = {problem.path for problem in (*self.report.problems, *source.skipped)}
        return not unread & {name, self.name}


def _is_deleted(name: str) -> bool:
    try:
        os.lstat(name)
    except OSError as error:  # a member of an archive is "not a directory", and is still there
        return isinstance(error, FileNotFoundError)
    return False


def _has_moved(name: str) -> bool:
    return not is_address(name) and _is_deleted(name)
