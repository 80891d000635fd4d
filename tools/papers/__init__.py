"""Reproduces the tables of the two papers (docs/papers.md)."""
