"""Which files `convert` reads and writes, and that it never harms one."""

import json
import os
import sys
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pillow_nncodec import decode
from pillow_nncodec.cli.convert import job
from pillow_nncodec.cli.convert.command import convert
from pillow_nncodec.cli.convert.writing import write
from pillow_nncodec.options import Options

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def tree(folder="."):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def put(image, *names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        image.save(name)


def test_one_file_there_and_back(nncodec, photo):
    put(photo, "a.png")
    outcome = nncodec("convert a.png a.cpn")
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out.startswith(f"Converted 1 file: {os.path.getsize('a.png') / 1000:.1f} kB to ")
    assert nncodec("convert a.cpn b.PNG --quiet") == (0, "", "")
    with Image.open("b.PNG") as back:
        assert back.tobytes() == photo.tobytes()


@pytest.mark.parametrize("jobs", [1, 2])
def test_tree_is_mirrored_and_a_bad_file_does_not_stop_it(nncodec, photo, jobs):
    put(photo, "in/A.JPG", "in/two words/žluťoučký 猫.Png", "in/v1.2.tif")
    Path("in/bad.png").write_bytes(Path("in/two words/žluťoučký 猫.Png").read_bytes()[:200])
    Path("in/notes.txt").write_text("no image")
    Path("in/._A.JPG").write_text("what macOS leaves behind")
    outcome = nncodec(f"convert in out --to HPCA -j {jobs}")
    assert tree("out") == ["A.hpca", "two words/žluťoučký 猫.hpca", "v1.2.hpca"]
    assert outcome.status == 1
    assert outcome.err.startswith(f"nncodec: {Path('in/bad.png')}: image file is truncated")
    assert outcome.err.count("\n") == 1
    assert outcome.out.endswith("; 1 failed; 2 passed over.\n")


@pytest.mark.parametrize(
    ("arguments", "written"),
    [
        ("x/a.png --to cpn", ["x/a.cpn"]),
        ("x/a.png y/b.png --to cpn", ["x/a.cpn", "y/b.cpn"]),
        ("x/a.png x/a.png --to cpn", ["x/a.cpn"]),
        ("x --to .cpn", ["x/a.cpn"]),
        ("x/a.png y --to cpn", ["y/a.cpn"]),
        ("x/a.png new/ --to cpn", ["new/a.cpn"]),
        ("x/a.png y/b.png new --to cpn", ["new/a.cpn", "new/b.cpn"]),
        ("x y -o new --to cpn", ["new/x/a.cpn", "new/y/b.cpn"]),
        ("x/a.png blob --to cpn", ["blob"]),
        ("x y both.cpn --combine", ["both.cpn"]),
    ],
)
def test_where_outputs_go(nncodec, photo, arguments, written):
    put(photo, "x/a.png", "y/b.png")
    assert nncodec(f"convert -j 1 {arguments}").status == 0
    assert tree() == sorted(["x/a.png", "y/b.png", *written])


@pytest.mark.parametrize("destination", ["", "in/out"])
def test_second_run_does_not_convert_the_first_one_s_outputs(nncodec, photo, destination):
    put(photo, "in/a.png")
    nncodec(f"convert in {destination} --to cpn")
    before = tree()
    assert nncodec(f"convert in {destination} --to cpn --overwrite").status == 0
    assert tree() == before


def test_overwrites_only_when_told_and_only_with_a_good_file(nncodec, photo):
    put(photo, "a.png")
    Path("bad.png").write_text("no image")
    Path("a.cpn").write_text("precious")
    assert nncodec("convert a.png a.cpn") == (1, "", "nncodec: a.png: a.cpn exists; --overwrite replaces it\n")
    assert nncodec("convert bad.png a.cpn -f") == (1, "", "nncodec: bad.png: not an image that Pillow can read\n")
    assert Path("a.cpn").read_text() == "precious"
    assert nncodec("convert a.png a.cpn -f").status == 0
    assert nncodec("validate a.cpn").status == 0


def test_two_inputs_for_one_output_are_both_refused(nncodec, photo):
    put(photo, "in/a.png", "in/a.jpg", "in/b.png")
    outcome = nncodec("convert in out --to cpn --overwrite")
    assert (outcome.status, tree("out"), outcome.err.count("a.cpn too")) == (1, ["b.cpn"], 2)


def test_an_input_is_never_another_s_output(nncodec, photo):
    put(photo, "a.png", "b.png")
    before = Path("b.png").read_bytes()
    assert "which is an input" in nncodec("convert a.png b.png -o b.png --combine -f").err
    assert Path("b.png").read_bytes() == before


@pytest.mark.parametrize("interruption", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_interrupted_write_leaves_nothing(nncodec, photo, monkeypatch, interruption):
    def stop(*_):
        raise interruption

    put(photo, "a.png")
    monkeypatch.setattr(os, "replace", stop)
    outcome = nncodec("convert a.png a.cpn")
    expected = (1, "cannot write a.cpn: No space") if isinstance(interruption, OSError) else (130, "interrupted")
    assert (outcome.status, tree()) == (expected[0], ["a.png"])
    assert expected[1] in outcome.err


@posix
def test_private_files_stay_private(nncodec, photo):
    put(photo, "private.png", "public.png", "old.bmp")
    os.chmod("private.png", 0o600)
    os.chmod("old.bmp", 0o600)
    nncodec("convert private.png new.bmp")
    nncodec("convert public.png old.bmp -f")
    assert [os.stat(name).st_mode & 0o777 for name in ("new.bmp", "old.bmp")] == [0o600, 0o600]


@posix
def test_named_pipes_are_neither_replaced_nor_waited_for(nncodec, photo):
    put(photo, "in/a.png")
    os.mkfifo("in/pipe.png")
    assert "not a regular file" in nncodec("convert in/a.png -o in/pipe.png -f").err
    assert nncodec("convert in out --to bmp").out.endswith("1 passed over.\n")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("a.png", 2, "--to"),
        ("a.png a.xyz", 2, "no format is written as .xyz"),
        ("a.png b.cpn --to hpca", 2, "contradicts"),
        ("a.png a.png b.cpn", 2, "--combine"),
        ("- --to cpn", 2, "a pipe needs"),
        ("a.png a.hpca --quality 101", 2, "quality must be"),
        ("a.png a.hpca --quality 50 --lossless", 2, "contradict"),
        ("a.png a.hpca --colors 8", 2, "colors applies only to CPN"),
        ("a.png a.jpg --lossless", 2, "--lossless does not apply to JPEG"),
        ("a.png a.hpca --dpi 0", 2, "--dpi"),
        ("a.png a.hpca --max-bytes 5", 1, "nncodec: a.png: "),
        ("missing.png a.cpn", 1, "missing.png: " + ("" if os.name == "nt" else "No such file")),
        ("empty.png a.cpn", 1, "empty.png: the file is empty"),
        ("a.png empty.png a.cpn --combine", 1, "empty.png: the file is empty"),
        ("nothing --to cpn", 1, "nothing: holds no file"),
    ],
)
def test_errors_are_one_line(nncodec, photo, arguments, status, cause):
    put(photo, "a.png")
    Path("empty.png").touch()
    Path("nothing").mkdir()
    outcome = nncodec(f"convert {arguments}")
    assert (outcome.status, outcome.err.count("\n"), tree()) == (status, 1, ["a.png", "empty.png"])
    assert cause in outcome.err


