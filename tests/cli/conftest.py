import signal
from typing import NamedTuple

import pytest
from PIL import Image
from skimage import data

from pillow_nncodec.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def nncodec(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, in an empty folder. Text is split at spaces; a list is taken as it is."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
    handler = signal.getsignal(signal.SIGTERM)

    def run(arguments):
        with pytest.raises(SystemExit) as stop:
            main(arguments.split() if isinstance(arguments, str) else arguments)
        return Outcome(stop.value.code, *capsys.readouterr())

    yield run
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture(scope="session")
def small_photo():
    return Image.fromarray(data.astronaut()).resize((60, 44))


@pytest.fixture
def photo(small_photo):
    return small_photo.copy()
