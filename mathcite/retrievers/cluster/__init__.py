"""A library beyond one machine: OpenSearch and a Chroma server, with one writer and many readers."""
