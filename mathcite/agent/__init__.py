"""Understand, retrieve, analyze, synthesize."""
