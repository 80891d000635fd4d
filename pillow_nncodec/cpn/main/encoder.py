"""CPN main profile: chooses between exact and lossy coding, and the settings of either."""

from dataclasses import replace
from functools import cached_property

from pillow_nncodec.cpn.main.layout import EXACT_COLOURS, MAX_ENTRIES
from pillow_nncodec.cpn.main.quantising.quantiser import Quantiser
from pillow_nncodec.cpn.main.tables.pixel_keys import Keys
from pillow_nncodec.cpn.main.writing.colours import find_colours
from pillow_nncodec.cpn.main.writing.exact import code_change, code_exactly
from pillow_nncodec.cpn.main.writing.streams import size_of
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Colour, Picture, Samples
from pillow_nncodec.profile import Coded, Traits


class Encoder:
    traits = Traits(max_bands=4, has_exact_mode=True, uses_previous=True, finest_error=4, densest=0.8)

    def __init__(self, picture: Picture, options: Options, previous: Samples | None) -> None:
        self._picture, self._options, self._previous = picture, options, previous
        keeps_any = options.max_error is not None or picture.bands == 1 or picture.colour.has_palette
        self._colour_limit = MAX_ENTRIES if keeps_any else max(EXACT_COLOURS, options.colors or 0)

    def holds_exactly(self) -> bool:
        return self._colours is not None

    def encode(self) -> Coded:
        options, colours = self._options, self._colours
        if colours is not None and len(colours) <= (options.colors or MAX_ENTRIES):
            is_bilevel = self._picture.colour == Colour.BILEVEL
            if options.quality is None or is_bilevel or len(colours) <= self._quantiser.fewest_colours(options.quality):
                return self._exact
        return self._or_exact(self._quantiser.at_quality(options.quality))

    def encode_near(self, mean_squared_error: float) -> Coded:
        return self._or_exact(self._quantiser.near(mean_squared_error))

    def encode_coarse(self, largest_error: float, rung: int) -> Coded:
        """The lossy layer never gives up the colours of large areas, so this limits the table as well."""
        fewest = 3 if self._picture.colour.has_alpha else 1  # clear, opaque and in between
        limited = Encoder(self._picture, replace(self._options, colors=fewest + rung), self._previous).encode()
        return limited if rung else min(limited, self.encode_near(largest_error), key=size_of)

    def _or_exact(self, lossy: Coded) -> Coded:
        """The exact coding instead, if that is allowed and no larger."""
        if self._colours is None or len(self._colours) > (self._options.colors or MAX_ENTRIES):
            return lossy
        if lossy.squared_error == 0:
            return self._exact
        if 4 * self._quantiser.entries < len(self._colours):  # far from exact, so surely smaller
            return lossy
        return min(self._exact, lossy, key=size_of)

    @cached_property
    def _colours(self) -> Keys | None:
        return find_colours(self._picture.samples, self._colour_limit, self._options.threads)

    @cached_property
    def _quantiser(self) -> Quantiser:
        return Quantiser(self._picture, self._options)

    @cached_property
    def _exact(self) -> Coded:
        picture, colours, options = self._picture, self._colours, self._options
        assert colours is not None
        changed = None
        if self._previous is not None:
            changed = code_change(picture, self._previous, colours, options.threads)
        # Using the frame before costs little even after a cut, so only a high effort tries without it too.
        if changed is not None and options.effort < 7:
            return changed
        alone = code_exactly(picture, colours, options.effort, options.threads)
        return min(alone, changed or alone, key=size_of)
