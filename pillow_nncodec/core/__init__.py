"""The interface of the decoding core, which needs no Python, and the package's binding to it."""
