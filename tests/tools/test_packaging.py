"""What the build does for platforms and tools that the tests do not run on."""

import runpy
from pathlib import Path

import pytest
from hatch_hook import platform_tag
from packaging.tags import mac_platforms

from pillow_nncodec.freezing import hook_folders


@pytest.mark.parametrize(
    ("platform", "tag"),
    [
        ("macosx-14.4-arm64", "macosx_14_0_arm64"),
        ("macosx-15-x86_64", "macosx_15_0_x86_64"),
        ("macosx-10.9-arm64", "macosx_11_0_arm64"),
        ("macosx-10.13-universal2", "macosx_10_13_universal2"),
    ],
)
def test_a_mac_wheel_has_a_tag_that_installers_take(platform, tag):
    assert platform_tag(platform) == tag
    assert tag in mac_platforms((15, 2), "arm64" if "arm64" in tag else "x86_64")


def test_other_tags_are_the_platforms_name():
    assert [platform_tag(name) for name in ("win-amd64", "linux-aarch64")] == ["win_amd64", "linux_aarch64"]


def test_pyinstaller_is_told_of_all_that_is_loaded_by_name():
    hook = runpy.run_path(str(Path(*hook_folders(), "hook-pillow_nncodec.py")))
    needed = {"hpca.main.encoder", "cpn.paper.decoder", "core.binding_kernels"}
    assert {f"pillow_nncodec.{name}" for name in needed} <= set(hook["hiddenimports"])
    assert {Path(folder, Path(file).name).as_posix() for file, folder in hook["datas"]} == {
        "pillow_nncodec/core/cpn-weights.bin",
        "pillow_nncodec/core/hpca-tables.bin",
        "pillow_nncodec/hpca/main/hints.bin",
    }
