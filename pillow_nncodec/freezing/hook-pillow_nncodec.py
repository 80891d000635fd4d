"""What PyInstaller cannot find by reading imports: the modules that are loaded by name, and the trained tables."""

from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_PROFILES = [path for role in ("encoder", "decoder") for path in _PACKAGE.glob(f"*/*/{role}.py")]
_LIBRARIES = [path for path in _PACKAGE.rglob("*_kernels*") if path.name.endswith(tuple(EXTENSION_SUFFIXES))]

hiddenimports = [
    ".".join(path.relative_to(_PACKAGE.parent).parent.parts) + "." + path.name.partition(".")[0]
    for path in _PROFILES + _LIBRARIES
]
datas = [(str(path), str(path.parent.relative_to(_PACKAGE.parent))) for path in _PACKAGE.rglob("*.bin")]
