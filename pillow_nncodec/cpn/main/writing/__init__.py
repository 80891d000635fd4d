"""Exact encoding, and the choices that lossy encoding shares with it."""
