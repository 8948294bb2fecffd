import io
import json
import zipfile

import pytest
from reading import SAMPLES
from serving import eventually, finished


def test_ask(client):
    answer = client.post(
        "/v1/ask", json={"question": "why is |<u,v>|^2 <= <u,u><v,v>?", "collections": ["notes"]}
    ).json()
    assert set(answer) == {
        "text",
        "status",
        "citations",
        "result",
        "model",
        "read_as",
        "checks",
        "trace",
        "question",
        "plots",
        "marks",
    }
    assert answer["citations"][0]["location"]["line"] == 10
    assert client.post("/v1/ask", json={"question": "solve 2x = 6"}).json()["result"] == "3"


def test_a_follow_up(client):
    first = client.post("/v1/ask", json={"question": "differentiate x^3", "audience": "student"}).json()
    assert client.post("/v1/ask", json={"question": "and at x = 2?", "history": [first]}).json()["result"] == "12"


def test_search(client):
    hits = client.post("/v1/search", json={"query": "Basel problem", "k": 2, "collections": ["notes"]}).json()["hits"]
    assert (len(hits), hits[0]["document_id"]) == (2, "7")


def test_formula_search_and_more_like_this(client):
    (hit,) = client.post(
        "/v1/formulas/search", json={"latex": "?a^2 + ?b^2 = c^2", "k": 1, "collections": ["notes"]}
    ).json()["hits"]
    assert hit["match"]["wildcards"] == {"a": "a", "b": "b"}
    more = client.post("/v1/similar", json={"passage_id": hit["passage_id"], "kinds": ["theorem"]}).json()["hits"]
    assert {other["kind"] for other in more} == {"theorem"}


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/v1/ask", {"question": ""}, "empty"),
        ("/v1/ask", {}, "question"),
        ("/v1/ask", {"question": "x", "colections": []}, "colections"),
        ("/v1/search", {"query": "x", "k": 5000}, "1000"),
        ("/v1/search", {"query": "x", "collections": ["nope"]}, "nope"),
        ("/v1/ask", {"question": "x", "collections": ["nope"], "stream": True}, "nope"),
        ("/v1/formulas/search", {"latex": "\frac{1}{2}"}, "written twice"),
        ("/v1/compare", {"a": "(2+5)(8-3", "b": "35"}, "never closed"),
        ("/v1/tutor/hint", {"problem": "what is love?"}, "can't do"),
        ("/v1/recognise/strokes", {"strokes": []}, "drawn"),
        ("/v1/collections", {"name": "http://127.0.0.1:1/x"}, "planetmath"),
    ],
)
def test_bad_requests_say_why(client, path, body, cause):
    reply = client.post(path, json=body)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


def test_a_streamed_answer(client):
    reply = client.post("/v1/ask", json={"question": "solve 2x = 6", "stream": True})
    events = [dict(line.split(": ", 1) for line in event.splitlines()) for event in reply.text.strip().split("\n\n")]
    assert reply.headers["content-type"].startswith("text/event-stream")
    assert [event["event"] for event in events[:1] + events[-1:]] == ["step", "answer"]
    assert json.loads(events[-1]["data"]) == client.post("/v1/ask", json={"question": "solve 2x = 6"}).json()


def test_compare_and_steps(client):
    verdict = client.post("/v1/compare", json={"a": "sqrt(x^2)", "b": "x"}).json()
    assert (verdict["relation"], list(verdict["counterexample"])) == ("different", ["x"])
    assert client.post("/v1/compare", json={"a": "sqrt(x^2)", "b": "x", "assume": ["x > 0"]}).json()["proved"]
    working = client.post("/v1/steps", json={"steps": ["2x = 4", "x = 3"], "problem": "solve 2x + 3 = 7"}).json()
    assert (working["first_wrong_step"], [step["mark"] for step in working["steps"]]) == (1, ["right", "wrong"])


