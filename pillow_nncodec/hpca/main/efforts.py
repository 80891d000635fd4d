"""What each `effort` searches. `search.state.Effort` explains the fields."""

PLAIN = {
    "rd_lambda": 0.31,
    "secondary_lambda": 0.31,
    "block_penalty": 0.5,
    "refined": 0,
    "ccp_tries": 1,
    "whole_bias": 0,
    "split_threshold": 3,
    "halves_margin": 0.1,
    "second_look": 0,
    "ccp_threshold": 2.5,
}
# Up to the default, a few percent of the bytes are given up for fewer blocks, which decode a quarter faster.
_QUICK = dict(PLAIN, block_penalty=1.5, whole_bias=0.7, split_threshold=8, ccp_threshold=4)
# A wide search finds more ways to save a bit, and does best with a finer step and dearer bits.
_WIDE = dict(PLAIN, rd_lambda=0.36, secondary_lambda=0.36, block_penalty=0.1, halves_margin=100, ccp_threshold=0)
EFFORTS = {
    1: dict(_QUICK, shortlist=1, finalists=1, split_margin=0, whole_bias=2.4, ccp_threshold=15),
    2: dict(_QUICK, shortlist=1, finalists=1, split_margin=0.4),
    3: dict(_QUICK, shortlist=2, finalists=1, split_margin=0.8),
    4: dict(_QUICK, shortlist=3, finalists=1, split_margin=1.2),
    5: dict(_QUICK, shortlist=4, finalists=2, split_margin=1.5),
    6: dict(PLAIN, shortlist=4, finalists=2, split_margin=2.2, block_penalty=0.9, whole_bias=0.3),
    7: dict(PLAIN, shortlist=6, finalists=3, split_margin=2.8, ccp_tries=2, halves_margin=0.3),
    8: dict(_WIDE, shortlist=8, finalists=4, refined=1, split_margin=3.6, ccp_tries=4, second_look=3),
    9: dict(_WIDE, shortlist=14, finalists=8, refined=2, split_margin=5, ccp_tries=8, second_look=5, split_threshold=2),
}