def test_every_coding_option_has_a_flag():
    assert {field.name for field in fields(Options)} - {"is_stable"} <= {parameter.name for parameter in convert.params}


@pytest.mark.parametrize(
    ("name", "flags", "keywords"),
    [
        ("a.hpca", "-q 35 --effort 2 --tune psnr", {"quality": 35, "effort": 2, "tune": "psnr"}),
        ("a.hpca", "--max-error 3 --dpi 300x150", {"max_error": 3, "dpi": (300, 150)}),
        ("a.hpca", "--profile paper --block-size 4", {"profile": "paper", "block_size": 4}),
        ("a.cpn", "--colors 9 --comment hé --xmp packet", {"colors": 9, "comment": "hé", "xmp": b"<x/>"}),
        ("a.jpg", "-q 35", {"quality": 35}),
    ],
)
def test_flags_give_the_bytes_that_save_gives(nncodec, photo, name, flags, keywords):
    put(photo, "a.png")
    Path("packet").write_bytes(b"<x/>")
    assert nncodec(f"convert a.png {name} {flags}").status == 0
    photo.save(f"saved-{name}", **keywords)
    assert Path(name).read_bytes() == Path(f"saved-{name}").read_bytes()


@pytest.mark.parametrize(
    "arguments", ["a.hpca b.hpca --to hpca", "a.png b.hpca --to hpca", "a.png a.hpca b.png --combine"]
)
def test_a_wildcard_s_last_match_is_not_replaced(nncodec, photo, arguments):
    put(photo, "a.png", "a.hpca")
    put(photo.rotate(90), "b.png", "b.hpca")
    before = {name: Path(name).read_bytes() for name in tree()}
    outcome = nncodec(f"convert {arguments} -f")
    assert (outcome.status, "with -o" in outcome.err) == (2, True)
    assert {name: Path(name).read_bytes() for name in tree()} == before
    assert nncodec("convert a.png a.hpca --to hpca -f").status == nncodec("convert b.hpca --to hpca -f").status == 0


