"""nncodec-img.js in Chromium."""

import gzip
import time
from base64 import b64encode

import pytest
from PIL import Image
from pillow_images import noise, opened, photo, saved
from playwright.sync_api import expect

from adapters.web.tests import profiles
from adapters.web.tests.pictures import COLOURS, animation, damaged, stills
from adapters.web.tests.screens import BUILD, as_python_shows, difference, screenshot

BACKGROUND = "#3a7"
PHOTO, CHART = "photo.hpca", "chart.cpn"
# Notes each event that reaches an image, with the width that it then has.
LISTEN = """image => {
    window.events = [];
    image.onload = image.onerror = event => events.push(event.message ?? image.naturalWidth);
}"""


@pytest.fixture
def visit(site, new_page):
    site.add({name: file for name, (file, _) in stills().items()})

    def go(body, head='<script src="lib/nncodec-img.js"></script>'):
        style = f"<style>body {{ background: {BACKGROUND} }} img {{ display: block }}</style>"
        site.add({"index.html": f'<!doctype html><link rel="icon" href="data:,">{style}{head}{body}'})
        page = new_page()
        page.goto(site.url)
        return page

    return go


def assert_shows(image, name):
    file, tolerance = stills()[name]
    expected = as_python_shows(file, BACKGROUND)
    expect(image).to_have_js_property("naturalWidth", expected.shape[1])
    assert difference(screenshot(image), expected) <= tolerance, name


def test_every_kind_of_picture_looks_as_in_python(visit, site):
    page = visit("".join(f'<img src="{name}">' for name in stills()))
    for name in stills():
        assert_shows(page.locator(f'[src="{name}"]'), name)
    assert site.requests.count("/lib/hpca-tables.zlib") == site.requests.count("/lib/nncodec.wasm") == 1


@pytest.mark.parametrize(
    ("name", "tables", "most"),
    [(PHOTO, {"hpca-tables.zlib"}, 600_000), (CHART, {"cpn-weights.zlib"}, 300_000), ("paper.hpca", set(), 300_000)],
)
def test_only_what_a_file_needs_is_fetched(visit, site, name, tables, most):
    assert_shows(visit(f'<img src="{name}">').locator("img"), name)
    fetched = {path.removeprefix("/lib/") for path in site.requests if path.startswith("/lib/")}
    assert {name for name in fetched if name.endswith(".zlib")} == tables
    assert sum(len(gzip.compress((BUILD / name).read_bytes())) for name in fetched) <= most


def test_a_page_without_our_files_fetches_nothing_and_keeps_its_errors(visit, site):
    page = visit('<img src="absent.png" onerror="this.alt = \'failed\'">')
    expect(page.locator("img")).to_have_attribute("alt", "failed")
    assert [path for path in site.requests if path.startswith("/lib/")] == ["/lib/nncodec-img.js"]


def test_the_main_thread_runs_no_webassembly(visit):
    head = '<script>delete window.WebAssembly</script><script src="lib/nncodec-img.js"></script>'
    assert_shows(visit(f'<img src="{PHOTO}">', head).locator("img"), PHOTO)


def test_an_image_follows_its_src(visit, site):
    site.add({"plain.png": saved(noise("RGB"), "PNG")})
    page = visit("")
    page.evaluate("document.body.append(new Image())")
    image = page.locator("img")
    image.evaluate(LISTEN)
    for name in (PHOTO, CHART, "plain.png", PHOTO):
        image.evaluate("(image, name) => { image.src = name }", name)
        if name in stills():
            assert_shows(image, name)
        else:
            expect(image).to_have_js_property("currentSrc", f"{site.url}/{name}")
        expect(image).to_have_attribute("src", name)
    assert page.evaluate("events") == [200, 61, 23, 200]


def test_the_last_of_quick_changes_wins(visit):
    image = visit(f'<img src="{CHART}">').locator("img")
    change = "async (image, names) => { for (image.src of names) await new Promise(go => setTimeout(go, 15)) }"
    image.evaluate(change, [PHOTO, CHART] * 4 + ["turned6.cpn"])
    assert_shows(image, "turned6.cpn")


def test_images_that_are_moved_cloned_or_failed_while_detached(visit):
    page = visit(f'<img id="first" src="{PHOTO}">')
    assert_shows(page.locator("#first"), PHOTO)
    page.evaluate(f"""async () => {{
        const early = Object.assign(new Image(), {{ id: "early", src: "{CHART}" }});
        const first = document.getElementById("first");
        first.remove();
        await new Promise(go => early.onerror = go);
        const [copy, changed] = ["copy", "changed"].map(id => Object.assign(first.cloneNode(), {{ id }}));
        changed.src = "turned6.cpn";
        document.body.append(early, first, copy, changed);
    }}""")
    for id, name in {"early": CHART, "first": PHOTO, "copy": PHOTO, "changed": "turned6.cpn"}.items():
        assert_shows(page.locator(f"#{id}"), name)


