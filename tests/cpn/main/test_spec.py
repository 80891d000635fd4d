import io

import numpy as np
import pytest
from PIL import Image
from reference_decoder import assert_decoders_agree
from sample_arrays import make, photo

from pillow_nncodec import encode


@pytest.mark.parametrize(
    ("array", "options"),
    [
        (photo(24, 30), {"quality": 30}),
        (np.tile(photo(6, 7), (5, 6, 1)), {}),
        (np.pad(np.tile(photo(6, 7), (5, 6, 1)), [(9, 9), (9, 30), (0, 0)]), {}),
        (make("blocks", (30, 40, 2), "int16"), {"effort": 9}),
        (photo(30, 40)[..., :1] // 128, {"effort": 9}),
        (make("noise", (20, 30, 3)), {"colors": 7}),
    ],
)
def test_the_spec_decodes_what_the_encoder_writes(array, options):
    ((samples, _),) = assert_decoders_agree(encode(array, "CPN", **options))
    assert np.shape(samples) == array.shape


def test_the_spec_decodes_an_animation():
    first, *rest = (Image.fromarray(np.roll(make("blocks", (20, 30, 3)), shift, 1)) for shift in range(3))
    file = io.BytesIO()
    first.save(file, "CPN", save_all=True, append_images=rest)
    assert assert_decoders_agree(file.getvalue())[2] == (np.asarray(rest[1]).tolist(), None)
