"""CPN main profile: chooses between exact and lossy coding, and the settings of either."""

from functools import cached_property

from pillow_nncodec.cpn.main.exact import code_change, code_exactly, find_colours
from pillow_nncodec.cpn.main.layout import GATE_SHIFT, INHERITING, MATCHING, MAX_ENTRIES, PRIMING
from pillow_nncodec.cpn.main.pixel_keys import Keys
from pillow_nncodec.cpn.main.quantiser import EXACT_COLOURS, Quantiser
from pillow_nncodec.cpn.main.survey import sameness
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Colour, Picture, Samples
from pillow_nncodec.profile import Coded

_NOISY = 0.08  # less sameness than this, and looking for repeats does not pay


class Encoder:
    def __init__(self, picture: Picture, options: Options, previous: Samples | None) -> None:
        if picture.bands > 4:
            raise ValueError(f"CPN holds at most 4 bands, not {picture.bands}: save this as HPCA")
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

    def _or_exact(self, lossy: Coded) -> Coded:
        """The exact coding instead, if that is allowed and no larger."""
        if self._colours is None or len(self._colours) > (self._options.colors or MAX_ENTRIES):
            return lossy
        if lossy.squared_error == 0:
            return self._exact
        return min(self._exact, lossy, key=_size)

    @cached_property
    def _colours(self) -> Keys | None:
        return find_colours(self._picture.samples, self._colour_limit, self._options.threads)

    @cached_property
    def _sameness(self) -> float:
        return sameness(self._picture.samples)

    @cached_property
    def _quantiser(self) -> Quantiser:
        return Quantiser(self._picture, self._options, self._sameness)

    @cached_property
    def _exact(self) -> Coded:
        picture, colours, threads = self._picture, self._colours, self._options.threads
        assert colours is not None
        effort = self._options.effort
        gate = (0 if effort < 4 else 1 if effort < 7 else 2) << GATE_SHIFT
        trials = [MATCHING | gate if self._sameness > _NOISY else 0]
        if effort >= 7:
            trials = [MATCHING | gate, 0]
        found = []
        if self._previous is not None:
            changes = [INHERITING | PRIMING, INHERITING, PRIMING, 0]
            found = [
                code_change(picture, self._previous, colours, MATCHING | gate | extra, threads) for extra in changes
            ]
        found += [code_exactly(picture, colours, settings, threads) for settings in trials]
        return min(filter(None, found), key=_size)


def _size(coded: Coded) -> int:
    return sum(section.size for sections in (coded.model, *coded.tiles) for section in sections)