def test_entailment_on_request(client):
    def verdicts(query, **options):
        body = {"query": query, "collections": ["notes"], **options}
        return [hit["entailment"] for hit in client.post("/v1/search", json=body).json()["hits"]]

    stated = verdicts("|<u,v>|^2 <= <u,u><v,v>", entailment=True)[0]
    assert (stated["entails"], stated["substitution"]) == (True, {"x": "u", "y": "v"})
    assert not any(verdict["entails"] for verdict in verdicts("|<u,v>|^2 >= <u,u><v,v>", entailment=True))
    assert set(verdicts("|<u,v>|^2 <= <u,u><v,v>")) == {None}


def test_a_passage_with_its_neighbours(client):
    (hit,) = client.post("/v1/search", json={"query": "count wombats", "kinds": ["proof"], "k": 1}).json()["hits"]
    found = client.get(f"/v1/passages/{hit['passage_id']}").json()
    assert [each["kind"] for each in (*found["before"], found["passage"], *found["after"])] == [
        "exercise",
        "proof",
        "exercise",
    ]
    assert client.get("/v1/passages/none").status_code == client.get("/v1/passages/none/links").status_code == 404


def test_tutoring(learner):
    def post(verb, **body):
        return learner.post(f"/v1/tutor/{verb}", json={"problem": "solve 3(x + 2) = 21", **body}).json()

    assert post("check", steps=["3x + 2 = 21"])["first_wrong_step"] == 0
    assert ("5" in post("hint")["text"], "x = 5" in post("hint", level=4)["text"]) == (False, True)
    assert post("grade", answer="5")["score"] == "right"
    assert post("practice")["answer"]
    assert learner.get("/v1/tutor/progress").json() == {
        "problems": 1, "solved": 1, "mistakes": {"multiplying only the first term": 1}
    }  # fmt: skip


def test_completing_and_exporting(learner):
    def completions(typed):
        found = learner.post("/v1/complete", json={"typed": typed}).json()["completions"]
        return [typed[: each["start"]] + each["text"] for each in found]

    assert "what is the Cauchy-Schwarz inequality" in completions("what is the cauchy schw")
    assert "why is $a^{2} + b^{2} = c^{2}$" in completions("why is a^2+b^")
    assert any(text.startswith(r"$\sum_{k=1}^") for text in completions(r"$\sum_{k=1"))
    learner.post("/v1/cards", json={"name": "Zebra law", "latex": "z^10"})
    assert completions("use the zeb") == ["use the $z^{10}$"]
    exported = learner.post("/v1/formulas/export", json={"latex": r"\frac{\sin x}{2}"}).json()
    exec(exported["python"], names := {})
    assert (str(names["e"]), "<mfrac>" in exported["mathml"]) == ("sin(x)/2", True)
    assert learner.post("/v1/formulas/export", json={"latex": "9^{9^{9^9}}"}).json()["python"] is None


def test_a_conversation_is_kept_and_exported(learner):
    for question in ("differentiate x^3", "and at x = 2?"):
        answer = learner.post("/v1/ask", json={"question": question, "conversation": "mine"}).json()
    assert answer["result"] == "12"
    assert learner.get("/v1/conversations/mine").json()[1] == {"question": "and at x = 2?", "answer": answer}
    assert answer["text"] in learner.get("/v1/conversations/mine/markdown").text
    assert learner.delete("/v1/conversations/mine").status_code == 204
    assert learner.get("/v1/conversations").json() == []


