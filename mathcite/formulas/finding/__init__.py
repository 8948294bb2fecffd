"""Where the formulas are in running text."""
