import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from scripted import ScriptedServer

from mathcite import Agent, Library
from mathcite.retrievers.library import STARTER_NOTES

# Two test processes share the cores, which torch's idle threads would spin on.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("MATHCITE_DATA", Path(__file__).parents[2] / "shared" / "data"))
NOTES = Path(__file__).parent / "notes"


@pytest.fixture(autouse=True, scope="session")
def no_user_settings(tmp_path_factory):
    """Keep the tests away from the real default library."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("MATHCITE_")]:
            patch.delenv(name)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the evaluation data is not beside the repository")
    return SHARED


@pytest.fixture(scope="session")
def library(tmp_path_factory, no_user_settings):
    """The sample notes, with vectors. Only for reading."""
    with Library(tmp_path_factory.mktemp("library")) as library:
        library.add(NOTES)
        yield library


@pytest.fixture(scope="session")
def agent(library):
    return Agent(library)


@pytest.fixture(scope="session")
def starter(tmp_path_factory, no_user_settings):
    """The starter notes. Its passages are only for reading."""
    with Library(tmp_path_factory.mktemp("starter")) as library:
        library.add(STARTER_NOTES, "starter")
        yield library


@pytest.fixture
def server():
    with ScriptedServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.is_over.set()
        server.shutdown()


@pytest.fixture
def notes(tmp_path):
    return Path(shutil.copytree(NOTES, tmp_path / "notes"))


@pytest.fixture
def empty(tmp_path):
    with Library(tmp_path / "library") as library:
        yield library


@pytest.fixture
def site(tmp_path):
    """A web server on loopback: the folder that it serves, and its address."""
    (folder := tmp_path / "site").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
