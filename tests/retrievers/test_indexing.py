"""Indexing on several cores and in several commits, and scoring from candidates' own terms."""

import json
import math
import os
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from mathcite import Library, MathciteError
from mathcite.formulas.searching import tuples
from mathcite.retrievers.embedding import embedders, gpu
from mathcite.retrievers.indexes import entries, tuple_index, updating
from mathcite.retrievers.indexes.bags import Bags
from mathcite.retrievers.ranking.keywords import _slips
from mathcite.retrievers.storage.scope import EVERYWHERE, Scope
from mathcite.tools.pool import in_order

ANIMALS = "quoll wombat numbat bilby dingo koala".split()


@pytest.fixture
def records(tmp_path):
    chance = random.Random(0)
    texts = [
        " ".join(chance.choices(ANIMALS, [1, 2, 4, 8, 16, 32], k=chance.randint(1, 9))) + f" $x^{{{n % 70}}} + y$"
        for n in range(300)
    ]
    (path := tmp_path / "records.jsonl").write_text(
        "\n".join(json.dumps({"id": n, "text": t}) for n, t in enumerate(texts))
    )
    return path, texts


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(updating, "_INDEXED_TOGETHER", 25)


def contents(library):
    indexes = library.back_ends.indexes
    indexes.refresh()
    return [index.records(sorted(index.ids())) for index in (indexes.passages, indexes.formulas)]


def test_several_processes_index_what_one_does(empty, records, tmp_path, monkeypatch, small_batches):
    empty.add(records[0], vectors=False)
    monkeypatch.setattr(updating, "processes_for", lambda _: 3)
    monkeypatch.setattr(tuples, "document_tuples", None)  # so this process can't be the one that parses
    entries._parsed.cache_clear()
    with Library(tmp_path / "other") as other:
        other.add(records[0], vectors=False)
        assert contents(other) == contents(empty) and list(map(len, contents(other))) == [300, 70]


def test_a_repeated_formula_is_parsed_once(empty, records, monkeypatch, small_batches):
    parsed, real = Counter(), tuples.document_tuples
    monkeypatch.setattr(tuples, "document_tuples", lambda latex: parsed.update([latex]) or real(latex))
    entries._parsed.cache_clear()
    empty.add(records[0], vectors=False)
    assert Counter(parsed.values()) == {1: 70}


def test_an_interrupted_add_goes_on_from_its_last_commit(empty, records, monkeypatch, small_batches):
    firsts = []

    def counted(batch):
        firsts.append(batch.passages[0].id)
        if len(firsts) == 5:
            raise KeyboardInterrupt
        return entries.entries(batch)

    monkeypatch.setattr(updating, "_SECONDS_BETWEEN_COMMITS", 0)
    monkeypatch.setattr(updating, "entries", counted)
    with pytest.raises(KeyboardInterrupt):
        empty.add(records[0], vectors=False)
    assert len(contents(empty)[0]) == 100
    empty.add(records[0], vectors=False)
    assert (firsts[3:7], empty.doctor().mended) == ([76, 101, 101, 126], [])


def test_the_pool_keeps_the_order_reads_little_ahead_and_reports_a_death():
    taken = []
    results = in_order(math.factorial, (taken.append(n) or n for n in range(50)), 2)
    assert (next(results), len(taken)) == (1, 5)
    assert list(results) == [math.factorial(n) for n in range(1, 50)]
    with pytest.raises(MathciteError, match="process died"):
        list(in_order(os._exit, [1, 1], 2))


def test_scores_are_bm25(empty, records):
    path, texts = records
    empty.add(path, vectors=False)
    index, words = empty.back_ends.indexes.passages, [text.partition("$")[0].split() for text in texts]
    mean = sum(map(len, words)) / len(words)

    def bm25(own, word):
        having, count = sum(word in each for each in words), own.count(word)
        rarity = math.log(1 + (len(words) - having + 0.5) / (having + 0.5))
        return rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(own) / mean))

    query = {("words", "quoll"): 1.0, ("words", "koala"): 0.5, ("title", "quoll"): 1.0}
    scores = index.scores(index.bags(range(1, 301)), {"": query})[""]
    assert scores == pytest.approx([bm25(own, "quoll") + 0.5 * bm25(own, "koala") for own in words])


@given(st.lists(st.lists(st.sampled_from(ANIMALS)), max_size=5), st.lists(st.sampled_from(ANIMALS), unique=True))
def test_bags_count_each_term_in_its_own_field(bags, wanted):
    layout = entries.Layout("", ("words", "title"), (), False)
    hashed = [[entries._hashed("words", " ".join(bag)), entries._hashed("title", "quoll")] for bag in bags]
    found = Bags([(n, entries.bag_of(each), "0") for n, each in enumerate(hashed)], layout)
    assert found.lengths.tolist() == [[len(bag), 1] for bag in bags]
    assert list(zip(*found.counts([("words", word) for word in wanted]), strict=True)) == [
        (row, column, bag.count(word))
        for row, bag in enumerate(bags)
        for column, word in enumerate(wanted)
        if word in bag
    ]


def test_common_terms_are_left_out_of_the_search_and_still_score(empty, records, notes, monkeypatch):
    empty.add(records[0], vectors=False)
    (notes / "few.md").write_text("A koala.")
    empty.add(notes / "few.md", "few", vectors=False)
    index, searched = empty.back_ends.indexes.passages, []
    before, real = empty.search("quoll koala", 3)[0], index.best
    monkeypatch.setattr(tuple_index, "_POSTINGS", 100)
    monkeypatch.setattr(tuple_index, "_FEWEST_TERMS", 1)
    monkeypatch.setattr(index, "best", lambda terms, *rest: searched.append(list(terms)) or real(terms, *rest))
    for scope in (EVERYWHERE, Scope(("few",))):
        index.search({("words", "koala"): 1.0, ("words", "quoll"): 1.0}, 5, scope)
    assert searched == [[("words", "quoll")], [("words", "quoll"), ("words", "koala")]]
    assert empty.search("quoll koala", 3)[0] == before


@given(st.text("abc", min_size=2, max_size=5), st.text("abcz", min_size=1, max_size=5))
def test_slips_are_the_words_one_edit_away(stem, rest):
    assert (stem[0] + rest in _slips(stem)) == (OSA.distance(stem, stem[0] + rest) <= 1)


@pytest.mark.parametrize("name", [embedders.DEFAULT_EMBEDDER, embedders.QUICK_EMBEDDER])
def test_the_model_for_a_gpu_gives_vectors_that_the_processors_queries_find(tmp_path, notes, monkeypatch, name):
    """With no GPU, torch runs it on the processor."""
    pytest.importorskip("sentence_transformers")
    monkeypatch.setattr(gpu, "has_gpu", lambda: True)
    assert gpu.on_a_gpu(name, 12) is None
    monkeypatch.setattr(gpu, "_FEWEST", 12)
    monkeypatch.setattr(updating.Updater, "_embedded", None)
    with Library(tmp_path / "library", embedder=name) as library:
        library.add(notes)
        hit = library.search(
            "Orthogonality. Two vectors are orthogonal when their inner product is zero.", 1, ["vectors"]
        )[0]
        assert (hit.kind, hit.signals.vector > 0.85) == ("definition", True)
