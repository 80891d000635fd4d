"""A chunk of a Zarr array as one complete file, for the codecs of both Zarr versions."""
