"""Formats that are trees of elements."""
