"""The encoder's passes over the pixels: into the first octant, and from octants and winners to streams."""

from typing import Final

from cython import cfunc, inline, nogil

from pillow_nncodec.cpn.paper.streams import index_bytes, write_indices, write_runs
from pillow_nncodec.native.c import Ptr, bint, cast, f32, fabsf, i32, isize, readable, sqrtf, u8, u16, void, writable

RGB_ORIGIN: Final = 127  # the paper's
GREY_ORIGIN: Final = 128  # halves the greys evenly
NUDGE: Final[f32] = 1e-3  # gives the origin a direction: that of the other greys


@cfunc
@inline
@nogil
def mirror_bands(pixels: Ptr[u8], count: isize, bands: i32, octants: Ptr[u8], vectors: Ptr[f32]) -> void:
    origin: i32 = RGB_ORIGIN if bands == 3 else GREY_ORIGIN
    for at in range(count):
        octant: u8 = 0
        for band in range(bands):
            octant |= (pixels[at * bands + band] < origin) << band
            centred: f32 = cast(i32, pixels[at * bands + band]) - origin
            vectors[band * count + at] = fabsf(centred)
        octants[at] = octant


def mirror(pixels: object, count: isize, bands: i32, unit: bint, octants: object, vectors: object) -> None:
    """Mirror each pixel into the first octant. `vectors` is float32 (bands, count); `unit` needs three bands."""
    source = cast(Ptr[u8], readable(pixels, count * bands))
    octant = cast(Ptr[u8], writable(octants, count))
    x = cast(Ptr[f32], writable(vectors, 4 * count * bands))
    with nogil:
        if bands != 3:
            mirror_bands(source, count, bands, octant, x)
        else:
            mirror_bands(source, count, 3, octant, x)  # a constant, for which the loop vectorises
            for at in range(count if unit else 0):
                red, green, blue = x[at] + NUDGE, x[count + at] + NUDGE, x[2 * count + at] + NUDGE
                length: f32 = sqrtf(red * red + green * green + blue * blue)
                x[at], x[count + at], x[2 * count + at] = red / length, green / length, blue / length


def build_streams(octants: object, winners: object, count: isize, bands: i32, index_bits: i32) -> tuple[bytes, bytes]:
    """The payloads of a tile's two sections, from uint8 octants and uint16 winners."""
    octant, winner = cast(Ptr[u8], readable(octants, count)), cast(Ptr[u16], readable(winners, 2 * count))
    runs, indices = bytearray(count), bytearray(index_bytes(count, index_bits))
    run, stream = cast(Ptr[u8], writable(runs, count)), cast(Ptr[u8], writable(indices, len(indices)))
    with nogil:
        used = write_runs(octant, count, bands, run)
        write_indices(winner, count, index_bits, stream)
    return bytes(runs[:used]), bytes(indices)
