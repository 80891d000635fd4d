"""Kernels that turn decoded planes into samples."""
