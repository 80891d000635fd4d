"""The encoder's choice of a frame's method."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.layout import MATCHING, SHARP, SMOOTH, TWO_TONE
from pillow_nncodec.cpn.main.tables.table import Table
from pillow_nncodec.cpn.main.writing.streams import modelled_section
from pillow_nncodec.cpn.main.writing.writing_vector_kernels import tally_escapes
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.survey import Content, Survey

_tally_escapes = fastest(tally_escapes)
_REPETITIVE = 0.15  # the share of busy stretches seen before, above which a picture is a graphic
_RESTLESS = 0.6  # the share of pixels that differ from the one before, in a photograph
_WORTH_A_TRIAL = 1 << 16  # pixels
_MANY_ENTRIES = 200  # with fewer, escapes repeat by chance, and cost less than the flags
_NEEDED_REPEATS = (0.6, 0.5, 0.4, 0.3, 0.2, 0.1)  # by effort. Matching saves about half of this share of the bytes
_NEEDED_GAIN = {SHARP: 1.05, TWO_TONE: 1.2}  # on a band; over the whole picture there is more to find


def exact_methods(indices: NDArray[np.uint16], table: Table, effort: int) -> list[int]:
    """The models worth trying in full, going by some of the picture's indices.

    Matching takes half as long again to code and to decode, so at the usual efforts it must promise a gain.
    """
    plain = TWO_TONE if len(table) == 2 else SHARP
    if effort > len(_NEEDED_REPEATS):
        return [MATCHING, plain, SMOOTH]
    if len(table) >= _MANY_ENTRIES:
        changes, escapes, repeats = _tally_escapes(indices)
        if repeats > _NEEDED_REPEATS[effort - 1] * escapes:
            return [MATCHING]
        return [SMOOTH if changes > _RESTLESS * indices.size else SHARP]
    if indices.size < _WORTH_A_TRIAL:
        return [MATCHING]
    band = _busiest_band(indices)
    plain_size, matching_size = (len(modelled_section(band, table, method).payload) for method in (plain, MATCHING))
    return [MATCHING if plain_size > _NEEDED_GAIN[plain] * matching_size else plain]


def lossy_method(survey: Survey) -> int:
    return MATCHING if survey.content == Content.GRAPHIC or survey.recurrence > _REPETITIVE else SMOOTH


def _busiest_band(indices: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """A few percent of the picture, from where it changes most."""
    height, width = indices.shape
    rows, columns = min(max(height // 24, 32), height, 64), min(width, 2048)
    middle = indices[:, (width - columns) // 2 :][:, :columns]
    tops = np.arange(16) * (height - rows) // 15
    probes = middle[tops[:, None] + np.arange(1, 6, 2) * rows // 6].reshape(len(tops), -1)
    top = tops[np.count_nonzero(probes[:, 1:] != probes[:, :-1], axis=1).argmax()]
    return np.ascontiguousarray(middle[top : top + rows])
