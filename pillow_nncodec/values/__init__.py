"""The value layer, which makes samples of any type, and missing ones, from 8- or 16-bit bands (spec/values.md)."""
