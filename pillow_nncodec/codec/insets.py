"""A screenshot's photographs as regions, so that they and the interface each get the method that suits them."""

from dataclasses import replace
from functools import cached_property

from pillow_nncodec import limits
from pillow_nncodec.codec.codings import Codings
from pillow_nncodec.codec.photos import find_photos
from pillow_nncodec.codec.stack import Stack, regions_of, smallest
from pillow_nncodec.picture import Box, Samples
from pillow_nncodec.survey import Content

_MOST_BANDS = 4
_QUICK_PIXELS = 1 << 17  # so few are coded both ways, as a region's own bytes may count
_MOST_BYTES = limits.MAX_HEAD_BYTES // 2  # regions lie in the head, beside the metadata
_STRETCH = 16  # pixels


class InsetCodings(Codings):
    @cached_property
    def exact(self) -> Stack:
        picture = self.picture
        may_hold_photos = not picture.is_discrete and picture.bands <= _MOST_BANDS
        boxes = _unique(picture.samples, find_photos(picture.samples)) if may_hold_photos else []
        if not boxes or sum(picture.samples[box.slices].nbytes for box in boxes) > _MOST_BYTES:
            return self._undivided()
        photos = [Codings(picture.part(box), self.header.format, self.options) for box in boxes]
        regions = [
            each for box, photo in zip(boxes, photos, strict=True) for each in regions_of(photo.exact, box, picture)
        ]
        rest = Codings(
            replace(picture, samples=_without(picture.samples, boxes)), self.header.format, self.options, self.previous
        )
        divided = replace(rest.exact, regions=regions)
        is_sure = divided.size > 2 * rest.exact.size and all(
            photo.survey.content == Content.PHOTO and not photo.exact.base for photo in photos
        )
        if is_sure and picture.box.area > _QUICK_PIXELS and not (self.is_thorough or self._builds_on_previous):
            return divided
        return smallest([self._undivided(), divided])


def _without(samples: Samples, boxes: list[Box]) -> Samples:
    """Each box is filled with the colour beside its corner, which costs next to nothing."""
    samples = samples.copy()
    for box in boxes:
        samples[box.slices] = samples[max(box.top - 1, 0), max(box.left - 1, 0)]
    return samples


def _unique(samples: Samples, boxes: list[Box]) -> list[Box]:
    """Without the photographs that are there twice, which only one model for both would gain from."""
    if len(boxes) < 2:
        return boxes
    photos = [samples[box.slices].tobytes() for box in boxes]
    middles = [samples[(box.top + box.bottom) // 2, (box.left + box.right) // 2 :][:_STRETCH] for box in boxes]
    counts = [sum(middle.tobytes() in photo for photo in photos) for middle in middles]
    return [box for box, count in zip(boxes, counts, strict=True) if count < 2]
