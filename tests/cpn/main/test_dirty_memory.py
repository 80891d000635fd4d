import io

import numpy as np
import pytest
from dirty_memory import soil_fresh_memory
from PIL import Image, ImageSequence
from sample_arrays import make, photo

PHOTO = Image.fromarray(photo(61, 83))
SHAPES = Image.fromarray(photo(260, 261)[..., 0] // 64)
PATTERN = np.tile(photo(9, 11), (6, 7, 1))
CASES = {
    "lossy photo": (PHOTO, {"quality": 40}),
    "lossy pattern": (Image.fromarray(PATTERN), {"colors": 20}),
    "shapes": (SHAPES, {}),
    "two tones": (SHAPES.point(lambda level: level & 1), {}),
    "noise": (Image.fromarray(make("noise", (40, 50))).convert("P"), {}),
    "one column": (PHOTO.crop((0, 0, 1, 61)), {"colors": 61}),
    "frames": (
        Image.fromarray(PATTERN),
        {"colors": 256, "append_images": [Image.fromarray(np.roll(PATTERN, 2, 1) // scale) for scale in (1, 3)]},
    ),
}


def round_trip(image, options):
    file = io.BytesIO()
    image.save(file, "CPN", **options)
    return file.getvalue(), [frame.tobytes() for frame in ImageSequence.Iterator(Image.open(file))]


@pytest.mark.parametrize("case", CASES)
def test_nothing_depends_on_fresh_memory(case, monkeypatch):
    expected = round_trip(*CASES[case])
    soil_fresh_memory(monkeypatch)
    for _ in range(3):
        assert round_trip(*CASES[case]) == expected
