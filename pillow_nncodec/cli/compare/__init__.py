"""`nncodec compare`: the formats side by side on the user's own images."""
