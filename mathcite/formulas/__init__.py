"""Formulas: text to layout tree to operator tree, and what is computed from the trees. No I/O."""
