"""Scoring search on test collections."""
