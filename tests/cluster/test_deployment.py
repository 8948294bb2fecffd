"""Who may write a cluster, and what happens when a server is down or has lost its data."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import numpy as np
import pytest
from serving import GUEST, HOMEWORK, OWNER, Server, finished

from mathcite import Library, MathciteError
from mathcite.errors import Forbidden, Unavailable
from mathcite.retrievers.cluster import server as requests
from mathcite.retrievers.embedding.embedders import QUICK_EMBEDDER
from mathcite.retrievers.indexes.entries import Batch, entries
from mathcite.retrievers.indexes.updating import Updater
from mathcite.retrievers.learning.space import Space


@pytest.fixture
def writer(cluster, library):
    library.backup(cluster.root / "writer")
    return cluster.open("writer")


def first(library, *using):
    return library.search("Basel problem", 1, using or ("words", "vectors"))[0].title


def test_only_one_folder_writes(cluster, writer, notes, library):
    reader = cluster.open("reader")
    for change in (lambda: reader.add(notes), lambda: reader.remove("notes"), lambda: reader.doctor(rebuild=True)):
        with pytest.raises(Forbidden, match="written by another library's folder"):
            change()
    with pytest.raises(Forbidden, match="back up the writer's"):
        reader.backup(cluster.root / "backup")
    library.backup(cluster.root / "rival")
    with pytest.raises(MathciteError, match=r"documents of its own.*MATHCITE_CLUSTER_NAME"):
        cluster.open("rival")
    cluster.open("rival", CLUSTER_NAME=cluster.variables["CLUSTER_NAME"] + "-2").remove("notes")
    assert (first(reader), first(reader, "vectors")) == ("Basel problem",) * 2


def test_an_old_copy_only_reads_until_it_takes_over(cluster, writer):
    writer.backup(cluster.root / "copy")
    writer.remove("notes")
    copy = cluster.open("copy")
    assert copy.search("Basel problem") == []
    with pytest.raises(Forbidden, match="older copy"):
        copy.remove("notes")
    assert copy.doctor(rebuild=True).faults == []
    assert (first(copy), first(cluster.open("reader"), "vectors")) == ("Basel problem",) * 2
    with pytest.raises(Forbidden, match="older copy"):
        writer.doctor()


def test_a_library_moves_in_and_out(cluster, writer, tmp_path):
    (note := tmp_path / "quoll.md").write_text("A quoll has spots.")
    with Library(writer.folder) as alone:
        alone.add(note)
        assert first(alone, "vectors") == "Basel problem"
    cluster.open("writer")
    assert "spots" in cluster.open("reader").search("quoll", 1, ["vectors"])[0].text


def test_a_cluster_that_has_missed_writes_is_filled_again(cluster, writer):
    with writer._writing() as catalogue:  # as if another server had had them
        catalogue.set("cluster turn", int(catalogue.get("cluster turn")) + 2)
    with writer.back_ends.indexes.passages.writing(0, range(1, 13)) as emptied:
        emptied.commit()
    cluster.open("writer")
    assert first(cluster.open("reader"), "words") == "Basel problem"


def test_searches_go_on_while_the_first_vectors_are_computed(cluster, notes, monkeypatch):
    writer, reader, embed, found = cluster.open("writer"), cluster.open("reader"), Updater.embed, []
    monkeypatch.setattr(Updater, "embed", lambda own: embed(own) or found.extend(map(first, (writer, reader))))
    writer.add(notes)
    assert found == ["Basel problem"] * 2


@pytest.mark.parametrize("unset", ["OPENSEARCH_URL", "CHROMA_URL"])
def test_either_server_alone(cluster, library, unset):
    library.backup(cluster.root / "writer")
    writer = cluster.open("writer", **{unset: ""})
    assert (first(writer, "words"), first(writer, "vectors")) == ("Basel problem",) * 2
    assert [(writer.folder / name).exists() for name in ("tuples", "vectors")] == [unset[0] == "O", unset[0] == "C"]


def test_a_reader_follows_the_embedder_and_needs_its_vectors(cluster, writer):
    reader = cluster.open("reader")
    before = reader.search("Basel problem", 1)[0].signals.vector
    cluster.open("writer", EMBEDDER=QUICK_EMBEDDER)
    assert first(reader, "vectors") == "Basel problem" and reader.search("Basel problem", 1)[0].signals.vector != before
    with pytest.raises(MathciteError, match="set MATHCITE_CHROMA_URL"):
        first(cluster.open("another", CHROMA_URL=""))


def test_a_reader_follows_what_the_writer_has_learned(cluster, writer):
    reader = cluster.open("reader")
    with pytest.raises(Forbidden, match="train the writer's"):
        reader.train()
    # The size of a large library's, since it goes as one document.
    terms = [("words", "quoll"), ("words", "basel"), *(("layout", f"t{number}") for number in range(55_000))]
    for meant, title in (("basel", "Basel problem"), ("orthogon", "Inner product spaces")):
        terms[1], table = ("words", meant), np.zeros((len(terms), 128), np.float16)
        table[:2] = 1
        with writer._writing() as catalogue:
            writer._updater(catalogue).change_space(Space(terms, table, {meant: meant}, [], table[:0]))
        assert reader.search("quoll", 1, ["learned"])[0].title == title
        assert [word.text for word in reader.related("quoll").words] == [meant]
    writer.forget_training()
    with pytest.raises(MathciteError, match="has not been trained"):
        reader.search("quoll", 1, ["learned"])


@pytest.mark.parametrize("name", ["OpenSearch", "Chroma"])
def test_an_outage_is_named_and_loses_nothing(cluster, writer, tmp_path, name):
    (note := tmp_path / "quoll.md").write_text("A quoll has spots.")
    reader = cluster.open("reader")
    assert first(reader) == "Basel problem"
    with getattr(cluster, name.lower()).cut():
        late = cluster.open("late")
        for call in (lambda: first(reader), lambda: first(late), lambda: writer.add(note), writer.doctor):
            with pytest.raises(Unavailable, match=f"{name} at 127.0.0.1:.* can't be reached"):
                call()
        assert name == "OpenSearch" or first(reader, "words") == "Basel problem"
    writer.add(note)
    assert all("spots" in own.search("quoll", 1, ["vectors"])[0].text for own in (reader, late, writer))
    assert writer.doctor().mended == []


def test_servers_that_lose_their_data_are_filled_again(cluster, writer, servers):
    opensearch, chroma = servers
    reader = cluster.open("reader")
    assert first(reader) == "Basel problem"
    chroma.kill()
    shutil.rmtree(chroma.folder / "data")
    chroma.start()
    assert chroma.url
    for _ in range(2):
        with pytest.raises(Unavailable, match="Chroma"):
            first(reader)
    httpx.delete(f"{opensearch.url}/{cluster.variables['CLUSTER_NAME']}-passages", trust_env=False)
    with pytest.raises(Unavailable, match="has lost"):
        first(reader, "words")
    assert len(writer.doctor().mended) == 2
    assert (first(reader, "words"), first(reader, "vectors")) == ("Basel problem",) * 2


def test_a_writing_server_and_a_reading_one(cluster):
    variables = {**cluster.variables, "TOKEN": OWNER, "ASK_TOKEN": GUEST}
    with Server(cluster.root / "w", **variables) as writing, Server(cluster.root / "r", **variables) as reading:
        teacher, guest, owner = writing.client(OWNER), reading.client(GUEST), reading.client(OWNER)
        upload = {"files": {"file": ("sheet.md", HOMEWORK)}}
        assert finished(teacher, teacher.post("/v1/documents", **upload).json())["state"] == "done"

        def search():
            return guest.post("/v1/search", json={"query": "count the wombats"})

        assert "4225" in search().text
        assert owner.post("/v1/ask", json={"question": "what is 2 + 3?"}).json()["result"] == "5"
        teacher.put("/v1/class", json={"hints_only": True})
        assert "4225" not in search().text and "4242" in search().text
        learner = reading.client(writing.invite("ada")["token"])
        kept = owner.post("/v1/ask", json={"question": "2 + 3", "conversation": "a"})
        for refused in (owner.post("/v1/documents", **upload), owner.get("/"), learner.get("/v1/cards"), kept):
            assert (refused.status_code, "only searches and answers" in refused.text) == (403, True)
        with cluster.opensearch.cut():
            assert (search().status_code, "OpenSearch at" in search().json()["detail"]) == (503, True)
        assert search().status_code == 200


@pytest.mark.parametrize(
    ("variable", "value"),
    [("OPENSEARCH_URL", "localhost:9200"), ("CHROMA_URL", "http://"), ("CLUSTER_NAME", "a/*"), ("SHARDS", "0")],
)
def test_a_wrong_setting_is_named(tmp_path, monkeypatch, variable, value):
    monkeypatch.setenv("MATHCITE_OPENSEARCH_URL", "http://127.0.0.1:9")
    monkeypatch.setenv(f"MATHCITE_{variable}", value)
    with pytest.raises(MathciteError, match=f"MATHCITE_{variable}"):
        Library(tmp_path)


def test_busy_actions_are_sent_again_and_a_password_is_sent_but_never_shown(tmp_path, monkeypatch):
    replies, seen = [(404, {}), (429, {}), (200, [201, 429]), (200, [201]), (401, {})], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"] or 0))
            seen.append((self.headers["authorization"], body.count(b'"_id"')))
            status, outcomes = replies.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({"items": [{"index": {"status": each}} for each in outcomes]}).encode())

        do_GET = do_POST

    monkeypatch.setattr(requests, "_PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as busy:
        threading.Thread(target=busy.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("MATHCITE_OPENSEARCH_URL", f"http://ada:p%40ss@127.0.0.1:{busy.server_port}")
        with Library(tmp_path) as library:
            library.back_ends.indexes.formulas.add(entries(Batch([], set(), [(1, "c", "a"), (2, "c", "b")])).formulas)
            with pytest.raises(Unavailable, match="401") as refusal:
                library.search("a")
        busy.shutdown()
    assert seen == [("Basic YWRhOnBAc3M=", count) for count in (0, 2, 2, 1, 0)]
    assert "ada" not in str(refusal.value)
