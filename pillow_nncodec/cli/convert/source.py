"""An open input, with all that its reader needs."""

import io
from functools import cached_property
from typing import IO

from PIL import Image, ImageFile, ImageMode, UnidentifiedImageError

from pillow_nncodec.cli.convert.cost import Guard
from pillow_nncodec.cli.convert.settings import Log, Settings


class Source:
    def __init__(self, file: IO[bytes], settings: Settings, log: Log, threads: int | None) -> None:
        self.file, self.settings, self.log, self.threads = file, settings, log, threads
        self.size = file.seek(0, io.SEEK_END)
        file.seek(0)
        self.start = file.read(16)
        file.seek(0)
        self.guard = Guard(self.size, settings)

    @cached_property
    def data(self) -> bytes:
        self.file.seek(0)
        return self.file.read()

    def opened(self, data: bytes) -> ImageFile.ImageFile:
        try:
            return Image.open(io.BytesIO(data))
        except UnidentifiedImageError:
            raise ValueError("not an image that Pillow can read") from None

    def loaded(self, image: Image.Image) -> Image.Image:
        mode = ImageMode.getmode(image.mode)
        self.guard.admit(image.width * image.height, 4 if len(mode.bands) > 1 else int(mode.typestr[-1]))
        image.load()
        return image
