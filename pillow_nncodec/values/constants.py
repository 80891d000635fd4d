"""Numbers of spec/values.md that the kernels and the Python around them agree on."""

from typing import Final

VALUES_KIND: Final = ord("U")
EXTRAS_KIND: Final = ord("X")

# V2: the model's flags.
STORES_16_BITS: Final = 1
HAS_EXTRAS: Final = 2
MAP_PER_BAND: Final = 4
MASK_PER_BAND: Final = 8
KNOWN_FLAGS: Final = 15

# V8: how a map turns a number into a sample.
INTEGER: Final = 0
TABLE: Final = 1
COMPANDED: Final = 2
SCALED: Final = 3
SCALED_WITH_TWO_ZEROS: Final = 4

MAP_FIELDS: Final = 9
MAX_ORDER: Final = 7  # V9. Each order doubles the noise, so higher ones gain nothing
MAX_SHIFT: Final = 63
MAX_EXPONENT: Final = 2047  # the highest that binary64 has, with its bias
MAX_ENTRIES: Final = 1 << 20  # V4
MAX_CLASSES: Final = 255
