"""Layout tree to operator tree."""
