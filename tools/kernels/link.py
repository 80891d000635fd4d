"""Turn a kernel module and the package modules it imports into one Cython unit.

C can inline a function only inside one unit, so each import of a package module becomes an `include`. All the
modules of a unit share one namespace, and a name may be defined in only one of them. `respell` rewrites each
statement for Cython, and refuses any that it does not know. A module with a `.h` file beside it holds only the stubs of
that header.
"""

import ast
import builtins
from pathlib import Path

from respell import LinkError, Scope, declarations, defined_name, respell

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = "pillow_nncodec"
VOCABULARY = f"{PACKAGE}.native.c"
VOCABULARY_FOR_MYPY = ROOT / PACKAGE / "native" / "c.py"
VOCABULARY_FOR_CYTHON = VOCABULARY_FOR_MYPY.with_suffix(".pxi")
SIMD = f"{PACKAGE}.native.simd"
SIMD_FOR_C = VOCABULARY_FOR_MYPY.with_name("simd.h")
C_PREFIXES = {SIMD: "simd_"}


class Unit:
    """`texts` has each module for Cython, after those it imports. `owners` has the module that defines each name."""

    def __init__(self, source: Path, root: Path = ROOT) -> None:
        self.texts = {VOCABULARY: VOCABULARY_FOR_CYTHON.read_text(encoding="utf-8")}
        self.owners: dict[str, str] = {}
        # To define one of these would change its meaning for every other module of the unit.
        self._reserved = dict.fromkeys(dir(builtins), "builtins") | dict.fromkeys(_vocabulary(), VOCABULARY)
        self._root = root
        self._open: list[str] = []
        self._constants: Scope = {}
        self._add(".".join(source.relative_to(root).with_suffix("").parts))

    def write(self, folder: Path) -> str:
        """Write the included files into `folder` and return the text of the unit's .pyx."""
        folder.mkdir(parents=True, exist_ok=True)
        includes = []
        for module, text in self.texts.items():
            name = f"{module.removeprefix(f'{PACKAGE}.')}.pxi"
            write_if_changed(folder / name, text)
            includes.append(f'include "{name}"\n')
        return "".join(includes)

    def _add(self, module: str) -> None:
        if module in self._open:
            raise LinkError(f"modules import each other: {', '.join(self._open[self._open.index(module) :])}")
        if module in self.texts:
            return
        path, scope, parts = self._path(module), {}, []
        statements = ast.parse(path.read_text(encoding="utf-8"), path).body
        if path.with_suffix(".h").is_file():
            self._add_header(module, path.with_suffix(".h"), statements)
            return
        self._open.append(module)
        for node in statements:
            try:
                parts.append(self._statement(node, module, scope))
            except LinkError as error:  # an import adds its place too, which gives the chain of imports
                raise LinkError(f"{path.relative_to(self._root).as_posix()}:{node.lineno}: {error}") from None
        self.texts[self._open.pop()] = "".join(f"{part}\n" for part in parts if part)

    def _add_header(self, module: str, header: Path, stubs: list[ast.stmt]) -> None:
        for name in filter(None, map(defined_name, stubs)):
            self._check_is_new(name)
            self._reserved[name] = module
        self.texts[module] = declarations(header.read_text(encoding="utf-8"), stubs, C_PREFIXES.get(module, ""))

    def _check_is_new(self, name: str | None) -> None:
        if owner := self.owners.get(name) or self._reserved.get(name):
            raise LinkError(f"{name} is already defined in {owner}")

    def _statement(self, node: ast.stmt, module: str, scope: Scope) -> str:
        match node:
            case ast.ImportFrom(module=str(source), names=names, level=0) if source.split(".")[0] == PACKAGE:
                self._import(source, names, scope)
                return ""
        name = defined_name(node)
        self._check_is_new(name)
        text = respell(node, scope)
        if name:
            self.owners[name] = module
        if name in scope:
            self._constants[name] = scope[name]
        return text

    def _import(self, module: str, names: list[ast.alias], scope: Scope) -> None:
        if not self._path(module).is_file() and module != VOCABULARY:
            raise LinkError(f"{module} is no module: import names from a module, not modules from a package")
        self._add(module)
        for alias in names:
            if alias.asname:
                raise LinkError("an import cannot rename, as the unit has one namespace")
            if module not in (self.owners.get(alias.name), self._reserved.get(alias.name)):
                raise LinkError(f"{module} does not define {alias.name}")
            if alias.name in self._constants:
                scope[alias.name] = self._constants[alias.name]

    def _path(self, module: str) -> Path:
        return self._root.joinpath(*module.split(".")).with_suffix(".py")


def write_if_changed(path: Path, text: str) -> None:
    """Leave the time stamp alone where possible, so that rebuilds are incremental."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def _vocabulary() -> list[str]:
    statements = ast.parse(VOCABULARY_FOR_MYPY.read_text(encoding="utf-8")).body
    statements += [inner for node in statements if isinstance(node, ast.If) for inner in node.body]
    return [name for node in statements if (name := defined_name(node))]
