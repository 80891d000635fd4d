"""Fuzzing of the package's own parsers and decoders, with checksums repaired."""
