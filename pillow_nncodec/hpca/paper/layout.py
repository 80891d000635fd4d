"""A tile's four sections. The last three are parsed with the sizes that the core states for their two fields."""

from construct import Array, Bytes, Int8ub, Struct, this

from pillow_nncodec.container.fields import Uvar

_FIRST, _SECOND = Bytes(this._.first), Bytes(this._.second)

PARAMETERS = Struct(
    "block_size" / Uvar,
    "colour_block_size" / Uvar,
    "components" / Int8ub,
    "steps" / Bytes(this.components),
    "ranks" / Array(this.components, Uvar),
)
EIGENVECTORS = Struct("colour_eigenvectors" / _FIRST, "block_eigenvectors" / _SECOND)
MEANS = Struct("colour_means" / _FIRST, "block_means" / _SECOND)
COEFFICIENTS = Struct("scales" / _FIRST, "coefficients" / _SECOND)
