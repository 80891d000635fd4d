"""The encoder's choice of a frame's method."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.layout import COPYING, MATCHING, SHARP, SMOOTH, TWO_TONE
from pillow_nncodec.cpn.main.tables.table import Table
from pillow_nncodec.cpn.main.writing.streams import count_copies, modelled_section, plan_for
from pillow_nncodec.cpn.main.writing.writing_vector_kernels import tally_escapes
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.survey import Content, Survey

_tally_escapes = fastest(tally_escapes)
_REPETITIVE = 0.15  # the share of busy stretches seen before, above which a picture is a graphic
_RESTLESS = 0.6  # the share of pixels that differ from the one before, in a photograph
_DITHERED = 0.25  # and the least in a dithered picture
_MANY_ENTRIES = 200  # with fewer, escapes repeat by chance
_NEEDED_REPEATS = 0.2  # the share of escapes seen before, from which a photograph is worth searching for copies
_WORTH_THE_WAIT = 1.02  # how many times smaller a slower method must be, on a band
_WORTH_A_SEARCH = 0.95  # TWO_TONE is no slower, and a band flatters COPYING, which learns sooner
_ICON_PIXELS = 64 * 64  # a trial would triple their time, and without copies COPYING seldom wins it
_TRIAL_EFFORT = 7  # from here on size alone counts


def exact_methods(indices: NDArray[np.uint16], table: Table, effort: int) -> list[int]:
    """The methods worth trying in full, going by some of the picture's indices.

    COPYING decodes soonest, and suits all but photographs, dither and scans in two tones.
    """
    plain = TWO_TONE if len(table) == 2 else SHARP
    if effort >= _TRIAL_EFFORT:
        return [COPYING, MATCHING, plain, SMOOTH]
    if plain == SHARP:
        changes, escapes, repeats = _tally_escapes(indices)
        is_restless = changes > _RESTLESS * indices.size
        has_many = len(table) >= _MANY_ENTRIES
        if changes <= _DITHERED * indices.size or (has_many and repeats > _NEEDED_REPEATS * escapes):
            return [COPYING]
        if has_many and is_restless:
            return [SMOOTH]
        plain = SMOOTH if is_restless else SHARP
    band = _busiest_band(indices)
    plan = plan_for(band, COPYING, effort)
    if indices.size <= _ICON_PIXELS and not count_copies(plan):
        return [plain]
    plain_size, size = (len(modelled_section(band, table, each, plan=plan).payload) for each in (plain, COPYING))
    margin = _WORTH_A_SEARCH if plain == TWO_TONE else _WORTH_THE_WAIT
    return [plain if size >= margin * plain_size else COPYING]


def lossy_method(survey: Survey) -> int:
    return MATCHING if survey.content == Content.GRAPHIC or survey.recurrence > _REPETITIVE else SMOOTH


def _busiest_band(indices: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """A few percent of the picture, from where it changes most."""
    if indices.size <= _ICON_PIXELS:
        return indices
    height, width = indices.shape
    rows, columns = min(max(height // 24, 32), height, 64), min(width, 2048)
    middle = indices[:, (width - columns) // 2 :][:, :columns]
    tops = np.arange(16) * (height - rows) // 15
    probes = middle[tops[:, None] + np.arange(1, 6, 2) * rows // 6].reshape(len(tops), -1)
    top = tops[np.count_nonzero(probes[:, 1:] != probes[:, :-1], axis=1).argmax()]
    return np.ascontiguousarray(middle[top : top + rows])
