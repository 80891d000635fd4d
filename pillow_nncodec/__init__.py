"""Two image formats for Pillow: CPN for graphics, HPCA for photos and multi-band data."""
