"""Samples of any type as numbers."""

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import FLOAT16, FLOAT32, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64
from pillow_nncodec.native.arithmetic import half_value
from pillow_nncodec.native.c import Ptr, bint, cast, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64


@cfunc
@inline
@nogil
def value_at(sample: Ptr[u8], sample_type: i32) -> f64:
    value: f64
    if sample_type == UINT8:
        value = sample[0]
    elif sample_type == UINT16:
        value = cast(Ptr[u16], sample)[0]
    elif sample_type == INT16:
        value = cast(Ptr[i16], sample)[0]
    elif sample_type == INT8:
        value = cast(Ptr[i8], sample)[0]
    elif sample_type == UINT32:
        value = cast(Ptr[u32], sample)[0]
    elif sample_type == INT32:
        value = cast(Ptr[i32], sample)[0]
    elif sample_type == UINT64:
        value = cast(Ptr[u64], sample)[0]
    elif sample_type == INT64:
        value = cast(Ptr[i64], sample)[0]
    elif sample_type == FLOAT16:
        value = half_value(cast(Ptr[u16], sample)[0])
    elif sample_type == FLOAT32:
        value = cast(Ptr[f32], sample)[0]
    else:
        value = cast(Ptr[f64], sample)[0]
    return value


@cfunc
@inline
@nogil
def is_finite(value: f64) -> bint:
    return value - value == 0
