"""The matched method, for flat and repetitive bands: runs, copies of likely pixels, and literals."""
