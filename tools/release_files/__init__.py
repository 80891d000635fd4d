"""Files and Zarr stores as a release writes them, which every later release must read the same."""
