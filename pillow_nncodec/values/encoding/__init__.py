"""The kernels and the estimates behind a split."""
