"""Pictures to files and back: what is the same for every profile."""
