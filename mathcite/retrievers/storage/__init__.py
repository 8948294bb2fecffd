"""What a library keeps on disk: the catalogue, and the indexes derived from it."""
