"""Turn a kernel module and the package modules it imports into one Cython unit.

C can inline a function only inside one unit, so each import of a package module becomes an `include`.
Declarations that Cython and mypy spell differently are respelled on the way: `Final` constants, `Struct`
classes, `array(T, N)` and a named step of `range`. `@inline` becomes an order, where C takes it as a hint. A C
function that holds the GIL passes its exceptions on. Line numbers are kept, so compiler messages point at the source.
"""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = "pillow_nncodec"
VOCABULARY = ROOT / PACKAGE / "native" / "c.py"
RANGE_STEP = re.compile(r"(range\([^,]+, [^,]+, )([A-Z_]+)\):")
LOCAL_ARRAY = re.compile(r"declare\(array\((.+?), (.+)\)\)")


def link(unit: Path, folder: Path) -> str:
    """Write the included files into `folder` and return the text of the unit's .pyx."""
    texts = {VOCABULARY: VOCABULARY.with_suffix(".pxi").read_text(encoding="utf-8")}
    _collect(unit, texts, {})
    folder.mkdir(parents=True, exist_ok=True)
    includes = []
    for source, text in texts.items():
        name = ".".join(source.relative_to(ROOT / PACKAGE).with_suffix(".pxi").parts)
        write_if_changed(folder / name, text)
        includes.append(f'include "{name}"\n')
    return "".join(includes)


def write_if_changed(path: Path, text: str) -> None:
    """Leave the time stamp alone where possible, so that rebuilds are incremental."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def _collect(source: Path, texts: dict[Path, str], constants: dict[str, int]) -> None:
    if source in texts:
        return
    text = source.read_text(encoding="utf-8")
    lines = text.splitlines()
    for node in ast.parse(text).body:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(PACKAGE):
            _collect(ROOT.joinpath(*(node.module or "").split(".")).with_suffix(".py"), texts, constants)
        replacement = _respell(node, constants)
        if replacement is not None:
            span = (node.end_lineno or node.lineno) - node.lineno + 1
            lines[node.lineno - 1 : node.end_lineno] = [replacement] + [""] * (span - 1)
    text = "\n".join(lines).replace("\n@inline\n", '\n@cython.callspec("ALWAYS_INLINE")\n')
    text = text.replace("\n\n@cfunc\ndef ", "\n@cfunc\n@cython.exceptval(check=True)\ndef ")
    text = RANGE_STEP.sub(lambda found: f"{found[1]}{constants[found[2]]}):", text)
    texts[source] = LOCAL_ARRAY.sub(lambda found: f"declare({found[1]}[{eval(found[2], constants)}])", text) + "\n"


def _respell(node: ast.stmt, constants: dict[str, int]) -> str | None:
    match node:
        case ast.ImportFrom(module=str(module)) if module.startswith(PACKAGE):
            return ""
        case ast.ImportFrom(module="typing", names=names) if all(
            alias.name in ("Annotated", "Final") for alias in names
        ):
            return ""
        case ast.AnnAssign(target=ast.Name(id=name), annotation=ast.Name(id="Final"), value=ast.expr() as value):
            constants[name] = eval(ast.unparse(value), constants)
            return f"cdef enum: {name} = {constants[name]}"
        case ast.AnnAssign(
            target=ast.Name(id=name),
            annotation=ast.Subscript(value=ast.Name(id="Final"), slice=kind),
            value=ast.expr() as value,
        ):
            return f"{name} = cython.declare(cython.const[{ast.unparse(kind)}], {ast.unparse(value)})"
        case ast.ClassDef(name=name, bases=[ast.Name(id="Struct")], body=body):
            fields = [
                f"{ast.unparse(field.target)}={_field_type(field.annotation, constants)}"
                for field in body
                if isinstance(field, ast.AnnAssign)
            ]
            return f"{name} = cython.struct({', '.join(fields)})"
    return None


def _field_type(annotation: ast.expr, constants: dict[str, int]) -> str:
    match annotation:
        case ast.Subscript(value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[ast.Subscript(slice=item), size])):
            return f"{ast.unparse(item)}[{eval(ast.unparse(size), constants)}]"
    return ast.unparse(annotation)
