"""Entropy coding shared by both formats (spec/entropy.md)."""
