"""The limits and fixed-point units of spec/hpca-paper.md."""

from typing import Final

MAX_BLOCK_SIZE: Final = 4096  # HP3
MAX_COMPONENTS: Final = 3  # HP4: Y, Cb and Cr
MAX_EIGENVECTORS: Final = 512  # HP5: so that a sum over them fits 32 bits

CENTRE: Final = 128  # taken from grey and luma, so that every stored value is signed
PLANE_BITS: Final = 4  # fraction bits of a plane's samples
SCALE_BITS: Final = 8  # dropped from coefficient * scale, which then fits 16 bits
SUM_BITS: Final = 9  # dropped from the sum of eigenvector element * scaled coefficient
COLOUR_BITS: Final = 7  # fraction bits of a colour eigenvector

# JPEG's YCbCr to RGB.
MATRIX_BITS: Final = 12
CR_TO_RED: Final = 5743  # 1.402
CB_TO_GREEN: Final = -1410  # -0.344
CR_TO_GREEN: Final = -2925  # -0.714
CB_TO_BLUE: Final = 7258  # 1.772