def test_a_wildcard_s_files_of_the_target_format_are_recoded_only_on_request(nncodec, photo):
    put(photo, "a.jpg", "b.png", "c.jpg")
    before = Path("a.jpg").read_bytes()
    outcome = nncodec("convert a.jpg b.png c.jpg --to jpg -f")
    assert (outcome.status, outcome.err.count("passed over")) == (0, 2)
    assert tree() == ["a.jpg", "b.jpg", "b.png", "c.jpg"]
    assert Path("a.jpg").read_bytes() == Path("c.jpg").read_bytes() == before
    assert nncodec("convert a.jpg c.jpg -o . --to jpg -f").status == 0
    assert Path("a.jpg").read_bytes() != before


def test_auto_names_an_older_output_in_the_other_format(nncodec, photo):
    put(photo.quantize(8), "in/a.png")
    put(photo, "out/a.hpca")
    assert "a.hpca is still there" in nncodec("convert in out --to auto -f").err
    assert tree("out") == ["a.cpn", "a.hpca"]


@posix
@pytest.mark.parametrize("linked", ["a.png", "b.png"])
def test_an_output_that_links_to_a_source_is_refused(nncodec, photo, linked):
    put(photo, "a.png", "b.png")
    os.symlink(linked, "a.cpn")
    assert nncodec("convert a.png --to cpn -f").status == 1
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


@pytest.mark.parametrize(
    ("sources", "levels"), [("in", [1, 2, 10]), ("1 10 2", [1, 2, 10]), ("10 1 2", [1, 2, 10]), ("2 10 1", [2, 10, 1])]
)
def test_combine_counts_as_people_do(nncodec, sources, levels):
    for level in levels:
        put(Image.new("L", (2, 2), level), f"in/step{level}.png")
    paths = [name if name == "in" else f"in/step{name}.png" for name in sources.split()]
    assert nncodec(["convert", *paths, "all.cpn", "--combine"]).status == 0
    assert [decode("all.cpn", frame=number)[0, 0] for number in range(3)] == levels


@pytest.mark.parametrize(
    ("given", "order"),
    [
        ("scan scan10 scan2", [0, 2, 1]),
        ("cover Page1 Page10 Page2", [0, 1, 3, 2]),
        ("a B c", [0, 1, 2]),
        ("t0.25 t0.5 t10.5 t2", [0, 1, 3, 2]),
        ("cam1.1 cam1.10 cam1.2", [0, 2, 1]),
        ("1-intro 10-end 2-body", [0, 2, 1]),
        ("2020.1.5 2020.10.2 2020.2.9", [0, 2, 1]),
    ],
)
def test_combine_changes_the_order_only_by_numbers(nncodec, given, order):
    names = [f"in/{name}.png" for name in given.split()]
    for level, name in enumerate(names):
        put(Image.new("L", (2, 2), level), name)
    for sources in [names] + [["in"]] * (given == given.lower()):
        assert nncodec(["convert", *sources, "-o", "all.cpn", "--combine", "-f"]).status == 0
        assert [decode("all.cpn", frame=number)[0, 0] for number in range(len(names))] == order


def test_auto_report_and_resuming(nncodec, photo):
    put(photo, "in/photo.jpg")
    put(Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 5).convert("RGB"), "in/graphic.png")
    Path("in/bad.png").write_text("no image")
    Path("in/raw.CR2").write_text("a camera's own")
    Path("in/no extension").write_bytes(Path("in/graphic.png").read_bytes())
    os.utime("in/photo.jpg", (1e9, 1e9))
    outcome = nncodec("convert in out --to auto --check --report report.json -j 1")
    assert tree("out") == ["graphic.cpn", "photo.hpca"]
    assert os.stat("out/photo.hpca").st_mtime == 1e9
    assert "; 1 exact, 1 lossy, 0 grew; 1 failed; 2 passed over." in outcome.out
    assert "raw.CR2: passed over" in outcome.err
    assert "no extension: passed over" in outcome.err
    report = {Path(entry["source"]).stem: entry for entry in json.loads(Path("report.json").read_text())}
    assert [entry["status"] for entry in report.values()] == ["failed", *["converted", "passed over"] * 2]
    assert (report["graphic"]["exact"], report["graphic"]["error"]) == (True, None)
    with Image.open("in/photo.jpg") as source:
        assert report["photo"]["error"]["max"] == np.abs(decode("out/photo.hpca") - np.asarray(source, int)).max()
    os.remove("out/graphic.cpn")
    outcome = nncodec("convert in out --to auto --skip-existing")
    assert (outcome.out.startswith("Converted 1 file"), "photo.hpca exists" in outcome.err) == (True, True)
    assert nncodec("convert in out --to auto -f --report in/graphic.png").status == 2


