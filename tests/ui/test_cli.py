import io
import json
import os
import subprocess
import sys

import pytest
from reading import SAMPLES

from mathcite.ui.cli import main


@pytest.fixture
def run(capsys, tmp_path):
    def run(verb, *arguments):
        status = main([verb, "--library", str(tmp_path / "library"), *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def test_add_list_search_ask_remove(run, notes, monkeypatch):
    monkeypatch.chdir(notes.parent)
    status, out, _ = run("add", "notes/")
    assert (status, out.startswith("Added to notes: 6 documents, 12 passages")) == (0, True)
    assert "4 files unchanged" in run("add", "notes")[1]
    assert run("list")[1] == "notes: 6 documents, 12 passages\n"
    assert len(json.loads(run("list", "notes", "--json")[1])["files"]) == 4
    assert run("search", "orthogonal", "-k", "1")[1].startswith(
        "1. Inner product spaces: Definition 1 (Orthogonality) (notes/spaces.tex:22, id "
    )
    assert json.loads(run("search", "--formula", "1/n^2", "--json")[1])["hits"][0]["document_id"] == "7"
    answer = json.loads(run("ask", "--json", "-c", "notes", "why is |<u,v>|^2 <= <u,u><v,v>?")[1])
    assert (answer["status"], answer["citations"][0]["location"]["line"]) == ("answered", 10)
    assert "apply: " in run("ask", "--trace", "integrate", "x^2")[1]
    assert run("remove", "notes/primes.txt")[1] == "Removed 1 document.\n"


def test_check(run):
    assert run("check", "-x^2", "-(x*x)")[1].startswith("equivalent: ")
    assert json.loads(run("check", "sqrt(x^2)", "x", "--json")[1])["counterexample"] == {"x": "-1"}
    assert run("check", "sqrt(x^2)", "x", "--assume", "x>0")[1].startswith("equivalent: ")


def test_eval(run, tmp_path):
    corpus = {"d1": "the harmonic series diverges", "d2": "$a^2+b^2=c^2$", "d3": "a prime has two divisors"}
    (tmp_path / "corpus.jsonl").write_text(
        "\n".join(json.dumps({"_id": name, "text": text}) for name, text in corpus.items())
    )
    (tmp_path / "queries.jsonl").write_text(
        '{"_id": "q1", "text": "$x^2+y^2=z^2$"}\n{"_id": "q2", "text": "harmonic series"}'
    )
    (tmp_path / "qrels.tsv").write_text("q1\t0\td2\t1\nq2\t0\td1\t1\n")
    lines = run("eval", tmp_path, "--run", tmp_path / "run.txt")[1].splitlines()
    assert lines[:2] == ["queries  2", "nDCG@10  1.000"]
    assert {"bpref", "MAP′", "without", "vector", "operators", "words"} <= {line.split()[0] for line in lines if line}
    assert (tmp_path / "run.txt").read_text().split()[:4] == ["q1", "Q0", "d2", "1"]


def test_search_explains_filters_and_finds_more(run, notes):
    run("add", notes)
    out = run("search", "--formula", r"\frac{?top}{n^2}", "-k", "1", "--explain")[1]
    assert all(part in out for part in (r"\boxed{", "?top = $1$", "Score ", "whole +"))
    assert "Equal to your formula" in run("search", "--context", "cubes", "(m^2+m)^2/4", "-k", "1")[1]
    (proof,) = json.loads(run("search", "inner product", "--kind", "proof", "-k", "1", "--json")[1])["hits"]
    assert proof["kind"] == "proof"
    assert "spaces.tex:10" in run("search", "--like", proof["passage_id"], "-k", "1")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "no/such/folder"], "no/such/folder: no such file or folder"),
        (["add", sys.executable], "no reader"),
        (["ask", ""], "the question is empty"),
        (["ask", "-c", "nope", "what is a prime?"], "no collection named 'nope'"),
        (["ask", "--model", "nope", "what is a prime?"], "the model nope can't be loaded"),
        (["remove", "nope"], "no such file, folder or collection"),
        (["search"], "either a query or --like"),
        (["search", "--like", "nope"], "no passage with the id 'nope'"),
        (["search", "--kind", "poem", "x"], "no kind of passage named 'poem'"),
        (["ask", "--tag", "nope", "what is a prime?"], "no passage has the tag 'nope'"),
        (["eval", "nope"], "no such folder"),
        (["serve", "--host", "0.0.0.0"], "MATHCITE_TOKEN"),
        (["serve", "--port", "many"], "no such address or port"),
    ],
)
def test_an_error_is_one_clear_line(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out, len(err.splitlines())) == (1, "", 1)
    assert cause in err


