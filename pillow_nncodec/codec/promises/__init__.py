"""The fidelity promises: `max_error`, `psnr` and `max_bytes`."""