def test_srcset_picture_and_other_addresses(visit, site):
    site.add({"no-extension": stills()[CHART][0]})
    page = visit(f"""
        <img id="a" srcset="{CHART} 1x, {PHOTO} 3x">
        <picture><source media="(min-width: 800px)" srcset="{PHOTO}"><img id="b" src="{CHART}"></picture>
        <img id="c" src="{CHART}?version=2#part">
        <img id="d" src="no-extension" data-nncodec>
        <img id="e" src="data:image/x-cpn;base64,{b64encode(stills()[CHART][0]).decode()}">
        <img id="f"><script>fetch("{CHART}").then(r => r.blob()).then(b => f.src = URL.createObjectURL(b))</script>
        <p id="host"></p><script>
            host.attachShadow({{ mode: "open" }}).innerHTML = '<img id="g" style="display: block" src="{CHART}">';
            nncodecWatch(host.shadowRoot);
        </script>""")
    for id in "abcdefg":
        assert_shows(page.locator(f"#{id}"), PHOTO if id == "b" else CHART)
    page.set_viewport_size({"width": 600, "height": 700})
    assert_shows(page.locator("#b"), CHART)


def test_a_lazy_image_waits(visit, site):
    page = visit(
        f'<img id="a" src="{CHART}"><div style="height: 9000px"></div><img id="b" loading="lazy" src="{PHOTO}">'
    )
    assert_shows(page.locator("#a"), CHART)
    assert f"/{PHOTO}" not in site.requests
    page.evaluate("scrollTo(0, 9000)")
    assert_shows(page.locator("#b"), PHOTO)


@pytest.mark.parametrize("attribute", ["defer", 'type="module"'])
def test_the_script_may_come_late_and_from_another_origin(visit, new_site, attribute):
    script = f'<script {attribute} src="{new_site().url}/lib/nncodec-img.js"></script>'
    assert_shows(visit(f'<img src="{PHOTO}">{script}', head="").locator("img"), PHOTO)


def test_the_manuals_content_security_policy_is_enough(site, new_page):
    policy = "default-src 'self'; img-src 'self' blob:"
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}"><script src="lib/nncodec-img.js"></script>'
    site.add({"index.html": f'{head}<img src="{CHART}">', CHART: stills()[CHART][0]})
    (page := new_page()).goto(site.url)
    expect(page.locator("img")).to_have_js_property("naturalWidth", 61)


def test_a_bad_file_gives_one_error_that_names_the_cause(visit, site):
    site.add({f"{cause}.hpca": file for cause, file in damaged().items()})
    page = visit("<img>")
    image = page.locator("img")
    for cause in (*damaged(), "404"):
        image.evaluate(LISTEN if cause == "truncated" else "() => { events = [] }")
        image.evaluate("(image, name) => { image.src = name }", f"{cause}.hpca")
        page.wait_for_function("events.length")
        (message,) = page.evaluate("events")
        assert cause in message.replace(f"{cause}.hpca", "")
    image.evaluate("(image, name) => { image.src = name }", PHOTO)
    assert_shows(image, PHOTO)


def png_of(page):
    expect(page.locator("img")).not_to_have_js_property("naturalWidth", 0)
    return opened(bytes(page.evaluate("async () => [...await (await fetch(document.images[0].currentSrc)).bytes()]")))


@pytest.mark.parametrize(
    ("durations", "loop", "played"),
    [([40, 1234.5, 70_000], 3, {0: 40, 1: 1234.5, 2: 70_000}), ([0, 8, 8], 0, {0: 100, 2: 16})],
)
def test_an_animation_keeps_its_timing_and_plays(visit, site, durations, loop, played):
    site.add({"a.cpn": (file := animation(durations, loop))})
    png = png_of(visit('<img src="a.cpn">'))
    assert (png.n_frames, png.info["loop"]) == (len(played), loop)
    for number, (frame, duration) in enumerate(played.items()):
        png.seek(number)
        assert png.info["duration"] == pytest.approx(duration)
        assert difference(as_python_shows(saved(png.copy(), "PNG"), 0), as_python_shows(file, 0, frame)) == 0


