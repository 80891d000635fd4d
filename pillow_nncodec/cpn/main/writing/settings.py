"""The encoder's choice of a frame's settings."""

from collections.abc import Callable

from pillow_nncodec.cpn.main.layout import GATE_SHIFT, MATCHING, SHARP, SMOOTH
from pillow_nncodec.cpn.main.writing.survey import busiest_band, repetition, sameness
from pillow_nncodec.picture import Samples

_GATE_OF_EFFORT = (0, 0, 0, 1, 1, 1, 2, 2, 3)
_REPETITIVE = 0.15
_MATCHING_GAIN = 1.05  # on a band; over the whole picture there is more to find
_WORTH_A_TRIAL = 1 << 16  # pixels


def matching(effort: int) -> int:
    return MATCHING | _GATE_OF_EFFORT[effort - 1] << GATE_SHIFT


def exact_settings(samples: Samples, effort: int, size_of: Callable[[Samples, int], int]) -> list[int]:
    """The settings worth trying in full. `size_of` codes some of the samples with given settings.

    Matching takes nearly twice as long to code and to decode, so at the usual efforts it must show a gain.
    """
    if effort >= 7:
        return [matching(effort), SHARP, SMOOTH]
    if sameness(samples) < 0.4 and repetition(samples) < _REPETITIVE:
        return [SMOOTH]
    if effort == 6 or samples.shape[0] * samples.shape[1] < _WORTH_A_TRIAL:
        return [matching(effort)]
    band = busiest_band(samples)
    pays = size_of(band, SHARP) > _MATCHING_GAIN * size_of(band, matching(effort))
    return [matching(effort) if pays else SHARP]


def lossy_settings(samples: Samples, effort: int) -> int:
    is_graphic = sameness(samples) > (0.4 if effort >= 7 else 0.8) or repetition(samples) > _REPETITIVE
    return matching(effort) if is_graphic else SMOOTH
