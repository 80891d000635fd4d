"""The ways in which a main profile and the error-bound layer can code one picture. The promises choose among them."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from pillow_nncodec.bound.constants import MAX_ERROR
from pillow_nncodec.bound.encoder import is_matchable, may_gain_from_levels
from pillow_nncodec.bound.layout import Group, Role
from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.bound_coder import BoundCoder, bound_for
from pillow_nncodec.codec.profiles import main_encoder
from pillow_nncodec.codec.stack import CodedGroup, Stack, smallest
from pillow_nncodec.container.header import Header
from pillow_nncodec.options import Bounds, Options
from pillow_nncodec.picture import BASIC_TYPES, Picture, Samples
from pillow_nncodec.profile import Coded, MainEncoder, psnr_at
from pillow_nncodec.survey import Content

_REUSE = 3  # an encoder's analysis serves for errors within this factor of its first
_SMALL_PIXELS = 16 * 16  # headers count for so much that a survey cannot foretell the exact size
_THOROUGH_EFFORT = 7  # from which every exact coding is tried
_DITHERED_PIXELS = 1 << 16  # at over a bit a pixel, a table needs more than these to learn what prediction knows
_ICON_PIXELS = 64 * 64  # up to here, each trial's fixed costs count for more than its pixels
_MASK_ENTRIES = 32  # an icon with no more, and under a bit a pixel, is no photograph
_DRAWN_COLOURS = 0.4  # for each pixel of an icon. A photograph in a round frame mostly has more
_PHOTO_VARIETY = 0.5  # the training graphics have up to 0.25
_BITS_OF_AN_ENTRY = 20, 25  # in an icon, and elsewhere. Prediction wins if it takes fewer for each colour
_NOISY = 0.25  # bits per sample. Above this a photograph's bounded frame is surely smaller than its exact one
_TRIAL_SIDE = 96
_TRIAL_MARGIN = 1.03  # a table learns slowly, so it does a little better on the whole picture than in a trial
# A graphic is a photograph on a flat ground if it has so few bits for each entry, and its detail so seldom recurs.
_BITS_OF_A_USED_ENTRY, _PHOTO_RECURRENCE = 34, 0.05


class Codings:
    """Of 8- or 16-bit samples as they are. Those under `mask` may decode to anything."""

    def __init__(
        self,
        picture: Picture,
        format: str,
        options: Options,
        previous: Samples | None = None,
        mask: Samples | None = None,
    ) -> None:
        self.picture = picture if options.max_error is None else picture.noting(keep_hidden=True)
        self.options, self.previous, self.mask = options, previous, mask
        self.header = Header(format, "main", picture.width, picture.height)
        self.survey = self.picture.survey
        self.bounded = BoundCoder(self.picture, options, mask, alpha_may_be_data=picture.keep_hidden)
        self.traits = main_encoder(format).traits
        self.has_lossy_layer = picture.bands <= self.traits.max_bands
        self.uses_previous = self.traits.uses_previous and self.has_lossy_layer and picture.samples.dtype in BASIC_TYPES
        if options.colors is not None and not self.has_lossy_layer:
            raise ValueError(f"colors applies only to at most {self.traits.max_bands} bands, not {picture.bands}")
        self.roughness: float | None = None  # at the bound, where `within` has measured it
        self._alpha_apart = picture.colour.has_alpha and self.traits.leaves_alpha
        self._tuned: tuple[float, MainEncoder] | None = None

    @property
    def is_always_exact(self) -> bool:
        return self.picture.is_discrete

    @cached_property
    def counted_samples(self) -> float:
        return distortion.counted_samples(self.picture)

    @property
    def level(self) -> float:
        """The error that the traits count as 1. It is larger only where the values are rounded to a grid."""
        return 1

    @cached_property
    def exact(self) -> Stack:
        return self._undivided()

    def _undivided(self) -> Stack:
        """The smaller of the profile's exact coding and the error-bound layer's. One that cannot win is not made."""
        if self._is_icon and self.previous is None and not self.is_thorough and (drawn := self._drawn_icon()):
            return drawn
        if self._is_continuous:
            bounded = self.bounded.alone(0)
            most_entries = 8 * bounded.size // _BITS_OF_AN_ENTRY[not self._is_icon]
            own = self._own_exact(most_entries) if self._profile_may_win() else None
            return smallest([*filter(None, [own]), bounded])
        own = self._own_exact() if self._profile_may_win() else None
        if own and not self._bound_layer_may_win(own):
            return own
        return smallest([*filter(None, [own]), self.bounded.alone(0)])

    @cached_property
    def exact_floor(self) -> float:
        """The exact frame has at least this many bytes. A graphic's cannot be told without coding it."""
        if self._is_small or self.is_always_exact or self._builds_on_previous or self.survey.content == Content.GRAPHIC:
            return 0
        # It may look like a photograph from nearby, and yet repeat itself from afar or use only some values.
        samples = self.picture.samples
        has_order = self.survey.has_recurring_rows or is_matchable(samples) or may_gain_from_levels(samples)
        return 0 if has_order else self.survey.least_exact_size

    @property
    def _is_plain_photo(self) -> bool:
        return not self._builds_on_previous and self.survey.content == Content.PHOTO and bool(self.exact_floor)

    def or_exact(self, lossy: Stack) -> Stack:
        """Asking for less never gives more bytes."""
        return lossy if lossy.size < self.exact_floor else smallest([self.exact, lossy])

    def surely_beats_exact(self, bounded: Stack, max_error: Bounds) -> bool:
        return self._is_plain_photo and 8 * bounded.size > _NOISY * self.picture.samples.size

    def at_quality(self) -> Stack:
        return self._with_alpha(self._encoder.encode()) if self.has_lossy_layer else self._alone_at_quality()

    def alone_near(self, mean_squared_error: float) -> Stack:
        """The error-bound layer, with no base."""
        return self.bounded.near(mean_squared_error)

    def near(self, mean_squared_error: float) -> Stack:
        """The profile's lossy layer."""
        if self._alpha_apart:
            mean_squared_error /= distortion.colour_weight(self.picture)
        if self._tuned is None:
            self._tuned = mean_squared_error, self._encoder
        elif not 1 / _REUSE < mean_squared_error / self._tuned[0] < _REUSE:
            self._tuned = mean_squared_error, self._new_encoder()
        base = self._tuned[1].encode_near(mean_squared_error)
        return self._with_alpha(base, math.floor(bound_for(mean_squared_error)))

    def refined(self, mean_squared_error: float, share: float) -> Stack:
        """With the model that suits this error, and this share of the error."""
        if self._alpha_apart:
            mean_squared_error /= distortion.colour_weight(self.picture)
        base = self._new_encoder().encode_refined(mean_squared_error, share)
        return self._with_alpha(base, math.floor(bound_for(mean_squared_error)))

    def coarse(self, rung: int) -> Stack:
        """The smallest base layer at rung 0, and slightly larger ones above it."""
        worst = max(distortion.peak(self.picture), 1) ** 2
        if not self.has_lossy_layer:
            return self.alone_near(worst / 8**rung)
        base = self._new_encoder().encode_coarse(worst, rung)
        return self._with_alpha(base, math.floor(bound_for(worst / 8**rung)))

    def within(self, max_error: Bounds) -> tuple["Codings", int]:
        """Codings, and the bound that their stacks must keep for this one to hold once they are `joined`."""
        return self, min(int(min(np.atleast_1d(max_error).tolist())), MAX_ERROR)

    @property
    def correctable(self) -> "Codings":
        """The codings of the samples that a base layer holds."""
        return self

    def joined(self, stack: Stack) -> Stack:
        """The whole frame, if these are the codings of a stored frame."""
        return stack

    def _alone_at_quality(self) -> Stack:
        if self.options.quality is None:
            return self.exact
        return self.alone_near(distortion.error_at(self.picture, psnr_at(self.options.quality)))

    @cached_property
    def _encoder(self) -> MainEncoder:
        return self._new_encoder()

    def _new_encoder(self) -> MainEncoder:
        return main_encoder(self.header.format)(self.picture, self.options, self.previous)

    def _with_alpha(self, base: Coded, max_error: int = 0) -> Stack:
        """The profile's layer, and alpha in the error-bound layer if the profile leaves that out."""
        groups = [CodedGroup(Group(Role.BASE, self.picture.bands - self._alpha_apart))]
        if self._alpha_apart:
            alpha = self.picture.samples[:, :, -1]
            is_opaque = alpha.min() == np.iinfo(alpha.dtype).max
            groups.append(CodedGroup(Group(Role.BASE, 1)) if is_opaque else self.bounded.alpha(base.grid, max_error))
        return Stack(base.grid, base, groups, base.exact and not groups[-1].group.max_error)

    def _own_exact(self, most_entries: int | None = None) -> Stack | None:
        coded = self._encoder.encode_exactly(most_entries)
        return self._with_alpha(coded) if coded else None

    @property
    def is_thorough(self) -> bool:
        return self.options.effort >= _THOROUGH_EFFORT

    @property
    def _is_small(self) -> bool:
        return self.picture.width * self.picture.height <= _SMALL_PIXELS

    @property
    def _is_icon(self) -> bool:
        return self.picture.width * self.picture.height <= _ICON_PIXELS

    @property
    def _is_continuous(self) -> bool:
        """Whether prediction comes first. An enlarged photograph has runs like a graphic's, but ever new colours."""
        if self.is_always_exact or self.is_thorough or self._builds_on_previous:
            return False
        return self.survey.content != Content.GRAPHIC or self.survey.variety > _PHOTO_VARIETY

    @cached_property
    def _builds_on_previous(self) -> bool:
        if self.previous is None:
            return False
        # A few pixels gain from the colours of the frame before, even where all of them have moved.
        return self._is_icon or resembles(self.picture.samples, self.previous)

    def _drawn_icon(self) -> Stack | None:
        """The table of a mask or of a cut-out drawing. Their colours are counted sooner than they are surveyed."""
        picture, pixels = self.picture, self.picture.box.area
        if picture.bands == 1:
            mask = self._own_exact(_MASK_ENTRIES)
            return mask if mask and 8 * mask.size < pixels else None
        is_cut_out = picture.colour.has_alpha and not picture.samples[:, :, -1].all()
        return self._own_exact(math.ceil(_DRAWN_COLOURS * pixels)) if is_cut_out else None

    def _profile_may_win(self) -> bool:
        if not self.traits.can_be_exact:
            return False
        if not self._is_plain_photo or self.is_thorough:
            return True
        if self._is_icon:  # a shaded drawing of this size looks like a photograph
            return self.picture.colour.has_alpha
        if self.picture.bands > 1:  # a photograph has nearly a colour for each pixel
            return False
        top, left = (max(side - _TRIAL_SIDE, 0) // 2 for side in self.picture.samples.shape[:2])
        middle = self.picture.samples[top : top + _TRIAL_SIDE, left : left + _TRIAL_SIDE]
        trial = Codings(replace(self.picture, samples=middle), self.header.format, self.options)
        own = trial._own_exact()
        return own is not None and own.size < _TRIAL_MARGIN * trial.bounded.alone(0).size

    def _bound_layer_may_win(self, own: Stack) -> bool:
        assert own.base
        if self.is_always_exact:  # it holds no palette, and has no model for two tones
            return False
        is_mostly_known = own.uses_previous and 2 * sum(section.size for section in own.model) < own.size
        if is_mostly_known and self.picture.bands > 1 and self._builds_on_previous and not self.is_thorough:
            return False  # the frame before had most of its colours, which prediction would have to spell out
        if self.survey.content != Content.GRAPHIC or self.is_thorough:
            return True
        pixels = self.picture.width * self.picture.height
        is_dithered = not self._is_icon and 8 * own.size > pixels
        if is_dithered and (pixels <= _DITHERED_PIXELS or self.survey.has_colour_cube):
            return True
        is_mostly_table = 8 * own.size < _BITS_OF_A_USED_ENTRY * own.base.table_entries
        return is_mostly_table and self.survey.recurrence < _PHOTO_RECURRENCE


def resembles(samples: Samples, before: Samples) -> bool:
    """Whether enough is unchanged for exact coding to gain from the frame before."""
    return samples.shape == before.shape and bool((samples[::7, ::7] == before[::7, ::7]).mean() > 0.25)
