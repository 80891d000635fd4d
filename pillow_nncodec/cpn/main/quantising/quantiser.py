"""Lossy coding: from a quality or an error to a table and a lambda."""

import numpy as np
from numpy.typing import NDArray

from pillow_nncodec.cpn.main.layout import EXACT_COLOURS, SMOOTH
from pillow_nncodec.cpn.main.quantising.design import Design, Designer
from pillow_nncodec.cpn.main.quantising.lossy import LossyCoder
from pillow_nncodec.cpn.main.quantising.tunings import tuning_for
from pillow_nncodec.cpn.main.writing.methods import lossy_method
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Colour, Picture
from pillow_nncodec.profile import Coded, psnr_at

_TOLERANCES = (1, 1.2, 1e9)  # how ill a table may fit before each attempt at a better one
_RECENTRINGS = (0, 0, 0, 0, 0, 1, 2, 4, 8)  # by effort: how often the picture is coded first, to move the entries
_RECENTRING_GAIN = 1.02  # about how many times smaller the first of those, and each doubling, makes the error


class Quantiser:
    def __init__(self, picture: Picture, options: Options) -> None:
        self._colour, self._options = picture.colour, options
        self._most = options.colors or EXACT_COLOURS
        if picture.palette is not None:
            self._most = min(self._most, 256)
            picture = _as_shown(picture, picture.palette)
        self._picture = picture
        self._method = lossy_method(picture.survey)
        self._tuning = tuning_for(options.tune, self._method != SMOOTH, options.effort)
        self._designer = Designer(picture, self._tuning.frequency_power, options.effort, options.threads)
        self._recentrings = _RECENTRINGS[options.effort - 1]
        self._calibration = 0.9  # the error to design for, over the winners' error that results
        self._coder: LossyCoder | None = None  # the one last used

    @property
    def entries(self) -> int:
        return len(self._coder or ())

    def fewest_colours(self, quality: float) -> int:
        return min(round(8 * 2 ** (quality / 25)), self._most)

    def most_colours(self, quality: float) -> int:
        return min(round(8 * 2 ** (0.11 * quality)), self._most)

    def at_quality(self, quality: float | None) -> Coded:
        """With `colors` alone, the table is as large as that allows."""
        if quality is None:
            coder = self._train(self._most, self._most, 0)
        else:
            samples = self._picture.samples
            colours = samples[..., : self._picture.bands - self._picture.colour.has_alpha]
            peak = 255 if samples.itemsize == 1 else int(colours.max()) - int(colours.min())
            error = colours.shape[2] * peak**2 / 10 ** (psnr_at(quality) / 10)
            coder = self._train(self.most_colours(quality), self.fewest_colours(quality), error)
        self._coder = coder
        return coder.code()

    def near(self, mean_squared_error: float) -> Coded:
        """A table that leaves room for the tuning's excess; lambda then makes up the rest."""
        tuning = self._tuning
        wanted = mean_squared_error * self._picture.bands
        ideal = wanted / (1 + tuning.excess)

        def miss(coder: LossyCoder) -> float:
            excess = wanted / max(coder.pixel_error, 1e-9) - 1
            return abs(excess - 1.3 * tuning.excess) / tuning.excess if excess >= 0 else 1e9 - excess

        best = self._coder
        for tolerance in _TOLERANCES:
            if best and miss(best) < tolerance:
                break
            aim = ideal * self._calibration
            coder = self._train(self._most, 1, aim)
            self._calibration = min(max(aim / max(coder.pixel_error, 1e-9), 0.25), 4)
            best = min(best or coder, coder, key=miss)
        assert best is not None
        self._coder = best
        excess = max(wanted / max(best.pixel_error, 1e-9) - 1, 0)
        return best.code(excess)

    def _train(self, most: int, least: int, pixel_error: float) -> LossyCoder:
        def coder_for(design: Design) -> LossyCoder:
            return LossyCoder(self._picture, design, self._colour, self._method, self._tuning, self._options.threads)

        gain = _RECENTRING_GAIN ** self._recentrings.bit_length()
        coder = coder_for(self._designer.design(most, least, pixel_error * gain))
        for _ in range(self._recentrings):
            coder = coder_for(coder.recentred())
        return coder


def _as_shown(picture: Picture, palette: NDArray[np.uint8]) -> Picture:
    samples = palette.take(picture.samples[..., 0], axis=0, mode="clip")
    if picture.colour.has_alpha:
        samples[..., 3] = picture.samples[..., 1]
    return Picture(samples, Colour.RGB_ALPHA)