def test_one_bad_file_is_one_line_and_the_others_are_added(run, notes):
    (notes / "bad.md").write_bytes("Gödel".encode("latin-1"))
    status, out, err = run("add", notes, "--no-vectors")
    assert (status, err) == (1, f"mathcite: {notes / 'bad.md'}: it is not UTF-8 text; save it as UTF-8\n")
    assert "6 documents" in out


def test_a_model_that_cannot_be_downloaded_is_one_line_and_the_words_are_kept(run, notes, tmp_path):
    environment = {**os.environ, "HF_HOME": str(tmp_path / "models"), "HF_ENDPOINT": "http://127.0.0.1:9"}
    environment["HF_HUB_ETAG_TIMEOUT"] = str(10**9)  # more than a socket's selector can wait
    command = [sys.executable, "-m", "mathcite", "add", "--library", tmp_path / "library", notes]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert "can't be downloaded" in done.stderr and "too large" not in done.stderr
    assert "Orthogonality" in run("search", "orthogonal")[1]


def test_asking_opens_no_connection_even_with_tracing_keys_set(library):
    script = """
import sys
sys.addaudithook(lambda event, details: event in ("socket.connect", "socket.getaddrinfo") and print("NETWORK", details))
from mathcite.ui.cli import main
main(["ask", "--library", sys.argv[1], "what does orthogonal mean?"])
"""
    environment = {
        **os.environ,
        "LANGSMITH_TRACING": "true",
        "LANGSMITH_API_KEY": "key",
        "LANGSMITH_ENDPOINT": "http://127.0.0.1:9",
    }
    done = subprocess.run(
        [sys.executable, "-c", script, library.folder], env=environment, capture_output=True, text=True
    )
    assert "inner product is zero" in done.stdout
    assert "NETWORK" not in done.stdout


def test_show_prints_what_is_read_and_adds_nothing(run, tmp_path):
    status, out, _ = run("show", SAMPLES / "talk.pdf")
    assert (status, out.startswith("# Quadratic equations")) == (0, True)
    assert "[page 4 · theorem · Slide 3 · The formula › Roots · formulas rebuilt" in out
    assert json.loads(run("show", SAMPLES / "talk.tex", "--json")[1])["documents"][0]["passages"][0]["line"] == 9
    assert not (tmp_path / "library").exists()


def test_links_and_page(run, tmp_path):
    run("add", SAMPLES / "paper.pdf", "--no-vectors")
    (hit,) = json.loads(run("search", "Theorem 1.1", "-k", "1", "--json")[1])["hits"]
    assert "Used by:\n  Sums and waves: 2 Waves (" in run("links", hit["passage_id"])[1]
    assert run("page", hit["passage_id"], tmp_path / "a.png")[0] == 0
    (tmp_path / "thesis.tex").write_text("Precious.")
    assert run("page", hit["passage_id"], tmp_path / "thesis.tex")[0] == 1
    assert ((tmp_path / "a.png").read_bytes()[:4], (tmp_path / "thesis.tex").read_text()) == (b"\x89PNG", "Precious.")


def test_open_collections_are_listed_with_their_licences(run):
    assert "openstax-calculus: OpenStax Calculus. CC BY-NC-SA 4.0" in run("download")[1]


def test_the_tutor(run, monkeypatch):
    problem = ("solve 3x - 5 = 10", "--learner", "ada")
    assert "2. x = -5  (wrong)" in run("tutor", *problem, "--steps", "3x = 15", "x = -5")[1]
    assert json.loads(run("tutor", *problem, "--answer", "5", "--json")[1])["score"] == "right"
    assert run("tutor", *problem, "--hint", "3")[1].startswith("Add $5$ to both sides.")
    monkeypatch.setattr("sys.stdin", io.StringIO("3x = 15\r\nanswer (5\r\nx = 5\r\n"))
    status, out, err = run("tutor", *problem)
    assert (status, "The problem is done" in out, "never closed" in err) == (0, True, True)
    assert run("tutor", "--practice", "--learner", "ada")[1].startswith("solve ")
    assert len(json.loads(run("tutor", "--export", "--learner", "ada")[1])["attempts"]) == 3
    assert run("tutor", "--erase", "--learner", "ada")[1] == "Erased 3 attempts by ada.\n"


def test_chat_plots_and_models(run, monkeypatch, tmp_path, server):
    monkeypatch.setattr("sys.stdin", io.StringIO("differentiate x^3\nand at x = 2?\n"))
    assert "= 12$" in run("chat")[1]
    assert run("ask", "plot sin x", "--plot", tmp_path / "sine.svg")[0] == 0
    assert "<svg" in (tmp_path / "sine.svg").read_text()
    assert "Written by scripted" in run("ask", "solve 2x + 2 = 6", "--model", server.says("So $2x = 4$."))[1]
    assert "must be a number" in run("ask", "solve 2x = 6", "--model-seconds", "soon")[2]
