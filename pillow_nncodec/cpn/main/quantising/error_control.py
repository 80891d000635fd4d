"""Setting lambda row by row, so that a tile ends with the error that it is allowed."""

from cython import cfunc, nogil

from pillow_nncodec.native.c import Ptr, Ref, Struct, bint, f64, i32, void


class ErrorControl(Struct):
    active: bint
    lambda_: f64  # to start from, or throughout if not active
    allowance: f64  # the error still to add to the winners'
    ahead: f64  # the winners' error in the rows to come
    added: f64  # error, in recent rows
    paid: f64  # for that: lambda times the winners' error


@cfunc
@nogil
def start_control(control: Ref[ErrorControl], row_errors: Ptr[f64], height: i32) -> void:
    """The first three fields are filled in. The last two start as if a sixteenth of the tile had gone to plan."""
    control.ahead = 0
    for y in range(height):
        control.ahead += row_errors[y]
    control.added, control.paid = control.allowance / 16, control.lambda_ * control.ahead / 16


@cfunc
@nogil
def next_lambda(control: Ref[ErrorControl]) -> f64:
    if not (control.active and control.added > 0 and control.ahead > 0):
        return control.lambda_
    return min(max(control.allowance, 0) / control.ahead * control.paid / control.added, 4 * control.lambda_)


@cfunc
@nogil
def note_row(control: Ref[ErrorControl], lambda_: f64, winners_error: f64, error: f64) -> void:
    keep = 1 - winners_error / (control.ahead + 1)
    control.allowance -= error - winners_error
    control.ahead -= winners_error
    control.added = control.added * keep + max(error - winners_error, 0)
    control.paid = control.paid * keep + lambda_ * winners_error
