"""Three bands that a property marks as YCbCr, CIELAB or HSV, as RGB (spec/metadata.md, "Colour models")."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.interface import BANDS, UINT8, FrameInfo
from pillow_nncodec.library.properties import Property, compare_name
from pillow_nncodec.native.c import Ptr, Ref, address, array, cast, declare, f64, i32, table, u8, void

# As `nncodec_colour_model`:
NO_MODEL: Final = 0
YCBCR: Final = 1
LAB: Final = 2
HSV: Final = 3

TIFF_NAME: Final[Ptr[u8]] = table(b"tiff/bands")
HSV_NAME: Final[Ptr[u8]] = table(b"hsv")
TIFF_YCBCR: Final = ord("6")
TIFF_LAB: Final = ord("8")

# Little CMS, and so Pillow, interpolates in a grid of this many steps. The formula alone differs by up to 53 levels.
LAB_STEPS: Final = 32
# From XYZ as fractions of the white D50 to linear sRGB, adapted by Bradford's method.
XYZ_TO_RGB: Final[Ptr[f64]] = table(
    [3.02172, -1.61686, -0.40486, -0.94375, 1.91614, 0.02761, 0.06937, -0.22899, 1.15962]
)
LIGHT_STEPS: Final = 4095  # near black, a step is 0.8 of a level
SRGB_LEVELS: Final[Ptr[u8]] = table(
    round(255 * (12.92 * light if light < 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055))
    for light in (step / LIGHT_STEPS for step in range(LIGHT_STEPS + 1))
)


@cfunc
@nogil
def find_model(frame: Ref[FrameInfo], properties: Ptr[Property], count: i32) -> i32:
    model: i32 = NO_MODEL
    for number in range(count if frame.colour == BANDS and frame.bands == 3 and frame.sample_type == UINT8 else 0):
        item = address(properties[number])
        if item.value_size == 1 and item.value[0] in (TIFF_YCBCR, TIFF_LAB) and not compare_name(item, TIFF_NAME, 10):
            return YCBCR if item.value[0] == TIFF_YCBCR else LAB
        if not item.value_size and not compare_name(item, HSV_NAME, 3):
            model = HSV
    return model


@cfunc
@inline
@nogil
def nearest(value: f64, highest: i32) -> i32:
    return highest if value >= highest else cast(i32, value + 0.5) if value > 0 else 0


@cfunc
@inline
@nogil
def lab_light(value: f64) -> f64:
    return value * value * value if value > 6.0 / 29.0 else (value - 4.0 / 29.0) * (108.0 / 841.0)


@cfunc
@nogil
def add_lab_node(sums: Ptr[i32], weight: i32, lightness: i32, a: i32, b: i32) -> void:
    step: f64 = 255.0 / LAB_STEPS
    middle: f64 = (lightness * (100.0 / LAB_STEPS) + 16) * (1.0 / 116.0)
    x, y = lab_light(middle + (a * step - 128) * (1.0 / 500.0)), lab_light(middle)
    z = lab_light(middle - (b * step - 128) * (1.0 / 200.0))
    for band in range(3):
        light: f64 = XYZ_TO_RGB[3 * band] * x + XYZ_TO_RGB[3 * band + 1] * y + XYZ_TO_RGB[3 * band + 2] * z
        sums[band] += weight * SRGB_LEVELS[nearest(light * LIGHT_STEPS, LIGHT_STEPS)]


@cfunc
@nogil
def convert_lab(pixel: Ptr[u8], out: Ptr[u8]) -> void:
    """Tetrahedral: at each offset within a cell, the three axes are at one node, which weighs as long as that lasts."""
    lightness: i32 = pixel[0] * LAB_STEPS
    a: i32 = (pixel[1] ^ 128) * LAB_STEPS
    b: i32 = (pixel[2] ^ 128) * LAB_STEPS
    sums = declare(array(i32, 3))
    sums[0] = sums[1] = sums[2] = 127
    left: i32 = 255
    while left:
        weight: i32 = min(left, 255 - max(lightness % 255, a % 255, b % 255))
        add_lab_node(sums, weight, lightness // 255, a // 255, b // 255)
        lightness, a, b, left = lightness + weight, a + weight, b + weight, left - weight
    for band in range(3):
        out[band] = sums[band] // 255


@cfunc
@nogil
def convert_model(model: i32, pixel: Ptr[u8], out: Ptr[u8]) -> void:
    if model == YCBCR:
        blue: f64 = pixel[1] - 128.0
        red: f64 = pixel[2] - 128.0
        out[0] = nearest(pixel[0] + 1.402 * red, 255)
        out[1] = nearest(pixel[0] - 0.344136 * blue - 0.714136 * red, 255)
        out[2] = nearest(pixel[0] + 1.772 * blue, 255)
    elif model == LAB:
        convert_lab(pixel, out)
    else:
        for band in range(3):
            hue: i32 = (6 * pixel[0] + (5 - 2 * band) * 255) % (6 * 255)  # a sixth of a turn is 255
            fall: i32 = pixel[1] * max(0, min(hue, 4 * 255 - hue, 255))
            out[band] = (pixel[2] * (255 * 255 - fall) + 255 * 255 // 2) // (255 * 255)
    out[3] = 255
