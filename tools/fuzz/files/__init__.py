"""Whole files, damaged and given right checksums, through the package."""
