import json
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mathcite import Agent, Library, MathciteError
from mathcite.retrievers.embedding.embedders import DEFAULT_EMBEDDER, QUICK_EMBEDDER, load_embedder, unrelated_cosine
from mathcite.retrievers.indexes.entries import Layout
from mathcite.retrievers.indexes.tantivy_index import TantivyIndex
from mathcite.retrievers.query import read_query
from mathcite.retrievers.ranking.closeness import closeness
from mathcite.retrievers.storage.catalogue import digest_of, embedded_text

EACH_SIGNAL = [["words"], ["tuples"], ["vectors"], ["words", "tuples", "vectors"]]


def texts(library, query, **options):
    return " ".join(hit.text for hit in library.search(query, **options))


@pytest.mark.parametrize("using", EACH_SIGNAL, ids="+".join)
def test_the_best_hit_comes_first(library, using):
    hits = library.search("Euler and the Basel problem: sum_{n=1}^inf 1/n^2", k=3, using=using)
    assert 1 <= len(hits) <= 3
    assert hits[0].document_id == "7"
    assert hits == sorted(hits, key=lambda hit: -hit.score)


def test_a_hit_says_where_it_is(library):
    hit = library.search("sum_{k=1}^m k^3")[0]
    assert hit.location.path == hit.document_id
    assert hit.location.path.endswith("sums.md")
    assert (hit.location.line, hit.location.heading, hit.location.page) == (9, "Sum of cubes", None)
    assert (hit.collection, hit.kind, hit.title, hit.credit) == ("notes", "theorem", "Sums", "Sample notes")
    assert hit.formula in hit.text
    assert "j^3" in hit.formula
    assert hit.formula in hit.snippet


def test_formula_search(library):
    assert library.search_formulas(r"\frac{?a}{n^2}", k=1)[0].document_id == "7"
    assert library.search_formulas("x^2+y^2=z^2", k=1, context="triangle")[0].document_id.endswith("primes.txt")


def test_a_typing_slip_is_mended(library):
    assert "hypotenuse" in texts(library, "hypotenuze", using=["words"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"query": " "}, "empty"),
        ({"query": "x" * 20_001}, "at most"),
        ({"query": "x", "k": 0}, "k must"),
        ({"query": "x", "k": 1001}, "k must"),
        ({"query": "x", "using": ["colour"]}, "using"),
        ({"query": "x", "collections": ["nope"]}, "no collection named 'nope'.*notes"),
    ],
)
def test_bad_searches_say_why(library, arguments, message):
    with pytest.raises(MathciteError, match=message):
        library.search(**arguments)


def test_query_syntax_is_only_text(library):
    assert "primes" in texts(library, 'primes" OR collection:* AND (title:[a TO', using=["words"])


def test_searching_from_threads(library):
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda _: [hit.passage_id for hit in library.search("harmonic series")], range(24)))
    assert all(ids == found[0] != [] for ids in found)


def test_a_new_library_is_empty(empty):
    assert empty.holdings() == []
    assert empty.search("anything $x^2$") == []


def test_adding_again_follows_edits_and_deletions(empty, notes):
    first = empty.add(notes)
    assert (first.documents, first.passages, first.unread_formulas, first.problems) == (6, 12, 0, [])
    kept = empty.search("geometric series", k=1)[0].passage_id
    again = empty.add(notes)
    assert (again.documents, again.unchanged_files) == (0, 4)

    (notes / "sums.md").write_text((notes / "sums.md").read_text().replace("induction", "a zebra $\\frac{1}$"))
    (notes / "primes.txt").unlink()
    edited = empty.add(notes)
    assert (edited.documents, edited.unchanged_files, edited.removed_files, edited.unread_formulas) == (1, 2, 1, 1)
    assert empty.search("geometric series", k=1)[0].passage_id == kept
    for using in EACH_SIGNAL:
        found = texts(empty, "induction hypotenuse zebra $a^2+b^2=c^2$ $n-1$", k=100, using=using)
        assert "zebra" in found
        assert "induction" not in found
        assert "hypotenuse" not in found


def test_a_change_of_macros_rereads_the_files_that_use_them(empty, tmp_path):
    (tmp_path / "v").mkdir()
    (tmp_path / "v" / "a.md").write_text(r"A quokka $\q$")
    for letter in "xy":
        (tmp_path / "v" / "preamble.sty").write_text(rf"\def\q{{{letter}}}")
        empty.add(tmp_path / "v", vectors=False)
        assert texts(empty, "quokka") == f"A quokka ${letter}$"


