"""A cheap order for a table's entries."""

from cython import cfunc, inline, nogil

from pillow_nncodec.native.arithmetic import magnitude, packed_cost
from pillow_nncodec.native.c import Ptr, f32, i32, void


@cfunc
@inline
@nogil
def step_cost(step: i32) -> f32:
    """About 2 to the power of its bits, so a product of these compares as a sum of bits does."""
    return 1 + 2 * magnitude(step)


@cfunc
@nogil
def cheapest_step(a: Ptr[i32], b: Ptr[i32], c: Ptr[i32], d: Ptr[i32], choices: i32, window: i32) -> i32:
    """From the entry just before these four bands to one of the next `choices`."""
    a0, b0, c0, d0 = a[-1], b[-1], c[-1], d[-1]
    best: i32 = 0x7FFFFFFF
    for at in range(choices):
        cost = step_cost(a[at] - a0) * step_cost(b[at] - b0) * step_cost(c[at] - c0) * step_cost(d[at] - d0)
        best = min(best, packed_cost(cost, at, window))
    return best & (window - 1)


@cfunc
@nogil
def chain(bands: Ptr[i32], order: Ptr[i32], count: i32, window: i32) -> void:
    """Change `order` so that each entry is the cheapest step from the one before, among the next `window`.

    `bands` holds four, one after another. `window` is a power of two.
    """
    for done in range(1, count - 1):
        at = bands + done
        best = cheapest_step(at, at + count, at + 2 * count, at + 3 * count, min(window, count - done), window)
        for band in range(4):
            at[band * count], at[band * count + best] = at[band * count + best], at[band * count]
        order[done], order[done + best] = order[done + best], order[done]
