"""CPN main profile: its exact and lossy codings of one picture."""

from dataclasses import replace
from functools import cached_property

from pillow_nncodec.cpn.main.labels.writing import code_labels
from pillow_nncodec.cpn.main.layout import MAX_BANDS, MAX_ENTRIES
from pillow_nncodec.cpn.main.quantising.quantiser import Quantiser
from pillow_nncodec.cpn.main.tables.pixel_keys import Keys
from pillow_nncodec.cpn.main.writing.colours import find_colours
from pillow_nncodec.cpn.main.writing.exact import code_change, code_exactly
from pillow_nncodec.cpn.main.writing.streams import size_of
from pillow_nncodec.options import Options
from pillow_nncodec.picture import BASIC_TYPES, Colour, Picture, Samples
from pillow_nncodec.profile import Coded, Response, Traits
from pillow_nncodec.survey import Content

_FRESH_START_EFFORT = 7  # using the frame before costs little even after a cut, so only this tries without it too
# A picture is taken to be quantised already if quantising it would divide its colours by no more than this for each
# band, and its bytes by no more than the second. A second generation reached 1.38 and 1.62 on the training pictures.
_FEWER_COLOURS, _FEWER_BYTES = 1.6, 1.75
_WORTH_LABELS = 0.9  # of the size with a table, which every release can read


class Encoder:
    traits = Traits(
        suits=frozenset([Content.GRAPHIC]),
        responses={
            Content.PHOTO: Response(1, 0.9),
            Content.MIXED: Response(1, 0.9),
            Content.GRAPHIC: Response(1, 1.15),
        },
        finest_error=4,
        densest=0.8,
        max_bands=4,
        uses_previous=True,
    )

    def __init__(self, picture: Picture, options: Options, previous: Samples | None) -> None:
        self._picture, self._options, self._previous = picture, options, previous

    def encode_exactly(self, most_entries: int | None = None) -> Coded | None:
        """With a table where one holds the picture, unless its bands are slices that take clearly less as labels."""
        picture = self._picture
        may_have_table = picture.bands <= MAX_BANDS and picture.samples.dtype in BASIC_TYPES
        table = self._exact if may_have_table and self._has_at_most(most_entries or MAX_ENTRIES) else None
        may_be_labels = picture.colour in (Colour.GREY, Colour.BANDS) and picture.samples.dtype.kind in "iu"
        if (may_have_table and picture.bands == 1) or not (may_be_labels and picture.survey.is_label_volume):
            return table
        labels = code_labels(picture.samples, self._options.threads)
        return labels if table is None or size_of(labels) < _WORTH_LABELS * size_of(table) else table

    def encode(self) -> Coded:
        """Colours that are as few as the options would leave stay as they are, so a second save loses nothing."""
        quality, limit = self._options.quality, self._options.colors
        if quality is None or self._picture.colour == Colour.BILEVEL:
            return self._exact if self._has_at_most(limit or MAX_ENTRIES) else self._quantiser.at_quality(quality)
        if self._has_at_most(self._quantiser.fewest_colours(quality)):
            return self._exact
        lossy = self._quantiser.at_quality(quality)
        if self._has_at_most(self._quantiser.most_colours(quality)) and self._is_as_coarse_as(lossy):
            return self._exact
        return min(self._exact, lossy, key=size_of) if limit and self._has_at_most(limit) else lossy

    def encode_near(self, mean_squared_error: float) -> Coded:
        lossy = self._quantiser.near(mean_squared_error)
        is_pointless = lossy.squared_error == 0 or self._is_as_coarse_as(lossy)
        return self._exact if is_pointless and self._colours is not None else lossy

    def encode_refined(self, mean_squared_error: float, share: float) -> Coded:
        return self.encode_near(mean_squared_error * share)  # a table grows by one entry at a time

    def encode_coarse(self, largest_error: float, rung: int) -> Coded:
        """The lossy layer never gives up the colours of large areas, so this limits the table as well."""
        fewest = 3 if self._picture.colour.has_alpha else 1  # clear, opaque and in between
        options = replace(self._options, colors=fewest + rung)
        limited = Encoder(self._picture, options, self._previous).encode()
        return limited if rung else min(limited, self.encode_near(largest_error), key=size_of)

    def _is_as_coarse_as(self, lossy: Coded) -> bool:
        if self._picture.colour.has_palette and not self._picture.was_quantised:  # any such image has few colours
            return False
        dimensions = 3 if self._picture.colour.has_palette else self._picture.bands
        is_close = self._has_at_most(int(_FEWER_COLOURS**dimensions * self._quantiser.entries))
        return is_close and size_of(self._exact) <= _FEWER_BYTES * size_of(lossy)

    def _has_at_most(self, colours: int) -> bool:
        """A photograph has more within its first rows, so a low limit is quick to test."""
        if colours >= MAX_ENTRIES or "_colours" in vars(self):
            return self._colours is not None and len(self._colours) <= colours
        found = find_colours(self._picture.samples, colours, self._options.threads)
        if found is not None:
            self._colours = found
        return found is not None

    @cached_property
    def _colours(self) -> Keys | None:
        return find_colours(self._picture.samples, MAX_ENTRIES, self._options.threads)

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
        if changed is not None and options.effort < _FRESH_START_EFFORT:
            return changed
        alone = code_exactly(picture, colours, options.effort, options.threads)
        return min(alone, changed, key=size_of) if changed else alone
