"""Kernels that turn a bitstream into planes. The encoder runs the same code."""
