"""Tiles that are quick to check a preview against. A reader decodes one, so slow ones are made smaller."""

import math
from dataclasses import replace

import numpy as np

from pillow_nncodec.codec.encoding import code_still
from pillow_nncodec.codec.pages import Page
from pillow_nncodec.codec.preview_checks import GLANCE_PIXELS
from pillow_nncodec.codec.stack import Stack
from pillow_nncodec.options import Options
from pillow_nncodec.picture import Picture
from pillow_nncodec.sampling import scattered_points
from pillow_nncodec.survey import Content

_BOUND_TILES = 96  # in a picture, so that one takes about a third of the time of a JPEG's thumbnail
_LEAST_TILE, _USUAL_TILE = GLANCE_PIXELS * 4 // 3, 1 << 19  # pixels; even tiles come out smaller than asked
# The same for lossy tiles, by their bits per pixel. Sparse ones are quick already, and their edges would cost the most.
_BASE_TILES = ((1.6, 48), (0.55, 24))
_BLOCK, _BLOCKS = 64, 16  # of the sample that tells those bits
_EDGE_COST, _CORRECTED_EDGE_COST = 14, 22  # over a tile's side: the most that its edges added to a photo's bytes


def quick_to_check(page: Page, format: str, options: Options) -> Page:
    """A graphic keeps its large tiles, as it finds repeats only inside each."""
    picture, pixels = page.picture, page.picture.width * page.picture.height
    if picture.survey.content == Content.GRAPHIC:
        return page
    alone, base = max(pixels // _BOUND_TILES, _LEAST_TILE), None
    if options.max_error is not None:  # the looser it is, the fewer corrections lie over a base layer
        base = alone * max(int(np.min(options.max_error)) // 2, 2)
    elif format == "HPCA" and pixels < _USUAL_TILE * _BASE_TILES[0][1]:
        bits = _likely_bits(page, options)
        base = next((max(pixels // tiles, _LEAST_TILE) for least, tiles in _BASE_TILES if bits >= least), None)
    return replace(page, picture=picture.noting(base_tile_pixels=base, bound_tile_pixels=alone))


def tiles_share(picture: Picture, stack: Stack) -> float:
    """Of the frame's bytes, what its smaller tiles may have cost."""
    area = stack.grid.tile_width * stack.grid.tile_height
    if area > ((picture.base_tile_pixels if stack.base else picture.bound_tile_pixels) or 0):
        return 0
    edges = max(1 / math.sqrt(max(area, _LEAST_TILE)) - 1 / math.sqrt(_USUAL_TILE), 0)
    return edges * (_CORRECTED_EDGE_COST if stack.is_corrected else _EDGE_COST)


def _likely_bits(page: Page, options: Options) -> float:
    """For each pixel, from a row of blocks from all over the picture."""
    samples, height, width = page.picture.samples, page.picture.height // _BLOCK, page.picture.width // _BLOCK
    if options.max_bytes is not None:
        return 8 * options.max_bytes / (page.picture.width * page.picture.height)
    if not height or not width:
        return 0
    corners = zip(*(_BLOCK * places for places in scattered_points(height, width, _BLOCKS)), strict=True)
    blocks = np.hstack([samples[top : top + _BLOCK, left : left + _BLOCK] for top, left in corners])
    sample = Page(Picture(blocks, page.picture.colour), is_exact_by_default=False)
    return 8 * code_still(sample, "HPCA", replace(options, effort=1)).size / (_BLOCK * sample.picture.width)
