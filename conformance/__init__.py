"""The conformance suite (README.md)."""
