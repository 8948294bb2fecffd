"""Computations, each checked by a second route."""
