"""The retrieval sets through a folder's own indexes, and through a reader of OpenSearch and a Chroma server.

OPENSEARCH_PREFIX=DIR python benchmarks/served.py [--work DIR] [SET…]
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import httpx
from cases import RETRIEVAL, judged_set, library
from common import arguments
from timing import median_ms

from mathcite import Library
from mathcite.retrievers.evaluation.measures import as_query, score

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from back_ends import Chroma, OpenSearch

QUERIES = 150


def scored(opened, name):
    judged, run = judged_set(name), {}

    def search(number):
        hits = opened.search(as_query(judged.topics[number]), 11, documents=True, collapse=False)
        run[number] = {hit.document_id: hit.score for hit in hits if hit.document_id != number}

    milliseconds = median_ms(search, list(judged.topics)[:QUERIES])
    return f"nDCG@10 {score(run, {n: judged.judgments[n] for n in run})['nDCG@10']:.3f}, {milliseconds:.0f} ms"


def main():
    options = arguments(__doc__, rows="only these sets")
    with OpenSearch("-Xms2g -Xmx2g") as opensearch, Chroma() as chroma, tempfile.TemporaryDirectory() as scratch:
        servers = {"MATHCITE_OPENSEARCH_URL": opensearch.url, "MATHCITE_CHROMA_URL": chroma.url, "MATHCITE_SHARDS": "2"}
        for name in options.rows or RETRIEVAL:
            embedded = library(name, options.work)
            embedded.backup(Path(scratch, name))
            with patch.dict(os.environ, servers, MATHCITE_CLUSTER_NAME=name):
                started = time.perf_counter()
                Library(Path(scratch, name)).close()
                seconds, reader = time.perf_counter() - started, Library(Path(scratch, f"reader of {name}"))
            httpx.post(f"{opensearch.url}/{name}-*/_flush", trust_env=False, timeout=60)
            sizes = httpx.get(f"{opensearch.url}/{name}-*/_stats/store", trust_env=False).json()["_all"]["primaries"]
            count, megabytes = embedded.holdings()[0].passages, sizes["store"]["size_in_bytes"] / 2**20
            print(
                f"{name}: {count:,} passages published in {seconds:.0f} s, {megabytes:,.0f} MB;",
                f"embedded: {scored(embedded, name)}; served: {scored(reader, name)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
