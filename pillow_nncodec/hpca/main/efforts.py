"""What each `effort` searches."""

from typing import NamedTuple


class Effort(NamedTuple):
    """Costs are squared errors in steps. `search.state.Effort` has the same fields."""

    bit_price: float = 0.26
    shortlist: float = 4  # classes tried in full
    finalists: float = 2  # of those, how many are quantised
    smallest_log: float = 2
    split_worth: float = 3
    halves_margin: float = 0.1
    strips_margin: float = 0.01
    filter_spacing: float = 4
    k0: float = 1
    k1: float = 0.7
    k2: float = 0.3
    k3: float = 1.4
    k4: float = 1
    k5: float = 1.1
    k6: float = 0
    k7: float = 0.1


EFFORTS = dict.fromkeys(range(1, 10), Effort())
