"""What each step of decoding is charged, in the units of `core.arena`: nanoseconds, on the slowest streams."""

from typing import Final

# For a frame or a tile.
SETUP_WORK: Final = 2000
WEIGHT_WORK: Final = 2  # each 8 bytes of starting weights
LIST_BIT_WORK: Final = 16  # each bit of each value in a list
NODE_GROWTH_WORK: Final = 300  # each node of a tree
SORT_WORK: Final = 40  # each entry, for each node above it

# For the frame before.
LOOK_UP_WORK: Final = 16  # each pixel that is looked up in the set of colours
PROBE_WORK: Final = 2  # each collision there
LEAF_WORK: Final = 150  # each colour's way down the tree

# For the indices. Every pixel is also charged one unit, and one for every two of its bytes.
ROW_WORK: Final = 40
RUN_WORK: Final = 50
SPAN_SHIFT: Final = 2  # a unit for four places of a span, which is measured anew for every run, however short
UNIFORM_WORK: Final = 10
TONE_WORK: Final = 16
GATE_WORK: Final = 16  # each pixel with MATCHING
SEARCH_WORK: Final = 70  # each search for a better source, which may miss the cache
FLAG_WORK: Final = 22
NODE_WORK: Final = 50  # each node of an escape
ENTRIES_SHIFT: Final = 8  # and a unit for 256 entries, as the nodes of a large table miss the cache
COPY_WORK: Final = 1500  # each copy's fields, and the columns that it takes over
SEGMENT_WORK: Final = 30  # each stretch of a row that is copied, or that lies between copies

# For label volumes. Every voxel is also charged one unit.
LABEL_ROW_WORK: Final = 40
LABEL_FLAG_WORK: Final = 30  # each decision but those below
BREAK_WORK: Final = 16  # each bit of a span that ends early
FAR_WORK: Final = 4  # each place further off that is looked at
NEW_LABEL_WORK: Final = 150

PIECE: Final = 1024  # pixels of a row between two checks of the budget: a row alone could take minutes
