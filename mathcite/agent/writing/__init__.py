"""Answers that a model writes, and the checks that they pass before they are shown."""
