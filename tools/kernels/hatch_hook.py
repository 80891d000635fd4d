"""Build hook: compile the kernels, add the start-up hook and tag the wheel for the stable ABI."""

import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, str(Path(__file__).parent))
        from compile import compile_kernels

        build_data["artifacts"] += [f"/{library.as_posix()}" for library in compile_kernels()]
        # The package needs this module too, and force-including the original would move it.
        copy = shutil.copy(Path(self.root, "pillow_nncodec", "autoload.py"), Path(self.root, "build"))
        build_data["force_include"][str(copy)] = "_pillow_nncodec_autoload.py"
        build_data["pure_python"] = False
        build_data["tag"] = "cp311-abi3-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
