"""Readers and writers of pixels, for the formats that are not ours."""
