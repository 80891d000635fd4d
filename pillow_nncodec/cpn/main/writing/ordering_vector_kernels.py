"""A cheap order for a table's entries."""

from cython import cfunc, inline, nogil

from pillow_nncodec.native.arithmetic import magnitude, ranked
from pillow_nncodec.native.c import (
    Ptr,
    cast,
    f32,
    i32,
    writable,
)


@cfunc
@inline
@nogil
def step_cost(step: i32) -> f32:
    return 1 + 2 * magnitude(step)


@cfunc
@nogil
def cheapest_step(a: Ptr[i32], b: Ptr[i32], c: Ptr[i32], d: Ptr[i32], choices: i32, window: i32) -> i32:
    """From the entry just before these four bands to one of the next `choices`."""
    a0, b0, c0, d0 = a[-1], b[-1], c[-1], d[-1]
    best: i32 = 0x7FFFFFFF
    for at in range(choices):
        cost = step_cost(a[at] - a0) * step_cost(b[at] - b0) * step_cost(c[at] - c0) * step_cost(d[at] - d0)
        best = min(best, ranked(cost, at, window))
    return best & (window - 1)


def chain_entries(values: object, numbers: object, count: i32, window: i32) -> None:
    """Reorder `numbers` so that each entry is the cheapest step from the one before, among the next `window`.

    `values` holds four bands, one after another. `window` is a power of two.
    """
    bands = cast(Ptr[i32], writable(values, 16 * count))
    order = cast(Ptr[i32], writable(numbers, 4 * count))
    with nogil:
        for done in range(1, count - 1):
            at = bands + done
            best = cheapest_step(at, at + count, at + 2 * count, at + 3 * count, min(window, count - done), window)
            for band in range(4):
                at[band * count], at[band * count + best] = at[band * count + best], at[band * count]
            order[done], order[done + best] = order[done + best], order[done]