@pytest.mark.parametrize("loop", [0, 1])
def test_an_animation_plays_on_the_screen(visit, site, loop):
    site.add({"a.cpn": (file := animation(150, loop))})
    image = visit('<img src="a.cpn">').locator("img")
    expect(image).to_have_js_property("naturalWidth", 40)
    seen, deadline = [], time.monotonic() + 60
    while COLOURS[-1] not in (seen[:-1] if loop else seen) or (not loop and seen[-1] == COLOURS[-1]):
        assert time.monotonic() < deadline
        seen.append(tuple((picture := screenshot(image))[15, 20]))
        assert difference(picture, as_python_shows(file, 0, COLOURS.index(seen[-1]))) == 0
    assert not loop or {tuple(screenshot(image)[15, 20]) for _ in range(6)} == {COLOURS[-1]}


def test_a_long_animation_shows_its_first_frame_meanwhile(visit, site):
    frames = [Image.new("RGB", (1000, 500), "white") for _ in range(70)]
    for number, frame in enumerate(frames):
        frame.paste(noise("RGB", (4, 4), number))
    site.add({"a.cpn": saved(frames[0], "CPN", save_all=True, append_images=frames[1:], duration=20)})
    page = visit("<img>")
    page.locator("img").evaluate(LISTEN)
    page.evaluate("document.images[0].src = 'a.cpn'")
    page.wait_for_function("events.length === 2")
    assert (page.evaluate("events"), png_of(page).n_frames) == ([1000, 1000], 70)


def test_colours_that_a_browser_cannot_use_do_not_hide_the_picture(visit, site):
    options = [{"icc_profile": profile[:200]} for profile in (profiles.wide_rgb(), profiles.press("mft2"))]
    options += [{"cicp": points} for points in ((200, 200, 0, 1), (1, 13, 6, 1), (1, 13, 0, 0), (1, 13, 0, 9))]
    options += [{"srgb": 200}, {"gamma": 30_000}, {"chromaticity": (0,) * 8}]
    for number, one in enumerate(options):
        site.add({f"{number}.cpn": saved(noise("CMYK" if number == 1 else "RGB"), "CPN", **one)})
    for image in visit("".join(f'<img src="{number}.cpn">' for number in range(len(options)))).locator("img").all():
        expect(image).to_have_js_property("naturalWidth", 23)


def test_of_pages_the_first_is_shown(visit, site):
    site.add({"pages.cpn": saved(photo(), "CPN", save_all=True, append_images=[noise("L")])})
    png = png_of(visit('<img src="pages.cpn">'))
    assert (png.n_frames, png.tobytes()) == (1, photo().tobytes())


def test_gamma_is_honoured(visit, site):
    site.add({"linear.cpn": saved(photo(), "CPN", gamma=1)})
    image = visit('<img src="linear.cpn">').locator("img")
    expect(image).to_have_js_property("naturalWidth", 61)
    light = as_python_shows(saved(photo(), "PNG"), 0) / 255
    assert difference(screenshot(image), 255 * (1.055 * light.clip(0.0031) ** (1 / 2.4) - 0.055) * (light > 0)) <= 2


def test_sizes_decides_the_width_and_the_file(visit, site):
    site.add({"small.cpn": saved(photo(48, 30), "CPN"), "large.cpn": saved(photo(160, 100), "CPN")})
    image = visit('<img src="small.cpn" srcset="small.cpn 48w, large.cpn 160w" sizes="30px">').locator("img")
    expect(image).to_have_js_property("naturalWidth", 30)
    image.evaluate("image => image.sizes = '120px'")
    expect(image).to_have_js_property("naturalWidth", 120)
    assert image.evaluate("image => image.currentSrc").endswith("large.cpn")


def test_a_page_may_change_its_address(visit):
    page = visit("<p></p>")
    page.evaluate(f"""async () => {{
        document.body.insertAdjacentHTML("beforeend", '<img src="{CHART}">');
        await document.images[0].decode().catch(() => history.pushState(0, "", "/post/1/"));
    }}""")
    assert_shows(page.locator("img"), CHART)
    page.evaluate("history.pushState(0, '', '/post/2/'); document.querySelector('p').append(document.images[0])")
    page.wait_for_timeout(200)
    assert_shows(page.locator("img"), CHART)


def test_a_shadow_root_lets_go_of_its_pictures_with_its_host(visit):
    page = visit("<div><p></p></div>")
    page.evaluate(f"""() => {{
        const root = document.querySelector("p").attachShadow({{ mode: "open" }});
        nncodecWatch(root);
        root.innerHTML = '<img src="{CHART}">';
        URL.revokeObjectURL = (revoke => url => revoke(window.revoked = url))(URL.revokeObjectURL);
    }}""")
    assert_shows(page.locator("img"), CHART)
    page.evaluate("(window.outer = document.querySelector('div')).remove()")
    page.wait_for_function("window.revoked")
    page.evaluate("document.body.append(outer)")
    assert_shows(page.locator("img"), CHART)
