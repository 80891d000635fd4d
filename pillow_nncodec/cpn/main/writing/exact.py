"""Coding a picture whose every colour is in the table."""

from pillow_nncodec.container.sections import Section
from pillow_nncodec.cpn.main.layout import INHERITING, MATCHING, MAX_ENTRIES, SHARP, UNIFORM
from pillow_nncodec.cpn.main.tables.pixel_keys import Keys, entries_of
from pillow_nncodec.cpn.main.tables.table import ColourSpace, Table, refer_to
from pillow_nncodec.cpn.main.writing.colours import find_colours
from pillow_nncodec.cpn.main.writing.methods import exact_methods
from pillow_nncodec.cpn.main.writing.ordering import storage_order
from pillow_nncodec.cpn.main.writing.sections import model_sections
from pillow_nncodec.cpn.main.writing.streams import (
    count_copies,
    gains_nothing,
    modelled_section,
    plan_for,
    size_of,
    uniform_section,
)
from pillow_nncodec.cpn.main.writing.tiling import choose_grid
from pillow_nncodec.parallel import map_threads
from pillow_nncodec.picture import Box, Picture, Samples
from pillow_nncodec.profile import Coded

_SURVEYED_PIXELS = 3 << 20
# With fewer bytes than this for each copy, the letters are so small that finding them can be cheaper than naming them.
_SMALL_PRINT = 16
_WORTH_MATCHING = 1.1  # how many times smaller it must be, as it takes twice as long to decode


def code_exactly(picture: Picture, colours: Keys, effort: int, threads: int | None) -> Coded:
    space = ColourSpace(picture.colour, picture.palette)
    entries = storage_order(entries_of(colours, picture.samples), space)
    if len(entries) == 1:
        grid = choose_grid(picture.width, picture.height, SHARP)
        return Coded(grid, model_sections(entries, space, SHARP), [[]] * grid.tiles, exact=True, table_entries=1)
    table = Table.of(entries, space)
    rows = min(picture.height, max(1, _SURVEYED_PIXELS // picture.width))
    top = (picture.height - rows) // 2
    surveyed = table.indices_of(picture.samples[top : top + rows, :_SURVEYED_PIXELS])

    copies: list[int] = []

    def code_with(method: int) -> Coded:
        def code_tile(box: Box) -> list[Section]:
            is_surveyed = surveyed.shape == box.shape == picture.samples.shape[:2]
            indices = surveyed if is_surveyed else table.indices_of(picture.samples[box.slices])
            if method == UNIFORM:
                return [uniform_section(indices, len(table))]
            plan = plan_for(indices, method, effort)
            copies.append(count_copies(plan))
            return [modelled_section(indices, table, method, plan=plan)]

        grid = choose_grid(picture.width, picture.height, method)
        tiles = map_threads(code_tile, grid.boxes(), threads)
        return Coded(grid, model_sections(entries, space, method), tiles, exact=True, table_entries=len(table))

    methods = exact_methods(surveyed, table, effort)
    best = min(map(code_with, methods), key=size_of) if methods[1:] else code_with(methods[0])
    if MATCHING not in methods and any(copies) and _SMALL_PRINT * sum(copies) > size_of(best):
        matched = code_with(MATCHING)
        best = matched if _WORTH_MATCHING * size_of(matched) < size_of(best) else best
    return code_with(UNIFORM) if gains_nothing(best.tiles, best.grid, len(table)) else best


def code_change(picture: Picture, previous: Samples, colours: Keys, threads: int | None) -> Coded | None:
    """Code a frame with the one before as context. None if that has too many colours."""
    grid, settings = choose_grid(picture.width, picture.height, MATCHING), MATCHING
    before = find_colours(previous, MAX_ENTRIES, threads)
    if before is None:
        return None
    new = colours[before.take(before.searchsorted(colours), mode="clip") != colours]
    # Each tile inherits only its own colours, and those that have gone make its tree larger.
    if grid.tiles == 1 and len(before) + len(new) <= min(MAX_ENTRIES, 4 * (len(colours) - len(new)) + len(new)):
        colours, settings = new, settings | INHERITING
    space = ColourSpace(picture.colour, picture.palette)
    entries = storage_order(entries_of(colours, picture.samples), space)

    def code_tile(box: Box) -> list[Section]:
        reference = refer_to(previous[box.slices], entries, space, bool(settings & INHERITING))
        assert reference is not None
        table, before_indices = reference
        return [modelled_section(table.indices_of(picture.samples[box.slices]), table, MATCHING, before_indices)]

    tiles = map_threads(code_tile, grid.boxes(), threads)
    return Coded(grid, model_sections(entries, space, settings), tiles, exact=True, uses_previous=True)
