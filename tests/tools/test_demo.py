"""The demo's comparisons are fair."""

from pathlib import Path

import pytest
from PIL import Image, features

import tools.demo

pytest.importorskip("imagecodecs")

from tools.demo.entries import exact_entries, photo_entries
from tools.demo.figure import Panel, figure

PICTURES = Path(tools.demo.__file__).parent


@pytest.mark.skipif(not features.check("avif"), reason="this Pillow has no AVIF")
def test_each_peer_is_just_below_our_psnr():
    ours, *peers = photo_entries(Image.open(PICTURES / "coffee.webp").crop((0, 0, 96, 96)), 40)
    assert 40 <= ours.psnr <= 40.25
    assert all(ours.psnr - 1 < peer.psnr <= ours.psnr for peer in peers)


def test_the_longest_bar_leaves_room_for_its_label():
    screenshot = Image.open(PICTURES / "viewer.png").convert("RGB").crop((0, 0, 96, 64))
    drawn = figure([Panel("A screenshot", screenshot, exact_entries(screenshot))])
    assert len(drawn.crop((drawn.width - 10, 0, *drawn.size)).getcolors()) == 1
