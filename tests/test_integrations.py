"""The examples of docs/embedding.md that need a large library: `pip install ".[integrations]"`."""

import re
import subprocess
import sys
import tarfile
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
from pillow_images import photo

import pillow_nncodec

PAGE = (Path(__file__).parents[1] / "docs" / "embedding.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"<!-- needs (\w+) -->\n```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
# Each script has its library's examples in place of the lines EXAMPLE 0 and EXAMPLE 1.
SCRIPTS = {
    "flask": """
        EXAMPLE 0
        app.static_folder = "train"
        for name in ("cpn", "hpca"):
            response = app.test_client().get(f"/static/0.{name}")
            assert (response.status_code, response.content_type) == (200, f"image/x-{name}")
    """,
    "torch": """
        EXAMPLE 0
        if __name__ == "__main__":
            for method in {"fork", "spawn"} & set(torch.multiprocessing.get_all_start_methods()):
                loader.multiprocessing_context = method
                pictures = torch.cat(list(loader)).permute(0, 2, 3, 1)
                assert np.array_equal(pictures, [np.load("photo.npy")] * 4)
    """,
    "webdataset": """
        EXAMPLE 0
        import numpy as np

        (sample,) = dataset
        for key in ("cpn", "hpca", "png"):
            assert sample[key].mode == "RGB" and np.array_equal(sample[key], np.load("photo.npy"))
        assert np.array_equal(sample["mask.cpn"], np.load("mask.npy"))
    """,
    "wagtail": """
        import django
        from django.conf import settings
        from django.core.files.uploadedfile import SimpleUploadedFile
        from django.core.management import call_command

        EXAMPLE 1
        apps = "django.contrib.auth django.contrib.contenttypes taggit wagtail wagtail.search wagtail.images".split()
        settings.configure(
            INSTALLED_APPS=apps,
            DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
            MIGRATION_MODULES=dict.fromkeys("auth contenttypes taggit wagtailcore wagtailsearch wagtailimages".split()),
            MEDIA_ROOT="media",
            STATIC_URL="/static/",
            **{name: value for name, value in globals().items() if name.startswith("WAGTAIL")},
        )
        django.setup()
        EXAMPLE 0
        from wagtail.images.forms import get_image_form
        from wagtail.images.models import Image as Upload
        from wagtail.models import Collection

        call_command("migrate", run_syncdb=True, verbosity=0)
        fields = {"title": "x", "collection": Collection.add_root(name="Root").pk}

        def form(name, data):
            return get_image_form(Upload)(fields, {"file": SimpleUploadedFile(name, data)})

        for name, rendered in (("cpn", "PNG"), ("hpca", "WEBP")):
            data = open(f"train/0.{name}", "rb").read()
            assert (sound := form(f"x.{name}", data)).is_valid(), sound.errors
            upload = sound.save()
            assert (upload.width, upload.height) == (64, 48)
            rendition = Image.open(upload.get_rendition("width-32").file)
            assert (rendition.format, rendition.size) == (rendered, (32, 24))
            assert "file" in form(f"x.{name}", data[:-9]).errors
    """,
}


@pytest.fixture
def folder(tmp_path):
    picture, mask = photo(64, 48), np.arange(64 * 48, dtype=np.uint32).reshape(48, 64) // 100 * 70_000
    np.save(tmp_path / "photo.npy", picture)
    np.save(tmp_path / "mask.npy", mask)
    (train := tmp_path / "train").mkdir()
    for name in ("0.cpn", "0.hpca", "0.png", "1.cpn", "1.hpca"):
        picture.save(train / name, lossless=True)
    (tmp_path / "0.mask.cpn").write_bytes(pillow_nncodec.encode(mask, "CPN"))
    with tarfile.open(tmp_path / "shard.tar", "w") as shard:
        for path in (*train.glob("0.*"), tmp_path / "0.mask.cpn"):
            shard.add(path, path.name)
    return tmp_path


@pytest.mark.parametrize("library", sorted({library for library, _ in EXAMPLES}))
def test_example(library, folder):
    if not find_spec(library):
        pytest.skip(f"{library} is not installed")
    examples = [code for needed, code in EXAMPLES if needed == library]
    script, count = re.subn(r"EXAMPLE (\d)", lambda found: examples[int(found[1])], dedent(SCRIPTS[library]))
    assert count == len(examples)
    (folder / "example.py").write_text(script, encoding="utf-8")
    result = subprocess.run([sys.executable, "example.py"], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
