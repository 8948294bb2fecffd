"""The tuple index and the vector store, which derive from the catalogue."""
