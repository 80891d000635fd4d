"""Size, fidelity and time of image codecs, for `nncodec compare` and the benchmark."""
