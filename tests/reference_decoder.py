"""Compare the package with the decoder that is extracted from spec/."""

import io

from conformance.reference import container
from pillow_nncodec.codec.validation import checked_frames
from pillow_nncodec.errors import FormatError


def spec_outcome(data):
    """Each frame's (samples, palette) as lists, or the error as (name, rule, offset)."""
    try:
        frames = container.decode(data)
    except container.Invalid as error:
        return error.name, error.rule, error.offset
    return [([[list(pixel) for pixel in row] for row in frame.samples], frame.palette) for frame in frames]


def package_outcome(data):
    try:
        frames = [(samples.copy(), palette) for samples, palette in checked_frames(io.BytesIO(data))]
    except FormatError as error:
        return error.name, error.rule, error.offset
    frames = [(each.view(each.dtype.str.replace("f", "u")), palette) for each, palette in frames]  # floats as bits
    return [(samples.tolist(), None if palette is None else palette.tolist()) for samples, palette in frames]


def assert_decoders_agree(data):
    """Returns the outcome. The spec's decoder is slow, so keep pictures tiny."""
    outcome = spec_outcome(data)
    assert package_outcome(data) == outcome
    return outcome
