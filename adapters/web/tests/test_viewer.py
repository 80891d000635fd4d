"""index.html in Chromium, opened from disk."""

import re
import subprocess
import sys

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from pillow_images import noise, opened, photo, saved
from playwright.sync_api import expect

from adapters.web.tests import profiles
from adapters.web.tests.pictures import animation, damaged, stills, turned
from adapters.web.tests.screens import BUILD, as_python_shows, difference, screenshot
from pillow_nncodec import encode

PHONE = {"viewport": {"width": 360, "height": 740}, "device_scale_factor": 2, "is_mobile": True, "has_touch": True}
CHECKERS = ("#fff", "#ccc")
HAND_OVER = """([type, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], `${type}.cpn`));
    const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
    document.body.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
}"""


class Viewer:
    def __init__(self, page):
        self.page, self.canvas, self.requests = page, page.locator("canvas"), []
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto((BUILD / "index.html").as_uri())

    def settle(self):
        expect(self.canvas).to_have_attribute("aria-busy", "false")

    def open(self, file, name="x.cpn"):
        self.page.set_input_files("#picker", {"name": name, "mimeType": "", "buffer": file})
        expect(self.page.locator("#name")).to_have_text(name)
        self.settle()

    def press(self, *keys):
        self.canvas.evaluate("() => document.activeElement.blur()")
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def shown(self, height, width):
        """The middle of the screen."""
        self.settle()
        screen = screenshot(self.canvas)
        top, left = (screen.shape[0] - height + 1) // 2, (screen.shape[1] - width + 1) // 2
        return screen[top : top + height, left : left + width]

    def assert_shows(self, file, tolerance=0, frame=0, scale=1):
        behind = [as_python_shows(file, colour, frame).repeat(scale, 0).repeat(scale, 1) for colour in CHECKERS]
        shown = self.shown(*behind[0].shape[:2]).astype(int)
        assert np.minimum(*(np.abs(shown - one).max(axis=2) for one in behind)).max() <= tolerance

    def assert_grey(self, values, low, high):
        present = ~np.isnan(values)
        expected = (255 * ((values - low) / (high - low)) + 0.5).clip(0, 255)[present].astype(int)
        shown = self.shown(*values.shape)[..., 0]
        assert difference(shown[present], expected) <= 1
        assert set(shown[~present]) <= {0xFF, 0xCC}

    def set_range(self, low, high):
        self.page.fill("#low", str(low))
        self.page.fill("#high", str(high))
        self.page.keyboard.press("Enter")

    def save(self):
        with self.page.expect_download() as download:
            self.press("s")
        return download.value.suggested_filename, download.value.path().read_bytes()


@pytest.fixture
def viewer(new_page):
    viewer = Viewer(new_page())
    yield viewer
    assert {url.split(":")[0] for url in viewer.requests[1:]} <= {"blob", "data"}


def test_the_samples_open(viewer):
    names = viewer.page.locator("nav button").all_inner_texts()
    assert {name.split(".")[1] for name in names} == {"cpn", "hpca"}
    for name in names:
        expect(viewer.page.locator("#name")).to_have_text(name)
        expect(viewer.page.locator("#save")).to_be_enabled()
        assert len(np.unique(viewer.shown(400, 400))) > 8
        viewer.page.keyboard.press("n")


def test_every_kind_of_picture_looks_as_in_python(viewer):
    for name, (file, tolerance) in stills().items():
        viewer.open(file, name)
        viewer.press("1")
        viewer.assert_shows(file, tolerance)


@pytest.mark.parametrize("way", ["drop", "paste"])
def test_drop_and_paste(viewer, way):
    viewer.page.evaluate(HAND_OVER, [way, list(file := stills()["chart.cpn"][0])])
    expect(viewer.page.locator("#name")).to_have_text(f"{way}.cpn")
    viewer.settle()
    viewer.press("1")
    viewer.assert_shows(file)


