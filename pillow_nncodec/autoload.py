"""The start-up hook: register both formats right after `PIL.Image` is imported, and their extensions with Pillow's own.

The wheel installs a copy of this file as the top-level module `_pillow_nncodec_autoload`, and `autoload.pth` calls
its `install` in every Python process (from Python 3.15, `autoload.start` does). So it imports only what the interpreter
has loaded already.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_AWAITED = ("PIL.Image", "PIL.BmpImagePlugin")  # the second is `plugin.FIRST_PLUGIN`


def install() -> None:
    if os.environ.get("PILLOW_NNCODEC_AUTOLOAD") != "0":
        register_with_pillow()


def register_with_pillow() -> None:
    """Now if Pillow is loaded, or else as soon as it is."""
    if "PIL.Image" in sys.modules:
        _register()
    # Python reads a virtual environment's .pth files twice.
    if _AWAITED[1] not in sys.modules and _PillowFinder not in sys.meta_path:
        sys.meta_path.insert(0, _PillowFinder)


def _register() -> None:
    try:
        from pillow_nncodec.plugin import register_formats

        register_formats()
    except Exception as error:  # a broken install of ours must not break Pillow
        print(f"pillow-nncodec could not register its formats: {error!r}", file=sys.stderr)


class _PillowFinder:
    @staticmethod
    def find_spec(name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None) -> "ModuleSpec | None":
        if name not in _AWAITED:
            return None
        for finder in sys.meta_path[sys.meta_path.index(_PillowFinder) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                loader: Any = _RegisteringLoader(spec.loader)
                spec.loader = loader
                return spec
        return None


class _RegisteringLoader:
    """Stands in for the real loader until the module runs, and leaves no trace on it."""

    def __init__(self, loader: "Any") -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "Any") -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _register()
