"""What formulas are indexed by, and how alike two of them are."""
