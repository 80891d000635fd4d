"""Lossy encoding: training the network, and choosing each pixel's index."""