def test_larger_outputs_are_counted_or_skipped(nncodec, photo):
    put(photo, "a.jpg")
    outcome = nncodec("convert a.jpg a.hpca --lossless --skip-if-larger")
    assert (outcome.status, "would be larger" in outcome.err, tree()) == (0, True, ["a.jpg"])
    assert "1 exact, 0 lossy, 1 grew" in nncodec("convert a.jpg a.hpca --lossless").out


@pytest.mark.parametrize(("fault", "cause"), [("pixels", "samples differ"), ("frames", "frames"), ("item", "lacks")])
def test_check_catches_a_faulty_writer(nncodec, photo, monkeypatch, fault, cause):
    def faulty(first, others, *rest):
        if fault == "pixels":
            first.pixels.putpixel((3, 3), (1, 2, 3))
        if fault == "item":
            del first.items["dpi"]
        return write(first, iter(()) if fault == "frames" else others, *rest)

    photo.save("a.png", dpi=(300, 300), append_images=[photo.rotate(9)])
    monkeypatch.setattr(job, "write", faulty)
    outcome = nncodec("convert a.png a.cpn --check")
    assert (outcome.status, cause in outcome.err, tree()) == (1, True, ["a.png"])


@pytest.mark.parametrize("target", ["cpn", "hpca"])
@pytest.mark.parametrize("kind", ["RGB", "RGBA", "LA", "CMYK", "nodata", "stack"])
def test_check_holds_an_output_to_its_psnr(nncodec, photo, monkeypatch, kind, target):
    def careless(first, others, settings, log):
        return write(first, others, replace(settings, keywords={**settings.keywords, "psnr": 24}), log)

    source, samples = "a.tif", np.asarray(photo).astype(np.int16) * 9
    if kind in ("nodata", "stack"):
        samples[:9] = -9999 if kind == "nodata" else 0
        np.save("a.npy", samples if kind == "nodata" else np.stack([[samples[..., 0], samples[..., 1] // 4]] * 2))
        source = "a.npy --nodata -9999"
    else:
        if kind.endswith("A"):
            photo.putalpha(photo.getchannel("G").rotate(90))
        photo.convert(kind).save(source)
    assert nncodec(f"convert {source} a.{target} --psnr 34 --check").status == 0
    monkeypatch.setattr(job, "write", careless)
    outcome = nncodec(f"convert {source} b.{target} --psnr 34 --check")
    assert (outcome.status, "below --psnr" in outcome.err) == (1, True)


def test_a_picture_too_large_for_the_target(nncodec):
    Image.new("L", (16384, 1)).save("a.png")
    assert "16384x1 is too large for WEBP" in nncodec("convert a.png a.webp").err


def test_without_the_extra_one_line_names_it(nncodec, photo, monkeypatch):
    put(photo, "a.tif")
    monkeypatch.setitem(sys.modules, "tifffile", None)
    outcome = nncodec("convert a.tif a.cpn")
    assert (outcome.err.count("\n"), "pillow-nncodec[formats]" in outcome.err) == (1, True)


def test_a_destination_among_the_sources_is_named(nncodec, photo):
    put(photo, "in/a.png", "in/2024/b.png")
    assert "2024: passed over: it is the destination" in nncodec("convert in in/2024 --to cpn").err


def test_a_report_has_every_source_and_a_place_to_go(nncodec, photo):
    put(photo, "a.png", "b.png")
    assert nncodec("convert a.png b.png missing.png -o c.cpn --combine --report r.json").status == 1
    assert [entry["status"] for entry in json.loads(Path("r.json").read_text())] == [*["passed over"] * 2, "failed"]
    assert nncodec("convert a.png a.cpn --report b.png/r.json").status == 2
    assert tree() == ["a.png", "b.png", "r.json"]
