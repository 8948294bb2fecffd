import os
import re
import shutil
import subprocess
import sys

import httpx
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright
from reading import SAMPLES

from mathcite import Agent
from mathcite.ui.api import create_api
from mathcite.ui.guard import Guard


@pytest.fixture(scope="module")
def address(library):
    command = [sys.executable, "-m", "mathcite", "serve", "--library", library.folder, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
        yield client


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
    }
    assert answer["citations"][0]["location"]["line"] == 10
    assert client.post("/v1/ask", json={"question": "solve 2x = 6"}).json()["result"] == "3"


def test_a_follow_up(client):
    first = client.post("/v1/ask", json={"question": "differentiate x^3", "audience": "student"}).json()
    assert client.post("/v1/ask", json={"question": "and at x = 2?", "history": [first]}).json()["result"] == "12"


def test_search(client):
    hits = client.post("/v1/search", json={"query": "Basel problem", "k": 2}).json()["hits"]
    assert (len(hits), hits[0]["document_id"]) == (2, "7")


def test_formula_search_and_more_like_this(client):
    (hit,) = client.post("/v1/formulas/search", json={"latex": "?a^2 + ?b^2 = c^2", "k": 1}).json()["hits"]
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
    ],
)
def test_bad_requests_say_why(client, path, body, cause):
    reply = client.post(path, json=body)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


def test_the_guard(client):
    body = {"query": "series"}
    assert client.post("/v1/search", json=body, headers={"host": "elsewhere.example"}).status_code == 403
    assert client.post("/v1/search", json=body, headers={"origin": "http://elsewhere.example"}).status_code == 403
    assert client.post("/v1/search", json={"query": "x" * 2**20}).status_code == 413
    assert client.get(f"/gradio_api/file={__file__}").status_code == 404


def test_a_token_guards_everything_but_health(agent):
    client = TestClient(Guard(create_api(agent), "secret"))
    assert client.get("/health").status_code == 200
    assert client.get("/openapi.json").status_code == 401
    assert client.get("/openapi.json", headers={"authorization": "Bearer wrong"}).status_code == 401
    assert client.get("/openapi.json", headers={"authorization": "Bearer secret"}).status_code == 200
    assert client.get("/openapi.json", auth=("anyone", "secret")).status_code == 200


def test_the_chat_in_a_browser(address):
    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        page, requests, faults = browser.new_page(), [], []
        expect.set_options(timeout=30_000)
        page.on("request", lambda request: requests.append(request.url))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(address)

        page.get_by_text("why is |<u,v>|^2").click()
        expect(page.locator(".katex-display").first).to_be_visible()
        source = page.locator("details").first
        expect(source.get_by_text("spaces.tex:10")).to_be_hidden()
        source.locator("summary").click()
        expect(source.get_by_text("spaces.tex:10")).to_be_visible()

        page.get_by_label("Question").fill("what is the Basel problem?")
        page.keyboard.press("Enter")
        expect(page.get_by_text("<script>alert(1)</script>").first).to_be_visible()
        for question, shown in (("plot x^2", "img[alt^='The graph']"), ("and at x = 12?", ".katex:has-text('144')")):
            page.get_by_label("Question").fill(question)
            page.keyboard.press("Enter")
            expect(page.locator(shown).first).to_be_visible()
        page.get_by_role("combobox", name="Model").click()
        expect(page.get_by_role("option", name="local")).to_be_visible()
        assert "$" not in page.get_by_role("log").inner_text()
        assert page.locator(".katex-error").count() == 0
        assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []
        assert faults == []


def test_links_pictures_and_here(empty):
    empty.add(SAMPLES / "paper.pdf", vectors=False)
    client = TestClient(create_api(Agent(empty)))
    theorem = client.post("/v1/search", json={"query": "Theorem 1.1"}).json()["hits"][0]
    assert (theorem["origin"], theorem["location"]["page"]) == ("rebuilt", 1)
    (user,) = client.get(f"/v1/passages/{theorem['passage_id']}/links").json()["used_by"]
    assert client.get(f"/v1/passages/{user['passage_id']}/picture").headers["content-type"] == "image/png"
    answer = client.post("/v1/ask", json={"question": "what is f here?", "about": user["passage_id"]}).json()
    assert "the frequency" in answer["text"]
    assert client.get("/v1/passages/none/links").status_code == 422
