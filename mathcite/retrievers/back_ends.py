"""Where a library's indexes are, by its settings, and where a search fetches passages from."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from mathcite.errors import MathciteError, Unavailable
from mathcite.retrievers.indexes.entries import FORMULAS, PASSAGES
from mathcite.retrievers.indexes.indexes import Indexes
from mathcite.retrievers.indexes.tantivy_index import TantivyIndex
from mathcite.retrievers.indexes.tuple_index import TupleIndex
from mathcite.retrievers.indexes.vector_store import VectorStore, embedded_store
from mathcite.retrievers.searching import STARTER
from mathcite.retrievers.storage.catalogue import Catalogue
from mathcite.retrievers.storage.catalogued import Catalogued
from mathcite.retrievers.storage.passages import Passages
from mathcite.settings import Settings

if TYPE_CHECKING:
    from mathcite.retrievers.cluster.cluster import Cluster


class _Whichever:
    """An empty folder reads the cluster until it becomes its writer, which another process may make it."""

    def __init__(self, current: Callable[[], Passages]) -> None:
        self._current = current

    def __getattr__(self, name: str) -> Any:
        return getattr(self._current(), name)


class BackEnds:
    def __init__(self, folder: Path, catalogue: Catalogue, settings: Settings) -> None:
        self._catalogue = catalogue
        self.cluster: Cluster | None = None
        self._stale_turn: str | None = None  # the turn at which the folder was found not to be the writer's
        self._is_taken = False
        self._store: VectorStore = embedded_store(folder / "vectors")
        if settings.chroma_url:
            from mathcite.retrievers.cluster.served_store import ServedStore

            self._store = ServedStore(settings.chroma_url)
        indexes: list[TupleIndex]
        if settings.opensearch_url:
            from mathcite.retrievers.cluster import cluster
            from mathcite.retrievers.cluster.opensearch_index import OpenSearchIndex

            self.cluster = cluster.Cluster(settings.opensearch_url, settings)
            self._published_in = OpenSearchIndex(self.cluster, PASSAGES)
            indexes = [self._published_in, OpenSearchIndex(self.cluster, FORMULAS)]
            with suppress(Unavailable):  # it may be up by the first search
                self._check_standing(self.cluster)
        else:
            indexes = [TantivyIndex(folder / "tuples" / layout.name, layout) for layout in (PASSAGES, FORMULAS)]
        self.indexes = Indexes(folder, self.passages(catalogue, False), indexes[0], indexes[1], self._store)

    def _check_standing(self, cluster: Cluster) -> None:
        catalogue, notice = self._catalogue, cluster.notice()
        if objection := cluster.objection(catalogue, notice):
            if notice["library"] != catalogue.get("library id") and self.has_own_documents:
                raise MathciteError(f"{catalogue.path.parent} has documents of its own, but {objection}")
            self._stale_turn, self._is_taken = catalogue.get("cluster turn"), True

    @property
    def has_own_documents(self) -> bool:
        return bool(set(self._catalogue.collections()) - {STARTER})

    @property
    def is_writer(self) -> bool:
        return not self.cluster or self._catalogue.get("cluster turn") not in ("", self._stale_turn)

    @property
    def is_publishing(self) -> bool:
        """Whether it is the writer, or has documents for a cluster that it has yet to write."""
        return self.is_writer or (self._stale_turn is None and self.has_own_documents)

    def only_reads(self) -> bool:
        """Whether another folder is the cluster's writer."""
        if self.is_writer or not self.cluster:
            return False
        self._is_taken = self._is_taken or bool(self.cluster.objection(self._catalogue, self.cluster.notice()))
        return self._is_taken

    def passages(self, catalogue: Catalogue, hides_solutions: bool) -> Passages:
        own = Catalogued(catalogue)
        if not self.cluster:
            return own
        from mathcite.retrievers.cluster.published import Published

        published = Published(self.cluster, self._published_in, self._store, hides_solutions)
        return cast(Passages, _Whichever(lambda: own if self.is_writer else published))

    def close(self) -> None:
        self.indexes.close()
        if self.cluster:
            self.cluster.server.close()
