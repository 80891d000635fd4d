"""Writes the vectors. It uses the standard library and the reference decoder, and nothing of the package."""
