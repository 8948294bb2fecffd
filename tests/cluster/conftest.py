import os
from contextlib import ExitStack, closing
from uuid import uuid4

import pytest
from back_ends import Chroma, OpenSearch, Relay

from mathcite import Library


@pytest.fixture(scope="session")
def servers():
    if not os.environ.get("OPENSEARCH_PREFIX") and not os.environ.get("CI"):
        pytest.skip("OPENSEARCH_PREFIX doesn't name a conda-forge environment with OpenSearch")
    with OpenSearch() as opensearch, Chroma() as chroma:
        yield opensearch, chroma


class Deployment:
    """A cluster of its own, behind relays that can be cut."""

    def __init__(self, servers, root, stack):
        self.opensearch, self.chroma = (stack.enter_context(closing(Relay(server.url))) for server in servers)
        self.root, self._stack = root, stack
        self.variables = {
            "OPENSEARCH_URL": self.opensearch.url,
            "CHROMA_URL": self.chroma.url,
            "CLUSTER_NAME": uuid4().hex,
            "SHARDS": "2",
        }

    def open(self, name, **changes):
        with pytest.MonkeyPatch.context() as patch:
            for variable, value in (self.variables | changes).items():
                patch.setenv(f"MATHCITE_{variable}", value)
            return self._stack.enter_context(Library(self.root / name))


@pytest.fixture(scope="session")
def deploy(servers, tmp_path_factory):
    with ExitStack() as stack:
        yield lambda: Deployment(servers, tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture
def cluster(deploy):
    return deploy()
