"""A frame's model and a tile's search, each in an array of bytes that Python keeps, and at its start."""

from typing import Any

from cython import cfunc, nogil

from pillow_nncodec.core.arena import empty_arena, take
from pillow_nncodec.core.describing import describe_frame, describe_surface
from pillow_nncodec.core.holding import allocate
from pillow_nncodec.core.interface import Model, Payload, Surface, sample_bytes
from pillow_nncodec.hpca.main.constants import FREQUENCIES, KLT_SIZE, SB_SIZE, SHAPES, SIDES
from pillow_nncodec.hpca.main.entry_points import PARAMETERS_KIND, hpca_read_model
from pillow_nncodec.hpca.main.search.constants import (
    RANKER_WORDS,
    RANKING_FEATURES,
    SPLIT_PREDICTOR_WORDS,
    SPLIT_PREDICTORS,
    TEMPLATE_WORDS,
)
from pillow_nncodec.hpca.main.search.layout import carve_search
from pillow_nncodec.hpca.main.search.state import Search, TrainingRows
from pillow_nncodec.hpca.main.tables import Shape
from pillow_nncodec.native.c import (
    Ptr,
    Ref,
    address,
    cast,
    declare,
    f32,
    i16,
    i32,
    isize,
    memset,
    readable,
    sizeof,
    u8,
    u16,
    void,
    writable,
)


@cfunc
def open_model(header: Any, section: bytes, trained: Any) -> object:
    """The encoder reads its own `H` section with the decoder's code, so both work from the same numbers."""
    model = declare(Model)
    memset(address(model), 0, sizeof(Model))
    describe_frame(address(model.frame), header)
    model.trained, model.trained_size = cast(Ptr[u8], readable(trained, 0)), len(trained)
    payload = Payload(PARAMETERS_KIND, cast(Ptr[u8], readable(section, 0)), len(section))
    arena = empty_arena()
    take(address(arena), sizeof(Model))
    hpca_read_model(address(model), address(payload), 1, address(arena))
    memory = allocate(address(arena))
    kept: Ptr[Model] = cast(Ptr[Model], take(address(arena), sizeof(Model)))
    with nogil:
        fault = hpca_read_model(address(model), address(payload), 1, address(arena))
    if fault:
        raise ValueError(f"the HPCA encoder's parameters are not valid (fault {fault:#x})")
    kept[0] = model
    return memory


@cfunc
def open_search(model: Ref[Model], width: i32, height: i32) -> object:
    if not (0 < width <= model.frame.tile_width and 0 < height <= model.frame.tile_height):
        raise ValueError(f"{width} by {height} is no tile of this frame")
    arena = empty_arena()
    carve_search(address(arena), model, width, height)
    memory = allocate(address(arena))
    carve_search(address(arena), model, width, height)
    return memory


@cfunc
def point_at_tables(search: Ref[Search], tables: Any) -> void:
    """`tables` is a `SearchTables`. Raises if one of its arrays is too small."""
    last: Ref[Shape] = address(search.tile.tables.shapes[SHAPES - 1])
    cosine_bytes: isize = SIDES * FREQUENCIES * SB_SIZE * sizeof(f32)
    klt_bytes: isize = (last.first_table + last.tables) * KLT_SIZE * KLT_SIZE * sizeof(i16)
    predictor_bytes: isize = SPLIT_PREDICTORS * SPLIT_PREDICTOR_WORDS * sizeof(f32)
    search.cosines = cast(Ptr[f32], readable(tables.cosines, cosine_bytes))
    search.transposed_cosines = cast(Ptr[f32], readable(tables.transposed_cosines, cosine_bytes))
    search.forward_klts = cast(Ptr[i16], readable(tables.forward_klts, klt_bytes))
    search.rankers = cast(Ptr[i16], readable(tables.rankers, SHAPES * RANKER_WORDS * sizeof(i16)))
    search.ranking_features = cast(Ptr[i32], readable(tables.ranking_features, SHAPES * RANKING_FEATURES * sizeof(i32)))
    search.mirrors = cast(Ptr[i32], readable(tables.mirrors, SIDES * KLT_SIZE * sizeof(i32)))
    word_bytes: isize = (last.first_coefficient + last.coefficients) * sizeof(u16)  # one for each coefficient
    search.gathers = cast(Ptr[u16], readable(tables.gathers, 2 * word_bytes))
    search.templates = cast(Ptr[u16], readable(tables.templates, TEMPLATE_WORDS * word_bytes))
    search.split_predictors = cast(Ptr[f32], readable(tables.split_predictors, predictor_bytes))


@cfunc
def point_at_samples(search: Ref[Search], samples: Any, picture: Ref[Surface]) -> void:
    if samples.shape[:2] != (search.tile.height, search.tile.width) or samples.itemsize != sample_bytes(search.frame):
        raise ValueError(f"{samples.shape} of {samples.dtype} is not this tile")
    describe_surface(picture, samples, search.frame.bands, False)


@cfunc
def point_at_rows(rows: Ref[TrainingRows], target: Any, words: i32) -> void:
    rows.room = len(target)
    rows.rows = cast(Ptr[f32], writable(target, rows.room * words * sizeof(f32)))
