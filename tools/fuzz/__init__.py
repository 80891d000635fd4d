"""Fuzzing of the decoders: `core` for the entry points, and `files` for everything around them."""
