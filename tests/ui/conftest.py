import json
import shutil

import pytest
from serving import GUEST, HOMEWORK, OWNER, PLANTED, Server

from mathcite import Library


@pytest.fixture(scope="session")
def stocked(starter, library, tmp_path_factory):
    """Copies of a library with the starter notes, the sample notes, planted markup and a solution."""
    root = tmp_path_factory.mktemp("stocked")
    (root / "course").mkdir()
    for name, text in {
        "planted.jsonl": json.dumps({"id": 1, "title": "Quokka <img src=x onerror=alert(1)>", "text": PLANTED}),
        "homework.md": HOMEWORK,
    }.items():
        (root / "course" / name).write_text(text)
    folder = shutil.copytree(starter.folder, root / "library", ignore=shutil.ignore_patterns("users*", "*-shm"))
    with Library(folder) as own:
        own.add(*library.folders())
        own.add(root / "course")
    return lambda: shutil.copytree(folder, tmp_path_factory.mktemp("served") / "library")


@pytest.fixture(scope="session")
def guarded(stocked):
    with Server(stocked(), TOKEN=OWNER, ASK_TOKEN=GUEST) as server:
        yield server


@pytest.fixture(scope="session")
def unguarded(stocked):
    with Server(stocked()) as server:
        yield server


@pytest.fixture
def client(guarded):
    with guarded.client(OWNER) as client:
        yield client


@pytest.fixture
def learner(guarded, request):
    invitation = guarded.invite(request.node.name[-90:])
    with guarded.client(invitation["token"]) as client:
        client.token = invitation["token"]
        yield client


@pytest.fixture
def hints_only(client):
    client.put("/v1/class", json={"hints_only": True})
    yield
    client.put("/v1/class", json={"hints_only": False})