def test_collections_limit_every_signal(empty, notes):
    empty.add(notes / "sums.md", collection="one")
    empty.add(notes / "threads.jsonl", collection="two ü/2")
    for using in EACH_SIGNAL:
        hits = empty.search(r"series $\sum_{n=1}^\infty x^n$", k=100, using=using, collections=["two ü/2"])
        assert {hit.collection for hit in hits} == {"two ü/2"}
    empty.add(notes)
    assert [(holding.name, holding.documents) for holding in empty.holdings()] == [
        ("notes", 2),
        ("one", 1),
        ("two ü/2", 3),
    ]


def test_the_same_name_or_id_twice_overwrites_nothing(empty, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "r.jsonl").write_text(json.dumps({"id": 1, "text": f"wombat {folder}"}))
        empty.add(tmp_path / folder, collection="same", vectors=False)
    assert len({hit.passage_id for hit in empty.search("wombat")}) == 2


def test_a_renamed_folder_leaves_no_copy_behind(empty, notes):
    empty.add(notes, vectors=False)
    empty.add(notes.rename(notes.with_name("renamed")), vectors=False)
    assert [(holding.name, holding.documents) for holding in empty.holdings()] == [("renamed", 6)]


def test_remove(empty, notes, tmp_path):
    shutil.copytree(notes, tmp_path / "notes-2")
    empty.add(notes)
    empty.add(tmp_path / "notes-2", vectors=False)
    assert empty.remove(notes / "threads.jsonl") == 3
    assert empty.remove(notes) == 3
    assert [holding.name for holding in empty.holdings()] == ["notes-2"]
    assert empty.remove("notes-2") == 6
    assert empty.search("series $x^2$") == []
    with pytest.raises(MathciteError, match="no such file, folder or collection"):
        empty.remove("notes-2")


def test_one_bad_file_stops_nothing_and_loses_nothing(empty, notes):
    empty.add(notes, vectors=False)
    (notes / "primes.txt").write_bytes(b"\xff\xfe\xfa")
    (notes / "zoo.md").write_text("An okapi.")
    report = empty.add(notes, vectors=False)
    assert [problem.path for problem in report.problems] == [str(notes / "primes.txt")]
    assert "okapi" in texts(empty, "okapi")
    assert "hypotenuse" in texts(empty, "hypotenuse")


def test_vectors_can_follow_later(empty, notes):
    empty.add(notes, vectors=False)
    assert empty.search("perpendicular", using=["vectors"]) == []
    empty.add(notes)
    assert "orthogonal" in texts(empty, "perpendicular", k=1, using=["vectors"])
    assert empty.holdings()[0].without_vectors == 0


def built(tmp_path, notes):
    with Library(tmp_path / "built") as library:
        library.add(notes)
        return library.folder, [hit.passage_id for hit in library.search("perpendicular $x^2$ series")]


def reopened(folder):
    with Library(folder) as library:
        assert library.search("perpendicular", using=["vectors"])
        return [hit.passage_id for hit in library.search("perpendicular $x^2$ series")]


def test_a_closed_library_can_be_moved(tmp_path, notes):
    folder, before = built(tmp_path, notes)
    shutil.rmtree(notes)
    assert reopened(shutil.move(folder, tmp_path / "moved")) == before


def test_the_catalogue_alone_restores_both_indexes(tmp_path, notes):
    folder, before = built(tmp_path, notes)
    shutil.rmtree(folder / "vectors")
    shutil.rmtree(folder / "tuples")
    assert reopened(folder) == before


