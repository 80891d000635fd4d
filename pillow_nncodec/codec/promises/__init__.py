"""The fidelity promises: `quality`, `max_error`, `psnr` and `max_bytes`."""
