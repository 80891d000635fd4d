"""The core's faults as exceptions."""

from collections.abc import Sequence

from pillow_nncodec.container.sections import Section, names_of
from pillow_nncodec.core import faults
from pillow_nncodec.errors import FormatError, LimitError, MalformedError, UnsupportedError

PAGES = {
    faults.PAGE_C: "C",
    faults.PAGE_N: "N",
    faults.PAGE_L: "L",
    faults.PAGE_H: "H",
    faults.PAGE_B: "B",
    faults.PAGE_V: "V",
    faults.PAGE_NP: "NP",
    faults.PAGE_HP: "HP",
}
CAUSES = {
    faults.WRONG_SECTIONS: "a frame's sections are not those that its profile lists",
    faults.TYPE_NOT_HELD: "this sample type without a value layer",
    faults.TOO_MANY_BANDS: "a CPN frame has at most four bands",
    faults.PLANE_TOO_LARGE: "a tile is too large",
    faults.PALETTE_CUT_SHORT: "it is too short",
    faults.BAD_TABLE_FIELDS: "it is too short, or its count is a bad integer",
    faults.UNKNOWN_SETTINGS: "the settings byte",
    faults.NOTHING_TO_INHERIT: "it inherits colours, but there is no previous frame",
    faults.BAD_ENTRY_COUNT: "its number of entries is out of range for its settings and the tile size",
    faults.TOO_MANY_COLOURS_BEFORE: "the previous frame has too many colours",
    faults.UNKNOWN_LABEL_METHOD: "the method",
    faults.NOT_FOR_LABELS: "labels that are floats or colours, or that use the frame before",
    faults.LABEL_TILE_TOO_LARGE: "a tile of labels has a side longer than 4,096",
    faults.BAD_LABEL_COUNT: "its count of labels is a bad integer, or more than the tile has samples",
    faults.TOO_MANY_LABELS: "it brings in more labels than its count",
    faults.INDICES_IN_HPCA: "an HPCA layer cannot hold a palette or bilevel frame",
    faults.HPCA_USES_PREVIOUS: "an HPCA layer that uses the frame before",
    faults.TILE_OFF_GRID: "tiles must be cut at multiples of 64",
    faults.BAD_COMPONENT_COUNT: "its number of components is out of range for the frame",
    faults.BAD_SHIFT: "a shift is out of range",
    faults.BAD_MEAN: "the range or a mean is out of bounds",
    faults.BAD_STEP: "a step or a weight is out of range",
    faults.EIGENVECTORS_TOO_LONG: "the eigenvectors are too long",
    faults.TOO_MANY_SUPERBLOCKS: "a tile has more than 16,384 superblocks",
    faults.BAD_BOUND_FIELDS: "its fields do not fill it exactly",
    faults.BAD_GROUPS: "its groups are out of range, or do not add up to the frame's bands",
    faults.BOUND_WITH_PALETTE: "a palette frame cannot have one",
    faults.BOUND_TILE_TOO_LARGE: "a tile is too large for the error-bound layer",
    faults.BAD_RESIDUALS_FIELDS: "its fields do not fit in it",
    faults.BAD_BAND_RANGE: "a band's range is not within that of the samples",
    faults.TOO_MANY_LEVELS: "a band has more levels than the tile has pixels",
    faults.BAD_LEVELS: "a band's levels do not rise within the range of the samples",
    faults.BAD_PREDICTION_FIELDS: "the fields of its prediction do not fit in it",
    faults.BAD_HISTORY_OR_RATE: "its history or rate is out of range",
    faults.STREAMS_OVERRUN: "its streams overrun it",
    faults.UNKNOWN_ROLE: "a role",
    faults.UNKNOWN_METHOD: "the method",
    faults.BAD_VALUES_FIELDS: "its fields do not fit in it",
    faults.UNKNOWN_VALUES_FLAGS: "a flag",
    faults.VALUES_WITH_INDICES: "a palette or bilevel frame cannot have one",
    faults.TOO_MANY_ENTRIES: "a table has more than 1,048,576 values",
    faults.UNKNOWN_MAP: "a kind of map",
    faults.BAD_MAP: "a map is out of range, or does not suit the sample type",
    faults.BAD_EXTRAS_FIELDS: "its fields do not fit in it",
    faults.VALUES_USE_PREVIOUS: "use of the frame before",
    faults.VALUES_TILE_TOO_LARGE: "a tile is too large for the value layer",
    faults.NOT_FOR_CPN_PAPER: "a frame of the paper profile is not 8-bit grey or RGB",
    faults.INDICES_TOO_WIDE: "indices of more than 9 bits",
    faults.BAD_PAPER_TABLE: "its length is not that of its entries",
    faults.BAD_RUNS: "its runs do not add up to the tile's pixels",
    faults.BAD_INDICES_LENGTH: "its length is not that of the tile's indices",
    faults.NOT_FOR_HPCA_PAPER: "a frame of the paper profile is not 8-bit grey or RGB",
    faults.BAD_PAPER_PARAMETERS: "its fields do not fill it exactly",
    faults.BAD_BLOCK_SIZE: "a block size is not from 1 to 4,096",
    faults.BAD_PAPER_COMPONENTS: "it has no components, or more than the frame has bands",
    faults.RANK_TOO_HIGH: "more than 512 eigenvectors",
    faults.BAD_EIGENVECTORS_LENGTH: "its length is not that of the tile's eigenvectors",
    faults.BAD_MEANS_LENGTH: "its length is not that of the tile's means",
    faults.BAD_COEFFICIENTS_LENGTH: "its length is not that of the tile's coefficients",
}


def error_for(fault: int, sections: Sequence[Section], offset: int) -> FormatError | RuntimeError:
    """`sections` are those that the entry point was given, and `offset` is where their head or tile starts."""
    place, fault = divmod(fault, faults.IN_SECTION)
    error = fault & 15 << 16
    if error == faults.CALLER:
        return RuntimeError(f"the decoding core was called wrongly (fault {fault & 255}): install the package again")
    cause, rule = CAUSES[fault], f"{PAGES[fault & 255 << 8]}{fault & 255}"
    section = sections[place - 1] if place else None
    if error == faults.LIMIT:
        return LimitError(cause, rule=rule, offset=section.offset if section else offset)
    if error == faults.UNSUPPORTED:
        return section.unsupported(cause, rule) if section else UnsupportedError.unknown(cause, rule, offset)
    if fault == faults.WRONG_SECTIONS:
        cause += f": found {names_of(sections)}"
    return section.malformed(cause, rule) if section else MalformedError(cause, rule=rule, offset=offset)