@pytest.mark.parametrize(
    "place",
    [
        "catalogue.Catalogue.drop_unused",
        "entries._of_passage",
        "tantivy_index._Writer.commit",
        "updating.Updater.update_store",
        "vector_store.VectorStore.add",
    ],
)
def test_a_kill_during_add_loses_nothing(tmp_path, notes, place):
    _, expected = built(tmp_path, notes)
    script = f"""
import os, sys
from mathcite import Library
from mathcite.retrievers.indexes import entries, tantivy_index, updating, vector_store
from mathcite.retrievers.storage import catalogue
library = Library(sys.argv[1])
{place} = lambda *_: os._exit(9)
library.add(sys.argv[2])
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "killed", notes]).returncode == 9
    with Library(tmp_path / "killed") as library:
        assert library.add(notes).unchanged_files == 4
    assert reopened(tmp_path / "killed") == expected


def test_an_open_library_sees_what_other_processes_add_at_once(empty, notes):
    empty.add(notes / "sums.md")
    assert empty.search("series", using=["vectors"])
    command = [sys.executable, "-m", "mathcite", "add", "--library", empty.folder]
    writers = [subprocess.Popen([*command, notes / name]) for name in ("spaces.tex", "primes.txt")]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert "orthogonal" in texts(empty, "perpendicular", k=1, using=["vectors"])
    assert "hypotenuse" in texts(empty, "hypotenuse", using=["words"])


def test_a_newer_format_is_refused_untouched(tmp_path):
    with sqlite3.connect(tmp_path / "catalogue.sqlite") as database:
        database.execute("PRAGMA user_version = 99")
    before = (tmp_path / "catalogue.sqlite").read_bytes()
    with pytest.raises(MathciteError, match="format 99"):
        Library(tmp_path)
    assert (tmp_path / "catalogue.sqlite").read_bytes() == before


def test_any_sentence_transformers_model_can_embed(tmp_path, notes):
    pytest.importorskip("sentence_transformers")

    name = "sentence-transformers/all-MiniLM-L6-v2"
    ours, theirs = (
        load_embedder(model).embed(["the inner product of two vectors"])[0] for model in (QUICK_EMBEDDER, name)
    )
    assert ours @ theirs > 0.98
    folder, _ = built(tmp_path, notes)
    with Library(folder, embedder=name) as library:
        assert library.holdings()[0].without_vectors == 0
        assert "orthogonal" in texts(library, "perpendicular", k=1, using=["vectors"])


def test_the_default_embedder_gives_what_its_publishers_code_does():
    transformers = pytest.importorskip("sentence_transformers")
    # The long text reaches past the window of the layers with local attention.
    texts = ["compact", r"Why is $\sum 1/n$ infinite?", " ".join(f"lemma {n} bounds $x_{n}$" for n in range(35))]
    theirs = transformers.SentenceTransformer(DEFAULT_EMBEDDER).encode(texts, normalize_embeddings=True)
    assert (load_embedder(DEFAULT_EMBEDDER).embed(texts) * theirs).sum(axis=1).min() > 0.997


def test_a_library_of_the_first_release_keeps_its_embedder_and_gains_the_new_index(tmp_path, notes):
    with Library(tmp_path / "old", embedder=QUICK_EMBEDDER) as library:
        library.add(notes)
        before = library.holdings()
    with sqlite3.connect(tmp_path / "old" / "catalogue.sqlite") as database:
        database.execute("UPDATE meta SET value = 'tuples 1, fields 1' WHERE key = 'scheme'")
    for name in ("passages", "formulas"):
        shutil.rmtree(tmp_path / "old" / "tuples" / name)
        TantivyIndex(tmp_path / "old" / "tuples" / name, Layout(name, ("layout", "paths"), (), False)).clear()
        (tmp_path / "old" / "tuples" / name / "bags.sqlite").unlink()
    with Library(tmp_path / "old") as library:
        assert library.holdings() == before
        assert "orthogonal" in texts(library, "perpendicular", k=1, using=["vectors"])
        assert library.search_formulas("(m^2+m)^2/4")[0].match.likeness == "equal"
        assert Agent(library).ask("what does orthogonal mean?").citations[0].kind == "definition"


def test_the_token_cache_changes_no_reading_and_keeps_nothing_that_was_removed(empty, notes):
    empty.add(notes)
    query = read_query("why does the harmonic series diverge?")
    hits = empty.search(query)
    digests = [digest_of(embedded_text(hit.title, hit.location.heading or "", hit.text)) for hit in hits]
    assert empty.tokens.get(digests).keys() == set(digests)
    close = closeness(query, hits, empty.tokens)
    assert close == closeness(query, hits)
    floor = unrelated_cosine(DEFAULT_EMBEDDER)
    for hit, own in zip(hits, close, strict=True):
        assert own.cosine == pytest.approx((hit.signals.vector - floor) / (1 - floor), abs=0.03)
    empty.remove(notes)
    assert empty.tokens.get(digests) == {}


def test_a_few_passages_with_vectors_do_not_outrank_the_many_without(library, tmp_path):
    library.backup(tmp_path / "mixed")
    for number in range(40):
        (tmp_path / f"{number}.md").write_text(
            f"Heron number {number} is orthogonal to a fish." + " It wades." * number
        )
    with Library(tmp_path / "mixed") as mixed:
        for path in tmp_path.glob("*.md"):
            mixed.add(path, vectors=False)
        asked = "which heron is orthogonal to a fish?"
        assert mixed.search(asked) == mixed.search(asked, using=["words", "tuples"])
        assert mixed.search(asked, 1, ["vectors"])[0].signals.vector
        assert mixed.search("Basel problem", 1)[0].signals.vector
