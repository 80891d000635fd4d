"""Setting the price of a bit row by row, so that a tile ends with the error that it is allowed."""

from cython import cfunc, nogil

from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, f64, i32, void


class Steering(Struct):
    active: bint
    price: f64  # to start from, or throughout if not active
    allowance: f64  # the error still to add to the winners'
    ahead: f64  # the winners' error in the rows to come
    added: f64  # error, in recent rows
    paid: f64  # for that: the price times the winners' error


@cfunc
@nogil
def start_steering(steering: Ref[Steering], row_errors: Ptr[f64], height: i32) -> void:
    """The first three fields are filled in. The last two start with a guess."""
    steering.ahead = 0
    for y in range(height):
        steering.ahead += row_errors[y]
    steering.added, steering.paid = steering.allowance / 16, steering.price * steering.ahead / 16


@cfunc
@nogil
def next_price(steering: Ref[Steering]) -> f64:
    if not (steering.active and steering.added > 0 and steering.ahead > 0):
        return steering.price
    return min(max(steering.allowance, 0) / steering.ahead * steering.paid / steering.added, 4 * steering.price)


@cfunc
@nogil
def note_row(steering: Ref[Steering], price: f64, winners_error: f64, error: f64) -> void:
    keep = 1 - winners_error / (steering.ahead + 1)
    steering.allowance -= error - winners_error
    steering.ahead -= winners_error
    steering.added = steering.added * keep + max(error - winners_error, 0)
    steering.paid = steering.paid * keep + price * winners_error
