"""Kernels with which the encoder chooses blocks, classes and levels."""
