"""Answers, hits and formulas as HTML. Nothing else in the page puts text into markup."""
