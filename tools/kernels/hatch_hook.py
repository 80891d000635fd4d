"""Build hook: compile the kernels, add the start-up hook and tag the wheel."""

import re
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from pathspec import GitIgnoreSpec  # hatchling's own dependency

_KERNEL = re.compile(rb"^from (cython|pillow_nncodec\.native\.c) import", re.MULTILINE)


def platform_tag(platform: str) -> str:
    """From macOS 11, which is the first on ARM, installers know only major versions."""
    if mac := re.fullmatch(r"macosx-(\d+)[.\d]*-(\w+)", platform):
        major = max(int(mac[1]), 11 if mac[2] == "arm64" else 10)
        if major >= 11:
            return f"macosx_{major}_0_{mac[2]}"
    return re.sub(r"[-.]", "_", platform)


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, str(Path(__file__).parent))
        from compile import STABLE_ABI, compile_kernels

        build_data["artifacts"] += [f"/{library.as_posix()}" for library in compile_kernels()]
        # A kernel's source runs only compiled, so the wheel has no use for it.
        sources = (
            path for path in Path(self.root, "pillow_nncodec").rglob("*.py") if _KERNEL.search(path.read_bytes())
        )
        self.build_config.exclude_spec += GitIgnoreSpec.from_lines(
            f"/{path.relative_to(self.root).as_posix()}" for path in sources
        )
        # The package needs this module too, and force-including the original would move it.
        copy = shutil.copy(Path(self.root, "pillow_nncodec", "autoload.py"), Path(self.root, "build"))
        build_data["force_include"][str(copy)] = "_pillow_nncodec_autoload.py"
        build_data["pure_python"] = False
        python = "cp311-abi3" if STABLE_ABI else "cp{0}{1}-cp{0}{1}t".format(*sys.version_info)
        build_data["tag"] = f"{python}-{platform_tag(sysconfig.get_platform())}"
