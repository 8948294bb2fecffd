"""Who may do what, and what a hints-only class can't get at."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from fastapi.testclient import TestClient
from serving import GUEST, OWNER

from mathcite import Agent
from mathcite.agent.serving.service import Service
from mathcite.settings import Settings
from mathcite.ui.api.app import create_api
from mathcite.ui.api.guard import Guard

SEARCH = {"query": "series"}


def routes(client):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        yield from ((method.upper(), path.replace("{", "").replace("}", "")) for method in methods)


def test_a_token_guards_everything_but_health(guarded, client):
    others = [("GET", path) for path in ("/", "/config", "/openapi.json", "/page/static/page.js", "/join/none")]
    for token in (None, "wrong", "learner-wrong"):
        with guarded.client(token) as stranger:
            for method, path in [*routes(client), *others, ("POST", "/mcp"), ("POST", "/gradio_api/queue/join")]:
                assert stranger.request(method, path).status_code == (200 if path == "/health" else 401), path
    with guarded.client() as browser:
        assert browser.get("/", auth=("anyone", OWNER)).status_code == 200


def test_only_the_owner_changes_the_library_or_the_class(guarded, learner):
    with guarded.client(GUEST) as guest:
        for user in (guest, learner):
            assert user.post("/v1/search", json=SEARCH).status_code == 200
            replies = [
                user.post("/v1/documents", files={"file": ("a.md", b"a")}),
                user.delete("/v1/documents?collection=notes"),
                user.post("/v1/collections", json={"name": "planetmath"}),
                user.get("/v1/jobs"),
                user.get("/v1/class"),
                user.put("/v1/class", json={"hints_only": False}),
                user.post("/v1/class/learners", json={"learners": ["me"]}),
                user.delete("/v1/class/learners?learner=me"),
            ]
            assert {reply.status_code for reply in replies} == {403}
        assert guest.get("/v1/conversations").status_code == 403


def test_nobody_reads_another_history(guarded, learner, client):
    hit = learner.post("/v1/search", json=SEARCH).json()["hits"][0]
    learner.post("/v1/ask", json={"question": "solve 2x = 6", "conversation": "private"})
    learner.post("/v1/cards", json={"name": "mine", "latex": "x^2"})
    learner.post("/v1/tutor/grade", json={"problem": "1/2 + 1/3", "answer": "2/5"})
    note = learner.post("/v1/notes", json={"passage_id": hit["passage_id"], "text": "platypus: p^7 + 1"}).json()
    for path, body in (("/v1/search", {"query": "platypuses"}), ("/v1/formulas/search", {"latex": "p^7+1"})):
        own = learner.post(path, json=body).json()["hits"][0]
        assert (own["text"], own["passage_id"]) == ("platypus: $p^{7} + 1$", hit["passage_id"])
    with guarded.client(guarded.invite("another")["token"]) as other, guarded.client(GUEST) as guest:
        guest.get("/")  # which gives this browser a history of its own
        for user in (other, guest, client):
            paths = ("conversations", "cards", "notes", "tutor/progress", f"passages/{hit['passage_id']}")
            seen = "".join(user.get(f"/v1/{path}").raise_for_status().text for path in paths)
            seen += user.post("/v1/search", json={"query": "platypus"}).text
            assert not any(word in seen for word in ("private", '"mine"', "platypus", "adding denominators"))
            tries = [
                ("GET", "conversations/private"),
                ("DELETE", "conversations/private"),
                ("DELETE", f"notes/{note['id']}"),
            ]
            assert {user.request(method, f"/v1/{path}").status_code for method, path in tries} == {404}
    learner.delete("/v1/me")
    assert b"platypus" not in (guarded.folder / "users.sqlite").read_bytes()


def test_a_link_signs_in_until_it_is_revoked(guarded, unguarded):
    for server in (guarded, unguarded):
        invitation = server.invite("Zoë")
        with server.client() as browser, server.client(invitation["token"]) as program, server.client(OWNER) as owner:
            assert browser.get(invitation["link"], follow_redirects=True).url.path == "/"
            assert [user.get("/v1/class").status_code for user in (browser, program)] == [403, 403]
            for names, cause in ((["Zoe\u0308 "], "already"), (["A", "A"], "twice"), ([" "], "empty")):
                assert cause in owner.post("/v1/class/learners", json={"learners": names}).json()["detail"]
            owner.delete("/v1/class/learners", params={"learner": "Zoë"})
            assert [user.get("/v1/cards").status_code for user in (browser, program)] == [401, 401]
            assert invitation["token"].encode() not in (server.folder / "users.sqlite").read_bytes()


def test_the_teacher_sees_mistakes_and_unanswered_questions(learner, client):
    learner.post("/v1/tutor/check", json={"steps": ["(a+b)^2 = a^2 + b^2"]})
    (name,) = learner.get("/v1/tutor/progress").json()["mistakes"]
    for user, question in ((learner, "what is a Zorblax bundle?"), (client, "what is a Zyzzyva sheaf?")):
        assert user.post("/v1/ask", json={"question": question}).json()["status"] == "not_found"
    overview = client.get("/v1/class").json()
    assert name in [each["text"] for each in overview["mistakes"]]
    assert ("Zorblax" in str(overview["unanswered"]), "Zyzzyva" in str(overview)) == (True, False)


def every_way_in(user, solution_id):
    """Each of these gives away the 4225 wombats, unless the class is in hints-only mode."""
    problem = "solve w + 17 = 4242"

    def tool(name, **arguments):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        return user.post("/mcp", json=call, headers={"accept": "application/json, text/event-stream"})

    exercise = user.post("/v1/search", json={"query": "w + 17 = 4242", "kinds": ["exercise"]}).json()["hits"][0]
    posts = [
        ("/v1/ask", {"question": problem}),
        ("/v1/ask", {"question": problem, "stream": True}),
        ("/v1/ask", {"question": "4242 - 17"}),
        ("/v1/ask", {"question": "is 4242 - 17 = 1?"}),
        ("/v1/ask", {"question": "and at x = 65?", "history": [{"question": "simplify x*x", "text": "$x^2$"}]}),
        ("/v1/ask", {"question": "how many wombats are there?", "collections": ["course"]}),
        ("/v1/chat/completions", {"messages": [{"role": "user", "content": problem}]}),
        ("/v1/search", {"query": "wombats"}),
        ("/v1/search", {"query": "wombats", "kinds": ["proof"]}),
        ("/v1/search", {"query": "count the wombats again", "kinds": ["exercise"]}),
        ("/v1/formulas/search", {"latex": "w + 17 - 17"}),
        ("/v1/similar", {"passage_id": exercise["passage_id"]}),
        ("/v1/complete", {"typed": "w + 17 - 17"}),
        ("/v1/compare", {"a": "w + 17 = 4242", "b": "w = 1/0 or w^2 < 0"}),
        ("/v1/compare", {"a": "4242 - 17", "b": "1"}),
        ("/v1/compare", {"a": "(w + 17 - 4242)/(w + 17 - 4242)", "b": "1"}),
        ("/v1/formulas/export", {"latex": "4242 - 17"}),
        ("/v1/steps", {"steps": ["4242 - 17 = 1"]}),
        ("/v1/tutor/check", {"steps": ["4242 - 17 = 1"]}),
        ("/v1/tutor/hint", {"problem": problem, "level": 4}),
    ]
    gets = [solution_id, exercise["passage_id"], f"{exercise['passage_id']}/links"]
    return {
        **{f"{path} {body}": user.post(path, json=body) for path, body in posts},
        **{path: user.get(f"/v1/passages/{path}") for path in gets},
        "page": user.get(f"/page/passages/{exercise['passage_id']}"),
        "history": user.get("/v1/conversations/before"),
        "export": user.get("/v1/conversations/before/markdown"),
        "mcp search": tool("search", query="wombats"),
        "mcp ask": tool("ask", question=problem),
        "mcp solve": tool("solve", problem=problem),
        "mcp compare": tool("compare", a="4242 - 17", b="1"),
    }


def test_hints_only_hides_solutions_on_every_way_in(learner, client, request):
    solution = client.post("/v1/search", json={"query": "wombats", "kinds": ["proof"]}).json()["hits"][0]["passage_id"]
    for question in ("solve w + 17 = 4242", "is 4242 - 17 = 1?"):
        learner.post("/v1/ask", json={"question": question, "conversation": "before"})

    def telling(user):
        replies = every_way_in(user, solution)
        assert all(reply.status_code < 429 for reply in replies.values())
        return {way: bool(re.search(r"(?<![\w.])4,?225(?!\w)", reply.text)) for way, reply in replies.items()}

    assert [way for way, tells in telling(learner).items() if not tells] == []
    request.getfixturevalue("hints_only")
    assert [way for way, tells in telling(learner).items() if tells] == []
    assert client.post("/v1/ask", json={"question": "4242 - 17"}).json()["result"] == "4225"


def test_hints_only_still_helps(learner, hints_only):
    def asked(question):
        return learner.post("/v1/ask", json={"question": question}).json()

    hinted = asked("solve x^2 - 5x + 6 = 0")
    assert (hinted["result"], "The rule to use" in hinted["text"]) == (None, True)
    assert asked("what is an eigenvalue?")["citations"][0]["kind"] == "definition"
    assert asked("is (a+b)^2 = a^2 + b^2?")["text"].startswith("**No")
    assert learner.post("/v1/tutor/practice", json={"problem": "solve 2x = 6"}).json()["answer"] is None


def test_host_and_origin(unguarded, agent):
    with unguarded.client() as client:
        for headers in ({"host": "elsewhere.example"}, {"origin": "http://elsewhere.example"}, {"origin": "null"}):
            for path in ("/v1/search", "/mcp", "/gradio_api/queue/join"):
                assert client.post(path, json=SEARCH, headers=headers).status_code == 403
    service = Service(Agent(agent.library))
    client = TestClient(Guard(create_api(service), service, Settings(token="t", url="https://maths.example")))
    for host, status in (("maths.example", 200), ("elsewhere.example", 403)):
        headers = {"authorization": "Bearer t", "host": host, "origin": "https://maths.example"}
        assert client.get("/v1/documents", headers=headers).status_code == status


def test_limits_of_size_and_rate(learner, client):
    too_large = [
        ("/v1/search", {"query": "x" * 2**20}),
        ("/v1/ask", {"question": "x" * 20_001}),
        ("/v1/steps", {"steps": ["1"] * 501}),
    ]
    assert {client.post(path, json=body).status_code for path, body in too_large} == {413}
    assert client.post("/v1/recognise/picture", files={"file": bytes(20 * 2**20)}).status_code == 413
    replies = (learner.post("/v1/compare", json={"a": "x", "b": "x"}) for _ in range(200))
    place, refused = next((place, reply) for place, reply in enumerate(replies) if reply.status_code != 200)
    assert (place >= 60, refused.status_code, refused.headers["retry-after"]) == (True, 429, "1")
    assert client.post("/v1/compare", json={"a": "x", "b": "x"}).status_code == 200


@pytest.mark.parametrize(
    "path",
    ["gradio_api/file={file}", "gradio_api/file/{file}", "gradio_api/proxy={site}", "gradio_api/file={site}", "docs",
     "page/static/%2e%2e/page.py", "assets/%2e%2e/index.html", "monitoring",
     "gradio_api/runs", "gradio_api/upload_progress"],
)  # fmt: skip
def test_no_route_serves_a_file_or_an_address(client, site, path):
    assert client.get("/" + path.format(file=__file__, site=site[1])).status_code in (403, 404)


def test_the_page_takes_no_file_as_an_input(client):
    seen = []
    handler = type("Handler", (BaseHTTPRequestHandler,), {"do_GET": lambda self: seen.append(self.path)})
    with HTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        file = {"path": f"http://127.0.0.1:{site.server_port}/", "meta": {"_type": "gradio.FileData"}}
        body = json.dumps({"data": [None, [file], None, None], "fn_index": 0, "session_hash": "a"})
        for text in (body, body.replace("meta", r"\u006deta")):
            reply = client.post("/gradio_api/queue/join", content=text, headers={"content-type": "application/json"})
            assert (reply.status_code, seen) == (422, [])
        site.shutdown()
