"""The limits of spec/container.md. They bind writing as well as reading."""

MAX_SIDE = 1 << 24
MAX_PIXELS = 1 << 28
MAX_SAMPLES = 1 << 31
MAX_BANDS = 4096
MAX_TILES = 1 << 16
MAX_TILE_SAMPLES = 1 << 26  # bounds a decoder's working memory, and keeps its indices within 32 bits
MAX_FRAMES = 1 << 16
MAX_SECTIONS = 64  # in one frame's head, or in one tile
MAX_HEAD_BYTES = 1 << 27  # a frame's metadata and model together
MAX_MOVES = MAX_REGIONS = 1024  # in one frame
MAX_SHEET_FRAMES = 4  # a sheet's pixels, over its frame's
MAX_PROPERTIES = 4096
MAX_METADATA_BYTES = 1 << 24  # one ICC profile, EXIF, XMP or comment, after inflating


def size_complaint(width: int, height: int, bands: int) -> str | None:
    """Why a frame of this size is refused, if it is."""
    if max(width, height) > MAX_SIDE:
        return f"{width}x{height} has a side longer than the limit of {MAX_SIDE:,}"
    if width * height > MAX_PIXELS:
        return f"{width}x{height} is over the limit of {MAX_PIXELS:,} pixels"
    if bands > MAX_BANDS:
        return f"{bands} bands is over the limit of {MAX_BANDS:,}"
    if width * height * bands > MAX_SAMPLES:
        return f"{width}x{height}x{bands} is over the limit of {MAX_SAMPLES:,} samples"
    return None


def tiling_complaint(tiles: int, tile_samples: int) -> str | None:
    """Why a frame cut up like this is refused, if it is."""
    if tiles > MAX_TILES:
        return f"{tiles:,} tiles is over the limit of {MAX_TILES:,}"
    if tile_samples > MAX_TILE_SAMPLES:
        return f"a tile of {tile_samples:,} samples is over the limit of {MAX_TILE_SAMPLES:,}"
    return None
