"""From a ranking to hits that explain themselves."""
