"""How the lossy encoder trades error for bits."""

from typing import NamedTuple

_CAREFUL_EFFORT = 3  # from here on each choice is costed by the contexts


class Tuning(NamedTuple):
    """Errors are relative to the winners'."""

    lambda_: float  # the error that one bit is worth
    masking: float  # if not zero, smooth areas get the full lambda only from a texture of one over this
    pull: float  # of a pixel's target toward its later neighbours
    lookahead: float  # the bits that a pixel is taken to save a later neighbour by having its winner
    frequency_power: float  # a colour's importance is its frequency to this power; below 1 spreads the entries out
    excess: float  # the error that this lambda usually adds, for which a table made to a target leaves room
    greedy: bool = False  # indices are chosen by rule of thumb, without asking the contexts


# By tune, and whether the picture is a graphic. The values are empirical. They differ for these reasons:
# - "visual" has less lambda, pull and lookahead, which smear smooth areas into streaks, and masks what remains.
# - "visual" gives rare colours more entries, as a small area in the wrong hue shows more than its error says.
# - A graphic's rate lies in its repeats, which a changed pixel breaks. So it trades less, and adds almost no error.
_TUNINGS = {
    ("psnr", False): Tuning(lambda_=1, masking=0, pull=0.35, lookahead=1.1, frequency_power=0.5, excess=0.33),
    ("psnr", True): Tuning(lambda_=0.8, masking=0, pull=0.25, lookahead=0.5, frequency_power=0.5, excess=0.03),
    ("visual", False): Tuning(lambda_=0.5, masking=0.5, pull=0.1, lookahead=0, frequency_power=0.33, excess=0.06),
    ("visual", True): Tuning(lambda_=0.3, masking=0.5, pull=0, lookahead=0, frequency_power=0.33, excess=0.03),
}


def tuning_for(tune: str, is_graphic: bool, effort: int) -> Tuning:
    tuning = _TUNINGS[tune, is_graphic]
    if effort >= _CAREFUL_EFFORT or is_graphic:  # a rule of thumb would spoil a graphic's matches
        return tuning
    return tuning._replace(greedy=True)
