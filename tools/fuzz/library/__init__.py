"""libFuzzer on the whole C library."""
