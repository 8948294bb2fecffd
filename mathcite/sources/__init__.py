"""Files to documents to passages, with one reader for each format."""
