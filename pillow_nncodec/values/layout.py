"""The values and extras sections, as the encoder builds them. `model` and `joining` read them."""

from construct import Bytes, GreedyBytes, Int8ub, Struct, this

from pillow_nncodec.container.fields import Uvar

VALUES = Struct(
    "flags" / Int8ub,
    "classes" / Int8ub,
    "markers" / Int8ub,
    "entries" / Uvar,
    "patterns" / Bytes((this.classes + 2 * this.markers) * this._params.sample_bytes),
    "stream" / GreedyBytes,
)
EXTRAS = Struct(
    "count" / Uvar,
    "exceptions_length" / Uvar,
    "exceptions" / Bytes(this.exceptions_length),
    "raw_bits" / GreedyBytes,
)
