"""Turn a kernel module and the package modules it imports into one Cython unit.

C can inline a function only inside one unit, so each import of a package module becomes an `include`. All the
modules of a unit share one namespace, and a name may be defined in only one of them. `respell` rewrites each
statement for Cython, and refuses any that it does not know.
"""

import ast
from pathlib import Path

from respell import LinkError, Scope, defined_name, respell

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = "pillow_nncodec"
VOCABULARY = f"{PACKAGE}.native.c"
VOCABULARY_FOR_CYTHON = ROOT / PACKAGE / "native" / "c.pxi"


def link(unit: Path, folder: Path, root: Path = ROOT) -> str:
    """Write the included files into `folder` and return the text of the unit's .pyx."""
    linker = _Linker(root)
    linker.add(".".join(unit.relative_to(root).with_suffix("").parts))
    folder.mkdir(parents=True, exist_ok=True)
    includes = []
    for module, text in linker.texts.items():
        name = f"{module.removeprefix(f'{PACKAGE}.')}.pxi"
        write_if_changed(folder / name, text)
        includes.append(f'include "{name}"\n')
    return "".join(includes)


def write_if_changed(path: Path, text: str) -> None:
    """Leave the time stamp alone where possible, so that rebuilds are incremental."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


class _Linker:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.texts = {VOCABULARY: VOCABULARY_FOR_CYTHON.read_text(encoding="utf-8")}  # each after those it imports
        self._open: list[str] = []
        self._owners: dict[str, str] = {}
        self._scope: Scope = {}

    def add(self, module: str) -> None:
        if module in self._open:
            raise LinkError(f"modules import each other: {', '.join(self._open[self._open.index(module) :])}")
        if module in self.texts:
            return
        path = self._root.joinpath(*module.split(".")).with_suffix(".py")
        self._open.append(module)
        parts = []
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == PACKAGE:
                self._follow(node, path)
                continue
            try:
                self._define(defined_name(node), module)
                parts.append(respell(node, self._scope))
            except LinkError as error:
                raise LinkError(f"{path}:{node.lineno}: {error}") from None
        self.texts[self._open.pop()] = "".join(f"{part}\n" for part in parts if part)

    def _follow(self, node: ast.ImportFrom, importer: Path) -> None:
        assert node.module
        if not self._root.joinpath(*node.module.split(".")).with_suffix(".py").is_file():
            raise LinkError(f"{importer}:{node.lineno}: import names from a module, not {node.module} as a whole")
        if any(alias.asname for alias in node.names):
            raise LinkError(f"{importer}:{node.lineno}: an import cannot rename, as the unit has one namespace")
        self.add(node.module)

    def _define(self, name: str | None, module: str) -> None:
        if name in self._owners:
            raise LinkError(f"{name} is already defined in {self._owners[name]}")
        if name:
            self._owners[name] = module
