"""The Pillow plugin. Registration hands Pillow stubs, which load the codec when a file needs it."""

from functools import cache, partial
from operator import methodcaller
from typing import IO, TYPE_CHECKING

from pillow_nncodec.signatures import SIGNATURES

if TYPE_CHECKING:
    from PIL import Image, ImageFile

FIRST_PLUGIN = "BmpImagePlugin"  # `Image.preinit` and `Image.init` both import it


def register() -> None:
    """Make CPN and HPCA known to Pillow. Calling it again is harmless."""
    from PIL import Image

    if not Image.EXTENSION:  # after this, a program would take Pillow's plugins to be loaded
        Image.preinit()
        Image.init()
    register_formats()


def register_formats() -> None:
    """Programs test `Image.EXTENSION` to see whether Pillow needs `init`, so we are never the first to fill it."""
    from PIL import Image

    for format in SIGNATURES:
        extension = f".{format.lower()}"
        Image.register_open(format, partial(_open, format), methodcaller("startswith", SIGNATURES[format]))
        Image.register_save(format, partial(_save, format, False))
        Image.register_save_all(format, partial(_save, format, True))
        Image.register_mime(format, f"image/x-{format.lower()}")
        if Image.EXTENSION:
            Image.register_extension(format, extension)
        else:  # later Pillows then import that one plugin for our files, and not five
            getattr(Image, "_EXTENSION_PLUGIN", {})[extension] = FIRST_PLUGIN


def _open(format: str, fp: IO[bytes], filename: str | bytes = "") -> "ImageFile.ImageFile":
    return _image_class(format)(fp, filename)


@cache
def _image_class(format: str) -> "type[ImageFile.ImageFile]":
    from pillow_nncodec.plugin.image_file import CpnImageFile, HpcaImageFile

    return CpnImageFile if format == "CPN" else HpcaImageFile


def _save(format: str, all_frames: bool, image: "Image.Image", fp: IO[bytes], filename: str | bytes) -> None:
    from pillow_nncodec.plugin.saving import encode_image

    fp.write(encode_image(image, format, image.encoderinfo, all_frames=all_frames))
