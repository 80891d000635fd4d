"""A tile's fields: the checks on its parameters, and the size and place of each stored array."""

from typing import Annotated, Final

from cython import cfunc, inline, nogil

from pillow_nncodec.core.faults import (
    BAD_BLOCK_SIZE,
    BAD_COEFFICIENTS_LENGTH,
    BAD_EIGENVECTORS_LENGTH,
    BAD_MEANS_LENGTH,
    BAD_PAPER_COMPONENTS,
    BAD_PAPER_PARAMETERS,
    IN_SECTION,
    OK,
    RANK_TOO_HIGH,
    WRONG_SECTIONS,
)
from pillow_nncodec.core.interface import Payload, TileJob
from pillow_nncodec.hpca.paper.blocks import BlockGrid, cut_into_blocks
from pillow_nncodec.hpca.paper.constants import MAX_BLOCK_SIZE, MAX_COMPONENTS, MAX_EIGENVECTORS
from pillow_nncodec.native.c import Ptr, Ref, Struct, address, bint, cast, i8, i32, i64, table, u8, void
from pillow_nncodec.paper.fields import INTEGER_BYTES, are_of_kinds, integer_at

# The fields of the four sections, in the order of `layout`.
BLOCK_SIZE: Final = 0
COLOUR_BLOCK_SIZE: Final = 1
COMPONENTS: Final = 2
STEPS: Final = 3
RANKS: Final = 4
COLOUR_EIGENVECTORS: Final = 5
BLOCK_EIGENVECTORS: Final = 6
COLOUR_MEANS: Final = 7
BLOCK_MEANS: Final = 8
SCALES: Final = 9
COEFFICIENTS: Final = 10
PARAMETER_FIELDS: Final = 5
TILE_FIELDS: Final = 11
FIELD_KINDS: Final[Ptr[u8]] = table(b"HHHHHVVMMCC")


class StoredPlane(Struct):
    """A plane's share of four fields. With rank 0, IntraPCA is off and the coefficients are its samples."""

    step: i32
    rank: i32
    eigenvectors: i64  # [block][rank], at this offset in its field
    means: i64  # [block]
    scales: i64  # [rank], of two bytes each
    coefficients: i64  # [rank][area], or [y][x]


class StoredTile(Struct):
    fields: Ptr[Payload]
    width: i32
    height: i32
    bands: i32
    components: i32
    blocks: BlockGrid
    colour_blocks: BlockGrid
    planes: Annotated[Ptr[StoredPlane], MAX_COMPONENTS]
    sizes: Annotated[Ptr[i64], TILE_FIELDS]  # what the parameters ask of each later field


@cfunc
@inline
@nogil
def has_inter_pca(tile: Ref[StoredTile]) -> bint:
    return tile.components < tile.bands


@cfunc
@inline
@nogil
def stored_values(tile: Ref[StoredTile], field: i32, offset: i64) -> Ptr[i8]:
    values: Ptr[i8] = cast(Ptr[i8], tile.fields[field].data + offset)
    return values


@cfunc
@inline
@nogil
def in_field(fault: i32, field: i32) -> i32:
    return fault | IN_SECTION * (field + 1)


@cfunc
@nogil
def place_fields(tile: Ref[StoredTile]) -> void:
    """The sizes of HP6 to HP8. They are below 2**36."""
    sizes: Ptr[i64] = tile.sizes
    sizes[COLOUR_MEANS] = 3 * tile.colour_blocks.count if has_inter_pca(tile) else 0
    sizes[COLOUR_EIGENVECTORS] = sizes[COLOUR_MEANS] * tile.components
    sizes[BLOCK_EIGENVECTORS] = sizes[BLOCK_MEANS] = sizes[SCALES] = sizes[COEFFICIENTS] = 0
    for component in range(tile.components):
        plane = address(tile.planes[component])
        plane.eigenvectors, plane.means = sizes[BLOCK_EIGENVECTORS], sizes[BLOCK_MEANS]
        plane.scales, plane.coefficients = sizes[SCALES], sizes[COEFFICIENTS]
        rank: i64 = plane.rank
        sizes[BLOCK_EIGENVECTORS] += rank * tile.blocks.count
        sizes[BLOCK_MEANS] += tile.blocks.count if rank else 0
        sizes[SCALES] += 2 * rank
        sizes[COEFFICIENTS] += rank * tile.blocks.area if rank else tile.width * tile.height


@cfunc
@nogil
def read_parameters(tile: Ref[StoredTile], fields: Ptr[Payload], height: i32, width: i32, bands: i32) -> i32:
    """HP2 to HP5. It looks only at the first PARAMETER_FIELDS."""
    for field in range(STEPS):
        if fields[field].size != INTEGER_BYTES:
            return in_field(BAD_PAPER_PARAMETERS, field)
    components = integer_at(address(fields[COMPONENTS]), 0)
    if fields[STEPS].size != components or fields[RANKS].size != components * INTEGER_BYTES:
        return in_field(BAD_PAPER_PARAMETERS, COMPONENTS)
    for field in range(BLOCK_SIZE, COLOUR_BLOCK_SIZE + 1):
        if not 1 <= integer_at(address(fields[field]), 0) <= MAX_BLOCK_SIZE:
            return in_field(BAD_BLOCK_SIZE, field)
    if not 1 <= components <= bands:
        return in_field(BAD_PAPER_COMPONENTS, COMPONENTS)
    tile.fields, tile.width, tile.height, tile.bands, tile.components = fields, width, height, bands, components
    for component in range(tile.components):
        rank = integer_at(address(fields[RANKS]), component)
        if not 0 <= rank <= MAX_EIGENVECTORS:
            return in_field(RANK_TOO_HIGH, RANKS)
        tile.planes[component].step, tile.planes[component].rank = fields[STEPS].data[component], rank
    tile.blocks = cut_into_blocks(height, width, integer_at(address(fields[BLOCK_SIZE]), 0))
    tile.colour_blocks = cut_into_blocks(height, width, integer_at(address(fields[COLOUR_BLOCK_SIZE]), 0))
    place_fields(tile)
    return OK


@cfunc
@nogil
def read_tile(tile: Ref[StoredTile], job: Ref[TileJob], bands: i32) -> i32:
    """HP6 to HP8. After this, nothing in the tile can be wrong."""
    if not are_of_kinds(job.sections, job.count, FIELD_KINDS, TILE_FIELDS):
        return WRONG_SECTIONS
    if fault := read_parameters(tile, job.sections, job.height, job.width, bands):
        return fault
    for field in range(PARAMETER_FIELDS, TILE_FIELDS):
        if job.sections[field].size != tile.sizes[field]:
            if field < COLOUR_MEANS:
                return in_field(BAD_EIGENVECTORS_LENGTH, field)
            return in_field(BAD_MEANS_LENGTH if field < SCALES else BAD_COEFFICIENTS_LENGTH, field)
    return OK
