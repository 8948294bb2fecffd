"""Full disks, damaged indexes, interrupted changes of embedder, and backups."""

import json
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from mathcite import Library, MathciteError, Tutor
from mathcite.retrievers.embedding.embedders import QUICK_EMBEDDER
from mathcite.retrievers.indexes.entries import FORMULAS, Batch, entries
from mathcite.retrievers.indexes.tantivy_index import TantivyIndex
from mathcite.retrievers.indexes.updating import Updater
from mathcite.retrievers.indexes.vector_store import EmbeddedStore
from mathcite.retrievers.storage.scope import EVERYWHERE


@pytest.fixture
def folder(library, tmp_path):
    library.backup(tmp_path / "library")
    Library(tmp_path / "library").close()
    return tmp_path / "library"


def found(library):
    return [[hit.passage_id for hit in library.search("sum of 1/n^2", 3, [signal])] for signal in ("tuples", "vectors")]


def flip_a_byte(folder):
    path = max((folder / "tuples" / "passages").glob("*.idx"), key=lambda path: path.stat().st_size)
    data = bytearray(path.read_bytes())
    data[20] ^= 255
    path.write_bytes(data)


def drop_a_passage(folder):
    with Library(folder) as library, library._indexes.passages.writing(10**6, [1]) as writer:
        writer.commit()


def drop_a_bag(folder):
    with closing(sqlite3.connect(folder / "tuples" / "passages" / "bags.sqlite")) as db, db:
        db.execute("DELETE FROM bags WHERE id = 2")


def change_the_store(change):
    def damage(folder):
        with closing(EmbeddedStore(folder / "vectors")) as store:
            change(store, store.ids("notes")[:2])

    return damage


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (flip_a_byte, "1 damaged file"),
        (drop_a_bag, "lacks 1 of 12 passages"),
        (drop_a_passage, "lacks 1 of 12 passages"),
        (change_the_store(lambda store, ids: store.remove("notes", ids)), "lacks 2 of 12 vectors"),
        (
            change_the_store(
                lambda store, ids: store.add("notes", ids, -np.array([*store.vectors("notes", ids).values()]))
            ),
            "differ",
        ),
        (lambda folder: (folder / "vectors" / "chroma.sqlite3").write_bytes(b"junk" * 2000), "can't be read"),
    ],
)
def test_doctor_finds_and_mends(library, folder, damage, said):
    damage(folder)
    with Library(folder) as own:
        checkup = own.doctor()
        assert ([said in fault for fault in checkup.mended], checkup.faults) == ([True], [])
        assert (own.doctor().mended, checkup.vectors, found(own)) == ([], 12, found(library))


def test_a_search_of_a_damaged_store_says_what_to_do(folder):
    (folder / "vectors" / "chroma.sqlite3").write_bytes(b"junk" * 2000)
    with Library(folder) as library, pytest.raises(MathciteError, match="mathcite doctor"):
        library.search("series")


def test_doctor_rebuilds_nothing_from_a_damaged_catalogue(folder):
    with closing(sqlite3.connect(folder / "catalogue.sqlite")) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'occurrences'").fetchone()
    with (folder / "catalogue.sqlite").open("r+b") as file:
        file.seek(4096 * (page - 1) + 8)
        file.write(b"\xff" * 40)
    before = sorted((folder / "tuples" / "passages").iterdir())
    run = subprocess.run(
        [sys.executable, "-m", "mathcite", "doctor", "--rebuild", "--library", folder], capture_output=True
    )
    assert (run.returncode, b"restore it from a backup" in run.stderr) == (1, True)
    assert sorted((folder / "tuples" / "passages").iterdir()) == before


def test_a_backup_during_a_write_has_what_was_committed(library, folder, tmp_path):
    with Library(folder) as own:
        Tutor(own, learner="ada").grade("1/2 + 1/3", "2/5")
        with own._writing() as catalogue, catalogue.transaction():
            catalogue.rows("DELETE FROM files")
            own.backup(tmp_path / "copy")
        for taken in (tmp_path / "copy", folder / "inside"):
            with pytest.raises(MathciteError, match=r"exists|inside"):
                own.backup(taken)
    with Library(tmp_path / "copy") as copy:
        assert (found(copy), len(Tutor(copy, learner="ada").mistakes())) == (found(library), 1)


def test_an_interrupted_change_of_embedder_is_finished_by_asking_again(folder, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Updater, "embed", lambda *_: sys.exit())
        Library(folder, embedder=QUICK_EMBEDDER)
    with Library(folder, embedder=QUICK_EMBEDDER) as library:
        assert library.doctor().vectors == 12


def test_a_kill_during_a_commit_leaves_nothing_in_the_way(tmp_path):
    """tantivy names a file of deletions by a count that starts again from the last commit, and won't overwrite one."""
    index = TantivyIndex(tmp_path, FORMULAS)
    with index.writing(0, []) as writer:
        writer.add(entries(Batch([], set(), [(1, "notes", "a"), (2, "notes", "b")])).formulas)
        writer.commit()
    committed = (tmp_path / "meta.json").read_bytes()
    for _ in range(2):
        (tmp_path / "meta.json").write_bytes(committed)
        with index.writing(2, [1]) as writer:
            writer.commit()
    assert index.members(EVERYWHERE, 5) == [2]


def limited(kilobytes, folder, *words):
    """No file may grow past the limit."""
    return subprocess.run(
        [sys.executable, "-m", "mathcite", *words, "--library", folder],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1024 * kilobytes,) * 2),
    )


def is_refused_clearly(run):
    return (run.returncode, run.stderr.count("can't be written to"), "Traceback" in run.stderr) == (1, 1, False)


@pytest.mark.parametrize("kilobytes", [40, 150, 400])
def test_a_full_disk_loses_nothing(folder, tmp_path, kilobytes):
    records = (json.dumps({"id": n, "text": f"Quoll ${n} x^{{{n}}} + y_{n}$"}) for n in range(150))
    (tmp_path / "more.jsonl").write_text("\n".join(records))
    assert is_refused_clearly(run := limited(kilobytes, folder, "add", tmp_path / "more.jsonl")), run.stderr
    assert "Basel" in limited(kilobytes, folder, "search", "Basel problem", "--using", "words").stdout
    with Library(folder) as own:
        own.add(tmp_path / "more.jsonl")
        checkup = own.doctor()
        assert (checkup.passages, checkup.vectors, checkup.mended, checkup.faults) == (162, 162, [], [])


def test_a_library_is_searched_while_there_is_no_room_for_its_vector_store(library, folder):
    shutil.rmtree(folder / "vectors")
    assert is_refused_clearly(run := limited(100, folder, "doctor")), run.stderr
    assert "Basel" in limited(100, folder, "search", "Basel problem").stdout
    with Library(folder) as own:
        assert (own.doctor().mended, found(own)) == ([], found(library))
