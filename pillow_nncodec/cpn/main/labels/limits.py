"""The numbers that the encoder and the decoder of label volumes share."""

from typing import Final

LABELS_METHOD: Final = 0  # L1: the only one so far
LONGEST_TILE_SIDE: Final = 4096  # L3