def test_uploading_listing_and_removing(client, guarded):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("week1/numbat.md", r"A numbat has $\nosuch{x}$ stripes.")
    files = [
        ("file", ("../../paper.pdf", (SAMPLES / "paper.pdf").read_bytes())),
        ("file", ("weeks.zip", archive.getvalue())),
        ("file", ("broken.docx", b"not one")),
        (
            "file",
            ("prying.tex", rb"Prying: \input{%s} \input{../../users.sqlite}" % str(SAMPLES / "paper.tex").encode()),
        ),
    ]
    reply = client.post("/v1/documents", files=files, data={"collection": "../week 1"})
    job = finished(client, reply.json())
    assert (reply.status_code, job["state"], job["report"]["documents"], job["done"] > 0) == (202, "done", 3, True)
    assert any("broken.docx" in problem["path"] for problem in job["report"]["problems"])
    assert any("nosuch" in note["message"] for note in job["report"]["notes"])
    listed = client.get("/v1/documents", params={"collection": "../week 1"}).json()["files"]
    assert {file["name"].startswith(f"{guarded.folder}/uploads/%2E.%2Fweek 1/") for file in listed} == {True}
    assert [file["passages"] for file in listed if "prying" in file["name"]] == [1]

    scope = {"collections": ["../week 1"]}
    theorem = client.post("/v1/search", json={"query": "Theorem 1.1", **scope}).json()["hits"][0]
    assert (theorem["origin"], theorem["location"]["page"]) == ("rebuilt", 1)
    (user,) = client.get(f"/v1/passages/{theorem['passage_id']}/links").json()["used_by"]
    assert client.get(f"/v1/passages/{user['passage_id']}/picture").headers["content-type"] == "image/png"
    answer = client.post("/v1/ask", json={"question": "what is f here?", "about": user["passage_id"]}).json()
    assert "the frequency" in answer["text"]

    one = {"collection": "../week 1", "path": theorem["location"]["path"]}
    assert client.delete("/v1/documents", params=one).json()["removed"] == 1
    assert client.delete("/v1/documents", params=one).status_code == 404
    assert client.delete("/v1/documents", params={"collection": "../week 1"}).json()["removed"] == 2
    assert not any((guarded.folder / "uploads").glob("%2E*"))


def test_an_upload_that_cannot_be_read_fails(client):
    job = finished(client, client.post("/v1/documents", files={"file": ("a.exe", b"MZ")}).json())
    assert (job["state"], "no reader" in job["report"]["problems"][0]["message"]) == ("failed", True)


def test_a_broken_upload_replaces_nothing(client, guarded):
    good, where = (SAMPLES / "sheet.docx").read_bytes(), {"collection": "twice", "vectors": False}
    for content, state in ((good, "done"), (b"broken", "failed")):
        files = [("file", ("a.docx", content)), ("file", ("macros.sty", b"%"))]
        assert finished(client, client.post("/v1/documents", files=files, data=where).json())["state"] == state
    assert (guarded.folder / "uploads" / "twice" / "a.docx").read_bytes() == good
    client.delete("/v1/documents?collection=twice")


def test_json_as_people_send_it_with_curl(client):
    assert "Content-Type" in client.post("/v1/ask", content='{"question": "x"}').json()["detail"]
    reply = client.post("/v1/ask", content=r'{"question": "\sqrt2"}', headers={"content-type": "application/json"})
    assert "written twice" in reply.json()["detail"]


def test_an_added_folder_is_watched(client, guarded, tmp_path):
    from mathcite import Library

    def files():
        return {file["name"] for file in client.get("/v1/documents?collection=watched").json()["files"]}

    for name in ("kept", "removed", "deleted"):
        (tmp_path / f"{name}.md").write_text(f"The {name} bilby.")
    with Library(guarded.folder) as library:
        library.add(tmp_path, "watched", vectors=False)
        library.remove(tmp_path / "removed.md")
    (tmp_path / "deleted.md").unlink()
    eventually(lambda: files() == {str(tmp_path / "kept.md")})
    (tmp_path / "new.md").write_text("A dunnart.")
    eventually(lambda: files() == {str(tmp_path / "kept.md"), str(tmp_path / "new.md")})
    eventually(lambda: client.post("/v1/search", json={"query": "dunnart", "using": ["words"]}).json()["hits"])
    client.delete("/v1/documents?collection=watched")