def test_zoom_and_pan_keep_pixels_sharp(viewer):
    viewer.open(file := saved(noise("RGB", (200, 200)), "CPN"))
    viewer.press("1", "+")
    viewer.assert_shows(file, scale=2)
    viewer.press("+", "+")
    large = as_python_shows(file, 0).repeat(8, 0).repeat(8, 1)
    assert difference(viewer.shown(100, 100), large[750:850, 750:850]) == 0
    viewer.press("ArrowRight", "ArrowUp")
    assert difference(viewer.shown(100, 100), large[686:786, 814:914]) == 0
    viewer.page.mouse.move(300, 300)
    viewer.page.mouse.down()
    viewer.page.mouse.move(313, 295)
    viewer.page.mouse.up()
    assert difference(viewer.shown(100, 100), large[691:791, 801:901]) == 0
    viewer.page.mouse.wheel(0, -300)
    expect(viewer.page.locator("#zoom")).to_have_text("1600%")


def test_an_animation_plays_as_often_as_it_says_and_steps(viewer):
    count = """() => {
        const number = document.getElementById("frame-number");
        const note = () => seen.at(-1) === number.textContent || seen.push(number.textContent);
        window.seen = [];
        new MutationObserver(note).observe(number, { childList: true });
    }"""
    viewer.settle()
    viewer.page.evaluate(count)
    viewer.open(file := animation(30, 2))
    expect(viewer.page.locator("#play")).to_have_text("Play")
    assert viewer.page.evaluate("seen")[-7:] == ["1 / 0"] + ["1 / 3", "2 / 3", "3 / 3"] * 2
    for key, frame in (("1", 2), (",", 1), (",", 0), (",", 2), (".", 0)):
        viewer.press(key)
        viewer.assert_shows(file, frame=frame)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_slices_and_ranges_of_a_volume(viewer, dtype):
    volume = np.random.default_rng(0).normal(size=(3, 40, 20, 30)).astype(dtype)
    volume[..., 3:6, 4:9] = np.nan
    volume[..., 0, :2] = np.inf, -np.inf
    viewer.open(encode(volume, "HPCA"))
    viewer.press("1", "]")
    viewer.page.get_by_label("Axis 0").fill("2")
    values = volume[2, 1].astype(float)
    finite = values[np.isfinite(values)]
    viewer.assert_grey(values, finite.min(), finite.max())
    viewer.set_range(0.5, -1)
    viewer.assert_grey(values, 0.5, -1)
    viewer.page.get_by_label("Axis 1").fill("39")
    viewer.assert_grey(volume[2, 39].astype(float), 0.5, -1)


def test_the_bands_of_a_colour_model_can_be_seen_alone(viewer):
    viewer.open(file := stills()["HSV.cpn"][0])
    viewer.press("1")
    viewer.page.get_by_label("Band").fill("0")
    viewer.set_range(0, 200)
    viewer.assert_grey(np.asarray(photo().convert("HSV"), float)[..., 0], 0, 200)
    viewer.page.get_by_label("Band").fill("-1")
    viewer.assert_shows(file, 1)
    assert difference(np.asarray(opened(viewer.save()[1])), np.asarray(opened(file))) <= 1


def test_a_band_is_kept_from_page_to_page_where_it_exists(viewer):
    pages = [np.random.default_rng(bands).integers(256, size=(20, 30, bands), dtype=np.uint8) for bands in (7, 6, 5)]
    viewer.open(encode(pages[0], "HPCA", append_images=pages[1:]))
    viewer.press("1")
    viewer.page.get_by_label("Band").fill("5")
    viewer.set_range(0, 255)
    for page, band in ((1, 5), (2, 0)):
        viewer.press(".")
        viewer.assert_grey(pages[page][..., band].astype(float), 0, 255)
        expect(viewer.page.get_by_label("Band")).to_have_value(str(band))


def test_neighbouring_ids_of_64_bits_differ(viewer):
    small = np.arange(21 * 31).reshape(21, 31) % 50
    ids = small.astype(np.uint64) + np.uint64(2**63)
    ids[0, :4] = 0
    viewer.open(encode(ids, "CPN", nodata=0))
    viewer.press("1")
    viewer.assert_grey(np.where(ids, small, np.nan), 0, 49)
    expect(viewer.page.locator("#high")).to_have_value(str(2**63 + 49))
    viewer.canvas.hover()
    readout = viewer.page.locator("#readout")
    expect(readout).to_contain_text("x ")
    x, y, value = map(int, re.findall(r"\d+", readout.inner_text()))
    assert value == ids[y, x]


