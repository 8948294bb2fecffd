"""Check a piece of working step by step, name its mistakes, and grade and set problems."""
