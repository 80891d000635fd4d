"""The error-bound layer that both main profiles share (spec/bound.md)."""
