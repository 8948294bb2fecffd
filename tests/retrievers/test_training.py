"""`train` on the starter notes, with the real teacher, and what a trained library does."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import Server

from mathcite import Agent, Library, MathciteError
from mathcite.retrievers.evaluation.judged import read_set
from mathcite.retrievers.evaluation.measures import evaluate
from mathcite.retrievers.indexes.entries import passage_terms
from mathcite.retrievers.learning.held_out import probes
from mathcite.retrievers.learning.space import Space, hashes_of, joined
from mathcite.retrievers.library import STARTER_NOTES
from mathcite.retrievers.query import read_query
from mathcite.ui.cli import main

pytest.importorskip("sentence_transformers", reason="training needs `make install-models`")
from mathcite.retrievers.learning import fitting, training


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("trained")) as library:
        library.add(STARTER_NOTES, "notes", vectors=False)
        yield library, library.train()


@pytest.fixture(scope="module")
def trained(outcome):
    """Only for reading."""
    return outcome[0]


@pytest.fixture(scope="module")
def space(trained):
    return Space.unpacked(trained.searcher.passages.space())


@pytest.fixture
def copy(trained, tmp_path):
    trained.backup(tmp_path / "copy")
    with Library(tmp_path / "copy") as library:
        yield library


def contents(library):
    with closing(sqlite3.connect(library.folder / "catalogue.sqlite")) as catalogue:
        return list(catalogue.iterdump())


def test_it_wins_on_what_it_has_not_seen(outcome):
    library, report = outcome
    assert [each.kind for each in report.comparisons] == ["titles", "sentences", "renamed formulas"]
    assert sum(each.after for each in report.comparisons) > sum(each.before for each in report.comparisons)
    assert report.switched and library.is_trained


def test_training_never_sees_a_held_out_query(starter, monkeypatch):
    sample, seen = training.sample_of(starter._catalogue), []
    monkeypatch.setattr(training, "learn", lambda *given: seen.append(given) or 1 / 0)
    with pytest.raises(ZeroDivisionError):
        starter.train()
    held = probes(sample)
    for probe in held:
        assert all(probe.query.text not in (own.title, own.heading) for own in probe.right)
        assert probe.kind == "titles" or probe.query.text not in probe.right[0].text
    (passages, _, known, _), asked = seen[0], {probe.query.text for probe in held if probe.kind != "renamed formulas"}
    assert not asked & {text for own in passages for text in (own.title, own.heading)}
    assert not [text for text in asked for own in passages if text.endswith(".") and text in own.text]
    assert known and not known.keys() & {own.id for probe in held for own in probe.right}  # those have read the query
    # What the next training is tested on, this one must not have learned from.
    assert {probe.query.text for probe in probes(sample[::-1])} == {probe.query.text for probe in held}


def test_words_find_formulas_and_formulas_words(trained):
    assert "derivative" in [word.text for word in trained.related(r"$\frac{d}{dx} f(x)$").words]
    found = trained.related("binomial coefficients", 5)
    assert any(r"\binom" in formula.text for formula in found.formulas)
    assert all(own.text in " ".join(trained.neighbours(own.passage_id)[0].text.split()) for own in found.formulas)
    assert "matrix" in trained.related(r"$\det(AB)$").subjects[0].text
    assert trained.related("zzyzx") == type(found)()
    with pytest.raises(MathciteError, match="k must be"):
        trained.related("matrix", 0)


def test_asking_what_goes_with_something(trained):
    answer = Agent(trained).ask(r"which words go with $\det(AB)$?")
    assert "determinant" in answer.text.partition("Formulas that")[0]
    assert any(r"\det" in hit.text for hit in answer.citations)


def test_a_passage_has_one_vector_however_it_is_read(trained, space):
    own = next(own for own in training.sample_of(trained._catalogue) if "$" in own.text)
    bags = trained._indexes.passages.bags([own.id]).hashes()
    whole = joined(passage_terms(own.text, own.title, own.heading, own.question, json.loads(own.tags))[1])
    assert np.allclose(space.embed(bags), space.embed([whole]))
    text = r"the limit of $\sum 1/n^2$"
    as_query, as_passage = space.embed([hashes_of(read_query(text)), joined(passage_terms(text)[1])])
    assert as_query @ as_passage == pytest.approx(1)


@given(st.lists(st.lists(st.sampled_from(["limit", "matrix", "$x^2$", "zzyzx", r"$\sin x$"]), max_size=6), max_size=5))
def test_a_vector_does_not_depend_on_its_batch(space, texts):
    bags = [joined(passage_terms(" ".join(words))[1]) for words in texts]
    for words, bag, vector in zip(texts, bags, space.embed(bags), strict=True):
        assert np.allclose(vector, space.embed([bag])[0])
        assert np.linalg.norm(vector) == pytest.approx(min(1, len(set(words) - {"zzyzx"})), abs=1e-4)


def test_new_passages_have_vectors_at_once_until_the_embedder_s_come(copy, tmp_path):
    copy.remove("notes")
    (note := tmp_path / "quoll.md").write_text("A quoll is a matrix whose determinant is zero.")
    (other := tmp_path / "numbat.md").write_text("A numbat is a prime.")
    copy.add(note, vectors=False)
    copy.add(other, vectors=False)
    for words, name in (("eigenvalues", "quoll"), ("composite", "numbat")):
        (hit,) = copy.search(words, 1, ["vectors"])
        assert name in hit.text and hit.signals.learned > 0 and hit.signals.vector is None
    copy.remove(other)
    # The space remembers the notes that were removed, and shows nothing of them.
    found = copy.related(r"$\det(AB)$")
    shown = {word for each in (*found.words, *found.subjects) for word in each.text.split(", ")}
    assert "determinant" in shown and shown <= {"matrix", "determinant", "zero"}
    copy.add(note)
    (hit,) = copy.search("eigenvalues", 1)
    assert hit.signals.vector and not hit.signals.learned
    assert copy.search("eigenvalues", 1, ["learned"])[0].signals.learned > 0


def test_a_worse_training_leaves_the_library_as_it_was(copy, space, monkeypatch, capsys):
    noise = np.random.default_rng(0).normal(size=space.table.shape).astype(np.float16)
    monkeypatch.setattr(training, "learn", lambda *_: replace(space, table=noise))
    before = contents(copy)
    assert main(["train", "--library", str(copy.folder)]) == 0
    assert "the library is as it was" in capsys.readouterr().out
    assert contents(copy) == before


def test_so_does_one_that_is_interrupted(copy, space, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    before = contents(copy)
    monkeypatch.setattr(training, "learn", lambda *_: space)
    monkeypatch.setattr(training, "wins", lambda *_: True)
    monkeypatch.setattr(training, "scores", lambda _, held, *__: np.zeros((2, len(held))))
    monkeypatch.setattr(Space, "packed", interrupt)  # once the old one has been deleted
    assert main(["train", "--library", str(copy.folder)]) == 130
    assert contents(copy) == before


@pytest.mark.parametrize(
    ("titles", "formulas", "is_a_win"),
    [
        ([0.3] * 9, [0] * 9, True),
        ([0] * 9, [0] * 9, False),
        ([1, -1, 0.5], [0] * 9, False),
        ([1] * 9, [-0.1] * 9, False),
    ],
)
def test_what_counts_as_a_win(titles, formulas, is_a_win):
    kinds = np.array(["titles"] * len(titles) + ["formulas"] * len(formulas))
    assert training.wins(np.array(titles + formulas, float), kinds) == is_a_win


@pytest.mark.parametrize(
    "line", ["$x^{{{0}}} + y_{{{0}}} = z - {0}$", "A long sentence about the number {0}. And one on {0} small herons."]
)
def test_a_library_of_only_formulas_or_only_words(empty, tmp_path, monkeypatch, line):
    monkeypatch.setattr(fitting, "_FEWEST_STEPS", 2)
    records = (
        json.dumps({"id": n, "text": line.format(n) + " And a few words that follow." * (n % 2 and "$" not in line)})
        for n in range(220)
    )
    (path := tmp_path / "rows.jsonl").write_text("\n".join(records))
    empty.add(path, vectors=False)
    report = empty.train()
    assert len(report.comparisons) == 1 and report.switched == empty.is_trained


def test_a_small_library_is_told_so(library):
    with pytest.raises(MathciteError, match="at least 100 different passages, and the library has 12"):
        library.train()
    with pytest.raises(MathciteError, match="run `mathcite train`"):
        library.related("matrix")
    with pytest.raises(MathciteError, match="run `mathcite train`"):
        library.search("matrix", using=["learned"])


def test_the_command_line_forgets_and_an_open_library_sees_it(copy, capsys):
    assert main(["related", "--library", str(copy.folder), "det(A)", "-k", "2"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[-3:-1]] == ["Words", "Formulas"]
    assert "learned" in copy.search("matrix", 1)[0].shares
    assert main(["train", "--library", str(copy.folder), "--forget"]) == 0
    assert "learned" not in copy.search("matrix", 1)[0].shares


def test_a_server_shows_what_is_related_while_the_library_is_trained(copy):
    asked = {"text": r"$\det(AB)$", "k": 5, "collections": ["notes"]}
    with Server(copy.folder) as server, server.client() as client:
        found = client.post("/v1/related", json=asked).json()
        assert "determinant" in [word["text"] for word in found["words"]]
        assert client.get(f"/v1/passages/{found['formulas'][0]['passage_id']}").status_code == 200
        copy.forget_training()
        refused = client.post("/v1/related", json=asked)
    assert refused.status_code == 422 and "mathcite train" in refused.json()["detail"]


def test_the_ablation_has_its_lines(copy, tmp_path):
    (tmp_path / "corpus.jsonl").write_text('{"_id": "d", "text": "The determinant of a matrix: $a^2 + b$"}')
    (tmp_path / "queries.jsonl").write_text('{"_id": "q", "text": "eigenvalues"}\n{"_id": "r", "text": "$a2 + b$"}')
    (tmp_path / "qrels.tsv").write_text("q 0 d 1\nr 0 d 1")
    result = evaluate(copy, read_set(tmp_path), ["words", "tuples", "learned"])
    assert result.measures["nDCG@10"] == 1 and {"learned", "relaxed_learned", "spatial"} <= result.without.keys()


def test_searching_imports_nothing_that_trains(trained):
    script = f"""import sys, mathcite
library = mathcite.Library({str(trained.folder)!r})
assert library.search("matrix")[0].signals.learned and library.related("matrix").words
assert not {{"torch", "sklearn", "sentence_transformers", "onnxruntime", "chromadb"}} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script], check=True)
