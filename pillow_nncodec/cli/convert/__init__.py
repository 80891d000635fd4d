"""`nncodec convert`: plan the outputs, read frames, fit them to the target format, write."""
