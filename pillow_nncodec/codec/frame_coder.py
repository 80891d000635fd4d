"""The ways in which a profile can code one picture. The promises choose among them."""

import math
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from pillow_nncodec.bound.layout import Group, Role
from pillow_nncodec.bound.survey import pixel_repeats
from pillow_nncodec.codec import distortion
from pillow_nncodec.codec.bound_coder import BoundCoder, bound_for
from pillow_nncodec.codec.profiles import encoder_class
from pillow_nncodec.codec.stack import CodedGroup, Stack, smallest
from pillow_nncodec.container.header import Header
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Colour, Picture, Samples
from pillow_nncodec.profile import Coded, Encoder, MainEncoder

_GRAPHIC = 0.8  # repeats from which an exact frame is often smaller than a lossy one
_REUSE = 3  # an encoder's analysis serves for errors within this factor of its first


class FrameCoder:
    def __init__(self, picture: Picture, format: str, options: Options, previous: Samples | None) -> None:
        self.picture = picture if options.max_error is None else replace(picture, keep_hidden=True)
        self.options, self.previous = options, previous
        self.header = Header(format, options.profile, picture.width, picture.height)
        self.bounded = BoundCoder(self.picture, options, alpha_may_be_data=picture.keep_hidden)
        self._encoder_class = encoder_class(format, options.profile)
        self.traits = self._encoder_class.traits
        if picture.bands > self.traits.max_bands:  # even if the error-bound layer alone could hold it
            raise ValueError(
                f"{format} holds at most {self.traits.max_bands} bands, not {picture.bands}: save this as HPCA"
            )
        self._alpha_apart = picture.colour.has_alpha and self.traits.leaves_alpha
        self._tuned: tuple[float, MainEncoder] | None = None

    @cached_property
    def repeats(self) -> float:
        return pixel_repeats(self.picture.samples)

    @property
    def is_graphic(self) -> bool:
        return self.repeats > _GRAPHIC

    @property
    def is_always_exact(self) -> bool:
        """Indices and bits mean nothing when they are nearly right."""
        return self.picture.colour.has_palette or self.picture.colour == Colour.BILEVEL

    def new_encoder(self) -> Encoder:
        return self._encoder_class(self.picture, self.options, self.previous)

    @cached_property
    def exact(self) -> Stack:
        stacks = []
        if self.traits.has_exact_mode or self.picture.colour.has_palette:  # the bound layer holds no palette
            options = replace(self.options, max_error=0, psnr=None, max_bytes=None)
            picture = replace(self.picture, keep_hidden=True)
            encoder = cast(MainEncoder, self._encoder_class(picture, options, self.previous))
            if encoder.holds_exactly():
                stacks.append(self.with_alpha(encoder.encode()))
        if not stacks or not (self.is_always_exact or self.is_graphic):
            stacks.append(self.bounded.alone(0))
        return smallest(stacks)

    def near(self, mean_squared_error: float) -> Stack:
        """The profile's lossy layer."""
        if self._alpha_apart:
            mean_squared_error /= distortion.colour_weight(self.picture)
        if self._tuned is None or not 1 / _REUSE < mean_squared_error / self._tuned[0] < _REUSE:
            self._tuned = mean_squared_error, cast(MainEncoder, self.new_encoder())
        base = self._tuned[1].encode_near(mean_squared_error)
        return self.with_alpha(base, math.floor(bound_for(mean_squared_error)))

    def coarse(self, rung: int) -> Stack:
        """The smallest base layer at rung 0, and slightly larger ones above it."""
        worst = max(distortion.peak(self.picture), 1) ** 2
        base = cast(MainEncoder, self.new_encoder()).encode_coarse(worst, rung)
        return self.with_alpha(base, math.floor(bound_for(worst / 8**rung)))

    def with_alpha(self, base: Coded, max_error: int = 0) -> Stack:
        """The profile's layer, and alpha in the error-bound layer if the profile leaves that out."""
        groups = [CodedGroup(Group(Role.BASE, self.picture.bands - self._alpha_apart))]
        if self._alpha_apart:
            alpha = self.picture.samples[:, :, -1]
            is_opaque = alpha.min() == np.iinfo(alpha.dtype).max
            groups.append(CodedGroup(Group(Role.BASE, 1)) if is_opaque else self.bounded.alpha(base.grid, max_error))
        return Stack(base.grid, base, groups, base.exact and not groups[-1].group.max_error)
