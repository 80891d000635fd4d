"""What each `effort` searches."""

from typing import NamedTuple


class Effort(NamedTuple):
    """Costs are squared errors in steps. `search.state.Effort` has the same fields."""

    bit_price: float = 0.29
    block_price: float = 0.5  # stands for the time that a block takes to decode
    shortlist: float = 3  # classes tried in full
    finalists: float = 1  # of those, how many are quantised
    doubt: float = 1.7  # splits are tried if their log odds are this near the favourite's
    whole_bias: float = 0  # added to the log odds of not splitting
    split_worth: float = 3  # a block that costs less is not split
    halves_margin: float = 0.1  # rectangles are tried if whole and quarters are this close
    gains_worth: float = 2.5  # a block that costs less borrows nothing


# Up to the default, a few percent of the bytes are given up for fewer blocks, which decode a quarter faster.
_QUICK = Effort(bit_price=0.31, block_price=1.5, whole_bias=0.7)
EFFORTS = {
    1: _QUICK._replace(shortlist=1, doubt=0, whole_bias=2.4, gains_worth=15),
    2: _QUICK._replace(shortlist=1, doubt=0.4),
    3: _QUICK._replace(shortlist=2, doubt=0.8),
    4: _QUICK._replace(shortlist=3, doubt=1.3),
    5: _QUICK._replace(shortlist=4, finalists=2, doubt=1.7),
    6: Effort(shortlist=4, finalists=2, doubt=2.2, block_price=0.9, whole_bias=0.3),
    7: Effort(shortlist=5, finalists=2, doubt=2.8),
    8: Effort(shortlist=7, finalists=3, doubt=3.3, block_price=0.3, gains_worth=1),
    9: Effort(shortlist=10, finalists=5, doubt=4, block_price=0.1, gains_worth=1, halves_margin=0.2),
}
