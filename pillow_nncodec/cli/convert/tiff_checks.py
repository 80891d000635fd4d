"""TIFF files of which Pillow gives other numbers, or fewer, than they hold."""

import re

from PIL import Image
from PIL.TiffImagePlugin import BITSPERSAMPLE, IMAGEDESCRIPTION, PHOTOMETRIC_INTERPRETATION, SAMPLEFORMAT, TiffImageFile

from pillow_nncodec.cli.convert.stills import is_deep

_UNSIGNED, _SIGNED = 1, 2
_ADVICE = "read it with tifffile, and save it as .npy"


def refuse_misread_samples(image: Image.Image) -> None:
    """Pillow takes int8 for uint8 and uint32 for int32, which is right only while the top bit is clear."""
    if not isinstance(image, TiffImageFile):
        return
    kind = image.tag_v2.get(SAMPLEFORMAT, (_UNSIGNED,))[0], image.tag_v2.get(BITSPERSAMPLE, (1,))[0]
    if kind == (_SIGNED, 8) and image.mode == "L" and any(image.histogram()[128:]):
        raise ValueError(f"has negative 8-bit samples, which Pillow reads as positive; {_ADVICE}")
    if kind == (_UNSIGNED, 32) and image.mode == "I":
        image.load()
        if image.im.getextrema()[0] < 0:
            raise ValueError(f"has 32-bit samples so large that Pillow reads them as negative; {_ADVICE}")


def is_read_as_negative(image: Image.Image) -> bool:
    """Where zero means white, Pillow inverts samples of up to 8 bits and leaves deeper ones as they are."""
    return isinstance(image, TiffImageFile) and is_deep(image) and image.tag_v2.get(PHOTOMETRIC_INTERPRETATION) == 0


def has_unlisted_frames(image: Image.Image) -> bool:
    """ImageJ lists only the first frame of a large stack, and counts the others in its description."""
    if not isinstance(image, TiffImageFile) or image.is_animated:
        return False
    found = re.match(r"ImageJ=.*?\nimages=(\d{1,9})\n", str(image.tag_v2.get(IMAGEDESCRIPTION)), re.DOTALL)
    if not found or int(found[1]) < 2 or image.fp is None:
        return False
    # Programs that save one frame of a stack often copy its description, so see whether the rest is there.
    bits = sum(image.tag_v2.get(BITSPERSAMPLE, (1,)))
    position, size = image.fp.tell(), image.fp.seek(0, 2)
    image.fp.seek(position)
    return bool(8 * size >= int(found[1]) * image.width * image.height * bits)
