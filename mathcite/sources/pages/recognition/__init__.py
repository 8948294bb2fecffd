"""Reading pictures with the image-to-text model: whole pages, and single formulas in print or handwriting."""
