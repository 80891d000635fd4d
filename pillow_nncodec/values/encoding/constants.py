"""Sizes that the encoder's kernels and the Python around them agree on."""

from typing import Final

MOST_ENTRIES: Final = 1 << 16  # in a table that the encoder writes; more would need raw bits
SLOT_BITS: Final = 18  # so the hash table is at most a quarter full
SLOTS: Final = 1 << SLOT_BITS
MOST_FOUND_CLASSES: Final = 64  # each costs a comparison. Any further NaNs become exceptions
UNFIT: Final = 255  # in place of a sample's count of raw bits: its map cannot give it