def test_sixteen_bits(viewer, tmp_path):
    colour = np.asarray(photo(), np.uint16) * 16
    viewer.open(encode(colour[..., 0], "HPCA"), "grey.hpca")
    viewer.press("1")
    viewer.assert_grey(colour[..., 0].astype(float), colour[..., 0].min(), colour[..., 0].max())
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(colour))
    subprocess.run([sys.executable, "-m", "pillow_nncodec", "convert", "a.png", "a.hpca"], cwd=tmp_path, check=True)
    viewer.open((tmp_path / "a.hpca").read_bytes(), "colour.hpca")
    expect(viewer.page.locator("#high")).to_have_value("65535")
    viewer.press("1")
    viewer.set_range(0, 4080)
    viewer.assert_shows(saved(photo(), "PNG"))
    viewer.press("]", "]")
    viewer.assert_grey(colour[..., 1].astype(float), 0, 4080)


def test_saving_gives_the_picture_upright_with_its_profile(viewer):
    image, icc = noise("RGBA"), profiles.wide_rgb()
    viewer.open(saved(image, "CPN", icc_profile=icc, exif=turned(6), dpi=(100, 200)), "one.cpn")
    name, png = viewer.save()
    assert (name, opened(png).info["icc_profile"]) == ("one.png", icc)
    assert opened(png).info["dpi"] == pytest.approx((200, 100), abs=0.1)
    assert np.array_equal(opened(png), image.transpose(Image.Transpose.ROTATE_270))


def test_a_files_text_stays_text(viewer):
    markup = '<img src="x" onerror="document.title = 1"><b>bold</b>'
    (exif := turned(1))[0x0110] = markup
    file = saved(photo(), "CPN", comment=markup, xmp=markup, exif=exif, properties={markup: markup.encode()})
    viewer.open(file, f"{markup}.cpn")
    assert viewer.page.locator("#metadata").inner_text().count(markup) == 5
    assert viewer.page.locator("img, b").count() == 0
    expect(viewer.page.locator("#facts")).to_contain_text(f"{len(file):,} bytes")
    expect(viewer.page.locator("#facts")).to_contain_text("61 \N{MULTIPLICATION SIGN} 47")
    expect(viewer.page.locator("#sections")).to_contain_text("comment")


def test_a_bad_file_gets_a_message_that_names_the_cause(viewer):
    for cause, file in (damaged() | {"truncated": b""}).items():
        viewer.open(file, f"{cause}.hpca")
        expect(viewer.page.get_by_role("alert")).to_contain_text(cause)
        expect(viewer.page.locator("#save")).to_be_disabled()


def test_the_frames_before_a_damaged_one_can_be_seen(viewer):
    file = animation(20, 0)
    viewer.open(file[:-1] + bytes([file[-1] ^ 1]))
    expect(viewer.page.get_by_role("alert")).to_contain_text("checksum")
    viewer.press(",", "0")
    viewer.press("1")
    viewer.assert_shows(file, frame=1)


def test_on_a_phone(new_page):
    viewer = Viewer(page := new_page(**PHONE))
    viewer.open(encode(np.zeros((3, 4, 50, 50), np.float32), "HPCA"), f"{'long' * 40}.hpca")
    for control in page.locator("header button, main button, main input").filter(visible=True).all():
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= 44
        assert 0 <= box["x"] <= 360 - box["width"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    viewer.open(file := stills()["chart.cpn"][0])
    page.tap("#zoom")
    touch = page.context.new_cdp_session(page)
    for type, spread in (("touchStart", 20), ("touchMove", 80), ("touchEnd", 0)):
        points = [{"x": 180 + side * spread, "y": 300, "id": side + 1} for side in (-1, 1) if spread]
        touch.send("Input.dispatchTouchEvent", {"type": type, "touchPoints": points})
    expect(page.locator("#zoom")).to_have_text("400%")
    viewer.assert_shows(file, scale=4)
