"""The samples that a mask stands for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.picture import Samples
from pillow_nncodec.values.constants import MAX_CLASSES
from pillow_nncodec.values.encoding.parts import NO_WORDS, Part, Words, aligned, patterns_of
from pillow_nncodec.values.encoding.survey_vector_kernels import classify

_SLAB = 1 << 20  # samples compared at a time


class Missing(NamedTuple):
    mask: NDArray[np.uint8]  # (height, width, 1 or bands): 0 for a sample that is present, or else its class
    patterns: Words  # the bits of each class, from 1. A sample with others is kept too, at a higher cost


def missing_of(
    samples: Samples, marks: Sequence[float] = (), padding: NDArray[np.bool_] | None = None
) -> Missing | None:
    """NaNs, infinities, samples equal to a mark, and those under `padding`, which all have one value."""
    is_float, has_padding = samples.dtype.kind == "f", padding is not None and padding.any()
    if not (is_float or len(marks) or has_padding):
        return None
    mask, patterns = np.zeros(samples.shape, np.uint8), NO_WORDS
    if padding is not None and has_padding:
        np.copyto(mask, padding)
        patterns = patterns_of(np.array([samples[np.unravel_index(mask.argmax(), mask.shape)]]))
    return _classified(samples, mask, patterns, mark_patterns(marks, samples.dtype), is_float)


def with_classes(samples: Samples, missing: Missing | None, patterns: Words) -> Missing | None:
    """Samples with these patterns are in the mask too."""
    if missing is None:
        return _classified(samples, np.zeros(samples.shape, np.uint8), NO_WORDS, patterns, False)
    return _classified(samples, np.broadcast_to(missing.mask, samples.shape).copy(), missing.patterns, patterns, False)


def mark_patterns(marks: Sequence[float], dtype: np.dtype[Any]) -> Words:
    """Both zeros of a float equal a mark of 0."""
    both = [*marks, *([0.0, -0.0] if dtype.kind == "f" and 0 in marks else [])]
    return np.unique(patterns_of(np.array(both, dtype)))[:MAX_CLASSES]


def part_of(samples: Samples, missing: Missing | None) -> Part:
    return Part(aligned(samples), *(missing or ()))


def _classified(
    samples: Samples, mask: NDArray[np.uint8], known: Words, wanted: Words, is_float: bool
) -> Missing | None:
    patterns = fastest(classify)(Part(aligned(samples), None, known), wanted, is_float, mask)
    if not len(patterns):
        return None
    rows = max(_SLAB // mask[0].size, 1)
    slabs = (mask[top : top + rows] for top in range(0, len(mask), rows))
    is_shared = mask.shape[2] > 1 and all((slab == slab[:, :, :1]).all() for slab in slabs)
    return Missing(mask[:, :, :1].copy() if is_shared else mask, patterns)
