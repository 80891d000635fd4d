"""What each `effort` searches. `search.state.Effort` explains the fields."""

THOROUGH = {
    "rd_lambda": 0.29,
    "secondary_lambda": 0.29,
    "block_penalty": 0.5,
    "whole_bias": 0,
    "split_threshold": 3,
    "halves_margin": 0.1,
    "ccp_threshold": 2.5,
}
# Up to the default, a few percent of the bytes are given up for fewer blocks, which decode a quarter faster.
_QUICK = dict(THOROUGH, rd_lambda=0.31, secondary_lambda=0.31, block_penalty=1.5, whole_bias=0.7)
EFFORTS = {
    1: dict(_QUICK, shortlist=1, finalists=1, split_margin=0, whole_bias=2.4, ccp_threshold=15),
    2: dict(_QUICK, shortlist=1, finalists=1, split_margin=0.4),
    3: dict(_QUICK, shortlist=2, finalists=1, split_margin=0.8),
    4: dict(_QUICK, shortlist=3, finalists=1, split_margin=1.3),
    5: dict(_QUICK, shortlist=4, finalists=2, split_margin=1.7),
    6: dict(THOROUGH, shortlist=4, finalists=2, split_margin=2.2, block_penalty=0.9, whole_bias=0.3),
    7: dict(THOROUGH, shortlist=5, finalists=2, split_margin=2.8),
    8: dict(THOROUGH, shortlist=7, finalists=3, split_margin=3.3, block_penalty=0.3, ccp_threshold=1),
    9: dict(THOROUGH, shortlist=10, finalists=5, split_margin=4, block_penalty=0.1, ccp_threshold=1, halves_margin=0.2),
}
