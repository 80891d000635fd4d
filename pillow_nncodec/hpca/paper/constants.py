"""The limits and fixed-point units of spec/hpca-paper.md."""

from typing import Final

MAX_BLOCK_SIZE: Final = 4096
MAX_EIGENVECTORS: Final = 512  # so that a sum over them fits 32 bits

CENTRE: Final = 128  # taken from grey and luma, so that every stored value is signed
PLANE_BITS: Final = 4  # fraction bits of a plane's samples
SCALE_BITS: Final = 8  # dropped from coefficient * scale
SUM_BITS: Final = 9  # dropped from the sum of eigenvector * scaled coefficient
AXIS_BITS: Final = 7  # fraction bits of a colour eigenvector

# JPEG's YCbCr to RGB.
MATRIX_BITS: Final = 12
CR_TO_RED: Final = 5743
CB_TO_GREEN: Final = -1410
CR_TO_GREEN: Final = -2925
CB_TO_BLUE: Final = 7258

CHUNK: Final = 64  # samples of a block that the decoder sums at once
