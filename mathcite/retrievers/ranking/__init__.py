"""The signals that say how well a passage matches a query, and their fusion."""
