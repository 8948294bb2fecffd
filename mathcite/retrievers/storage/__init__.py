"""What a library keeps on disk: the catalogue, and how it is read and backed up."""
