"""The competitive layer's loops. Vectors have four axes, and arrays hold one axis after another."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.native.arithmetic import packed_cost
from pillow_nncodec.native.c import (
    Ptr,
    array,
    bint,
    cast,
    declare,
    f32,
    i32,
    isize,
    readable,
    sqrtf,
    u16,
    writable,
)

AXES: Final = 4
BATCH: Final = 64  # inputs searched together: as many as stay in vector registers


@cfunc
@inline
@nogil
def squared_length(a: f32, b: f32, c: f32, d: f32) -> f32:
    return a * a + b * b + c * c + d * d


@cfunc
@inline
@nogil
def mask_for(neurons: i32) -> i32:
    """The low bits of a distance that `packed_cost` gives to the neuron's number."""
    mask: i32 = 0
    while mask < neurons - 1:
        mask = 2 * mask + 1
    return mask


def learn_online(weights: object, neurons: i32, inputs: object, rates: object, count: isize, unit: bint) -> None:
    """Move each input's winner toward it by that input's rate; with `unit`, then scale it to length one."""
    w = cast(Ptr[f32], writable(weights, 4 * AXES * neurons))
    x = cast(Ptr[f32], readable(inputs, 4 * AXES * count))
    rate = cast(Ptr[f32], readable(rates, 4 * count))
    w1, w2, w3 = w + neurons, w + 2 * neurons, w + 3 * neurons
    mask = mask_for(neurons)
    with nogil:
        for step in range(count):
            a, b, c, d = x[step], x[count + step], x[2 * count + step], x[3 * count + step]
            best: i32 = 0x7FFFFFFF
            for n in range(neurons):
                best = min(best, packed_cost(squared_length(w[n] - a, w1[n] - b, w2[n] - c, w3[n] - d), n, mask + 1))
            best &= mask
            for axis in range(AXES):
                w[axis * neurons + best] += rate[step] * (x[axis * count + step] - w[axis * neurons + best])
            if unit and (squared := squared_length(w[best], w1[best], w2[best], w3[best])) > 0:
                for axis in range(AXES):
                    w[axis * neurons + best] /= sqrtf(squared)


def find_winners(weights: object, neurons: i32, inputs: object, winners: object, count: isize) -> None:
    """`count` is a multiple of BATCH."""
    w = cast(Ptr[f32], readable(weights, 4 * AXES * neurons))
    x = cast(Ptr[f32], readable(inputs, 4 * AXES * count))
    out = cast(Ptr[u16], writable(winners, 2 * count))
    best = declare(array(i32, BATCH))
    mask = mask_for(neurons)
    with nogil:
        for batch in range(count // BATCH):
            x0 = x + batch * BATCH
            x1, x2, x3 = x0 + count, x0 + 2 * count, x0 + 3 * count
            for i in range(BATCH):
                best[i] = 0x7FFFFFFF
            for n in range(neurons):
                a, b, c, d = w[n], w[neurons + n], w[2 * neurons + n], w[3 * neurons + n]
                for i in range(BATCH):
                    best[i] = min(
                        best[i], packed_cost(squared_length(x0[i] - a, x1[i] - b, x2[i] - c, x3[i] - d), n, mask + 1)
                    )
            for i in range(BATCH):
                out[batch * BATCH + i] = best[i] & mask
