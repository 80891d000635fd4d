"""Where each group of weights begins, and the layout of cpn-weights.bin (spec/cpn.md, "Starting weights").

A group's size is the product of the ranges of its context's parts, which the code that uses it spells out.
"""

from typing import Final

GOLOMB_CONTEXTS: Final = 96  # N13: 24 for the unary part, and three for each length from 2 on

# The trained groups of a tile. Each method uses the first so many.
ROW_REPEAT: Final = 0
RUN_WHOLE: Final = ROW_REPEAT + 2 * 16
RUN_LENGTH: Final = RUN_WHOLE + 80 * 16
FLAG_PATTERN: Final = RUN_LENGTH + 16 * GOLOMB_CONTEXTS
PATTERN_BITS: Final = 13  # a flag's rank and 11 neighbours
TWO_TONE_WEIGHTS: Final = FLAG_PATTERN + (1 << PATTERN_BITS)
FLAG_COLOUR: Final = TWO_TONE_WEIGHTS
PLAIN_WEIGHTS: Final = FLAG_COLOUR + 2048  # SMOOTH and SHARP
FLAG_MATCH: Final = PLAIN_WEIGHTS
FLAG_PREVIOUS: Final = FLAG_MATCH + 1024
RUN_PREDICTED: Final = FLAG_PREVIOUS + 1024
MATCHING_WEIGHTS: Final = RUN_PREDICTED + 64 * 16

# Those of a list of entries.
ENTRY_MAGNITUDE: Final = 0
ENTRY_SIGN: Final = ENTRY_MAGNITUDE + 64 * GOLOMB_CONTEXTS
LIST_WEIGHTS: Final = ENTRY_SIGN + 128

# Those of the method COPYING.
SAME_ROW: Final = 0
SPAN_FILLED: Final = SAME_ROW + 16
SPAN_BROKEN: Final = SPAN_FILLED + 32 * 16
FLAG_SHAPE: Final = SPAN_BROKEN + 16 * GOLOMB_CONTEXTS
SHAPE_BITS: Final = 11
FLAG_STEPS: Final = FLAG_SHAPE + (1 << SHAPE_BITS) + 2  # a key picks the first of three
COPY_RECENT: Final = FLAG_STEPS + 3 * 512
COPY_SHAPE: Final = COPY_RECENT + 8
COPY_SHAPE_BITS: Final = 8
COPY_ALIKE: Final = COPY_SHAPE + (1 << COPY_SHAPE_BITS)
COPY_FIELDS: Final = COPY_ALIKE + 2
COPYING_WEIGHTS: Final = COPY_FIELDS + 5 * GOLOMB_CONTEXTS

# Hashed groups, whose contexts name entries or places and so cannot be trained. They are all of one size.
KEYED: Final = 0  # rows, runs and lists
LOCAL: Final = 1
WIDE: Final = 2
HASHED_GROUPS: Final = 3

# The trained groups of an escape, counted in vectors of a weight for each fork of a node.
FORK_WEST: Final = 0
FORK_NORTH: Final = FORK_WEST + 1000  # three cells of ten
FORK_LEAN: Final = FORK_NORTH + 1000
TRAINED_VECTORS: Final = FORK_LEAN + 128
FORK_WEIGHTS: Final = 8 * TRAINED_VECTORS

GATE_BITS: Final = 13

# The file, counted in weights of WEIGHT_BYTES: a signed mean and a variance.
#   SMOOTH | SHARP | MATCHING | TWO_TONE | lists | forks of SMOOTH | of SHARP | of MATCHING | gates | COPYING
WEIGHT_BYTES: Final = 4
TWO_TONE_SET: Final = 2 * PLAIN_WEIGHTS + MATCHING_WEIGHTS
LIST_SET: Final = TWO_TONE_SET + TWO_TONE_WEIGHTS
FORK_SETS: Final = LIST_SET + LIST_WEIGHTS
GATE_SET: Final = FORK_SETS + 3 * FORK_WEIGHTS
COPYING_SET: Final = GATE_SET + (2 << GATE_BITS) // WEIGHT_BYTES  # a gate has two bytes
TRAINED_BYTES: Final = WEIGHT_BYTES * (COPYING_SET + COPYING_WEIGHTS)
