"""The fields of the predicted method's `body`."""

from typing import Annotated

from cython import cfunc, nogil

from pillow_nncodec.bound.constants import MAX_HISTORY, MAX_RATE, STREAMS
from pillow_nncodec.bound.predicted.state import PredictedCoder
from pillow_nncodec.core.faults import BAD_HISTORY_OR_RATE, BAD_PREDICTION_FIELDS, OK, STREAMS_OVERRUN
from pillow_nncodec.core.fields import fields_of, read_bytes, read_u8, read_uvar
from pillow_nncodec.core.interface import Payload
from pillow_nncodec.entropy.range_coder import start_coder
from pillow_nncodec.entropy.sequences import start_sequence
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, array, declare, i32, i64, void


class PredictedBody(Struct):
    weights: Payload
    streams: Annotated[Ptr[Payload], STREAMS]


@cfunc
@nogil
def read_predicted_body(body: Ref[PredictedBody], payload: Ref[Payload], coder: Ref[PredictedCoder]) -> i32:
    """B12 to B14. The settings go into `coder`."""
    fields, lengths = fields_of(payload), declare(array(i64, STREAMS - 1))
    coder.history = read_u8(address(fields))
    coder.rate = read_u8(address(fields))
    coder.finer_diagonals = read_uvar(address(fields))
    body.weights = read_bytes(address(fields), read_uvar(address(fields)))
    for stream in range(STREAMS - 1):
        lengths[stream] = read_uvar(address(fields))
    if fields.failed:
        return BAD_PREDICTION_FIELDS
    if coder.history > MAX_HISTORY or coder.rate > MAX_RATE:
        return BAD_HISTORY_OR_RATE
    for stream in range(STREAMS - 1):
        body.streams[stream] = read_bytes(address(fields), lengths[stream])
    body.streams[STREAMS - 1] = read_bytes(address(fields), fields.left)
    return STREAMS_OVERRUN if fields.failed else OK


@cfunc
@nogil
def start_reading(body: Ref[PredictedBody], coder: Ref[PredictedCoder]) -> void:
    """B17 and B24: the sequence of weights, and the eight streams."""
    start_sequence(coder.packed_weights, body.weights.data, body.weights.size, True)
    for stream in range(STREAMS):
        start_coder(address(coder.streams.coders[stream]), body.streams[stream].data, body.streams[stream].size, True)
