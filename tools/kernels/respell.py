"""One top-level statement of a kernel module, as Cython needs it. Only these are known:

| In the source | For Cython |
|---|---|
| `NAME: Final = integer` | A C enumerator, so it must fit an `int` |
| `NAME: Final[T] = number` | A C constant of that type |
| `NAME: Final[Ptr[T]] = table(numbers)` | A constant C array, worked out at build time |
| `class Name(Struct)` | A C struct; a field `Annotated[Ptr[T], N]` is an array in it |
| `Name: TypeAlias = Callable[[...], T]` | A pointer to a `nogil` function |
| `@cfunc`, then optionally `@inline`, `@nogil` | A C function. `@inline` is an order, not a hint |
| A plain function | A function that Python calls |
| Imports from `cython` and NumPy | The same |
| Imports for annotations and for `table`; docstrings | Nothing |

Inside a function, `array(T, N)` becomes `T[N]`, and the step of a `range`, which must be constant, a number, so that
Cython knows its sign. A `@nogil` function cannot raise, as nothing would catch the exception.
"""

import ast
import sys
from importlib import import_module
from typing import Any, TypeAlias

Scope: TypeAlias = dict[str, Any]  # what constant expressions can name

C_TYPES = {
    "u8": "unsigned char",
    "i8": "signed char",
    "u16": "unsigned short",
    "i16": "short",
    "u32": "unsigned int",
    "i32": "int",
    "u64": "unsigned long long",
    "i64": "long long",
    "isize": "Py_ssize_t",
    "f32": "float",
    "f64": "double",
}
_LARGEST_FLOATS = {"f32": float.fromhex("0x1.fffffep127"), "f64": sys.float_info.max}
_BUILD_TIME_MODULES = ("typing", "collections.abc", "itertools", "math")
_DECORATORS = {
    (): [],
    # Without this order, an exception in a C function would be printed and dropped.
    ("cfunc",): ["cfunc", "cython.exceptval(check=True)"],
    ("cfunc", "nogil"): ["cfunc", "nogil"],
    ("cfunc", "inline", "nogil"): ["cfunc", "cython.inline", "cython.callspec('ALWAYS_INLINE')", "nogil"],
}
_NOT_IN_FUNCTIONS = (ast.Global, ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_NOT_WITHOUT_GIL = (ast.Raise, ast.Assert, ast.Try, ast.With)


class LinkError(Exception):
    """A kernel module says something that would not mean the same in C."""


def defined_name(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def respell(node: ast.stmt, scope: Scope) -> str:
    """Constants, and names imported to compute them, are added to `scope`."""
    match node:
        case ast.Expr(value=ast.Constant(value=str())):
            return ""
        case ast.ImportFrom(module="cython", level=0) | ast.Import(names=[ast.alias(name="numpy")]):
            return ast.unparse(node)
        case ast.ImportFrom(module=str(module), names=names, level=0) if module in _BUILD_TIME_MODULES:
            scope |= {alias.asname or alias.name: getattr(import_module(module), alias.name) for alias in names}
            return "from typing import Any" if any(alias.name == "Any" for alias in names) else ""
        case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=ast.expr() as value):
            return _declaration(name, annotation, value, scope)
        case ast.ClassDef(bases=[ast.Name(id="Struct")], keywords=[], decorator_list=[]):
            return _struct(node, scope)
        case ast.FunctionDef():
            return _function(node, scope)
    raise _unknown(node)


def declarations(header: str, stubs: list[ast.stmt], prefix: str) -> str:
    """A C header, with the types and functions that the stubs give it. In C their names have the prefix."""
    lines = [f'r"""\n{header}"""']
    for node in stubs:
        if isinstance(node, ast.ClassDef):
            lines.append(f'ctypedef struct {node.name} "{prefix}{node.name}": pass')
        elif isinstance(node, ast.FunctionDef):
            result, *given = (_stub_type(kind) for kind in (node.returns, *(arg.annotation for arg in node.args.args)))
            lines.append(f'{result} {node.name} "{prefix}{node.name}"({", ".join(given)}) noexcept nogil')
    return "cdef extern from *:\n" + "".join(f"    {line}\n" for line in lines)


def _stub_type(node: ast.expr) -> str:
    return {"Any": "void*", "None": "void"}.get(ast.unparse(node)) or _c_type(node)


def _unknown(node: ast.AST) -> LinkError:
    return LinkError(f"a kernel module cannot hold `{ast.unparse(node).splitlines()[0]}`")


def _evaluate(node: ast.expr, scope: Scope) -> Any:
    try:
        return eval(ast.unparse(node), scope)
    except Exception as error:
        raise LinkError(f"`{ast.unparse(node)}` is not a constant: {error}") from None


def _length(node: ast.expr, scope: Scope) -> int:
    length = _evaluate(node, scope)
    if not isinstance(length, int) or length < 1:
        raise LinkError(f"an array cannot have the length {length!r}")
    return length


def _declaration(name: str, annotation: ast.expr, value: ast.expr, scope: Scope) -> str:
    match annotation, value:
        case ast.Name(id="Final"), _:
            scope[name] = number = _evaluate(value, scope)
            if not isinstance(number, int) or not -(1 << 31) <= number < 1 << 31:
                raise LinkError(f"{name} is no C int, so it needs a type: Final[T]")
            return f"cdef enum: {name} = {number:d}"
        case ast.Subscript(value=ast.Name(id="Final"), slice=ast.Name(id=kind)), _ if kind in C_TYPES:
            scope[name] = _evaluate(value, scope)
            return _c_constant(name, kind, f" = {_literal(scope[name], kind)}")
        case (
            ast.Subscript(value=ast.Name(id="Final"), slice=ast.Subscript(value=ast.Name(id="Ptr"), slice=item)),
            ast.Call(func=ast.Name(id="table"), args=[numbers]),
        ) if (kind := ast.unparse(item)) in C_TYPES:
            scope[name] = _evaluate(ast.List([ast.Starred(numbers)]), scope)
            if not scope[name]:
                raise LinkError(f"the table {name} is empty")
            items = ",".join(_literal(number, kind) for number in scope[name])
            return _c_constant(name, kind, f"[] = {{{items}}}", pointer="*")
        case (
            ast.Name(id="TypeAlias"),
            ast.Subscript(value=ast.Name(id="Callable"), slice=ast.Tuple(elts=[ast.List(elts=given), result])),
        ):
            return f"ctypedef {_c_type(result)} (*{name})({', '.join(map(_c_type, given))}) noexcept nogil"
    raise LinkError(f"{name} is not a constant, a table or a function type")


def _literal(number: float, kind: str) -> str:
    if kind in _LARGEST_FLOATS:
        if not isinstance(number, int | float) or not abs(number) <= _LARGEST_FLOATS[kind]:
            raise LinkError(f"{number!r} is no {kind}")
        # Some kernels are built to take a literal with no suffix for a float. In hexadecimal, nothing rounds twice.
        return f"{float(number)!r}f" if kind == "f32" else f"{float(number).hex()}L"
    bits, is_signed = 32 if kind == "isize" else int(kind[1:]), kind.startswith("i")
    if not isinstance(number, int) or not 0 <= number + (is_signed << bits - 1) < 1 << bits:
        raise LinkError(f"{number!r} is no {kind}")
    if number == -1 << 63:  # C reads the digits before the sign, and they do not fit
        return f"({number + 1}LL - 1)"
    return f"{number:d}" + ("U" * (not is_signed and bits >= 32)) + "LL" * (bits == 64)


def _c_constant(name: str, kind: str, definition: str, pointer: str = "") -> str:
    """Written in C, as Cython would set it when the module is imported."""
    c_type, c_name = C_TYPES[kind], f"nncodec_{name}"
    return (
        f'cdef extern from *:\n    "static const {c_type} {c_name}{definition};"\n'
        f'    {c_type}{pointer} {name} "(({c_type}{pointer}) {c_name})"'
    )


def _c_type(node: ast.expr) -> str:
    match node:
        case ast.Subscript(value=ast.Name(id="Ptr" | "Ref"), slice=item):
            return f"{_c_type(item)}*"
        case ast.Name(id=name):
            return C_TYPES.get(name, name)
    raise _unknown(node)


def _struct(node: ast.ClassDef, scope: Scope) -> str:
    fields: dict[str, str] = {}
    for field in node.body[ast.get_docstring(node) is not None :]:
        match field:
            case ast.AnnAssign(
                target=ast.Name(id=name),
                annotation=ast.Subscript(
                    value=ast.Name(id="Annotated"),
                    slice=ast.Tuple(elts=[ast.Subscript(value=ast.Name(id="Ptr"), slice=item), length]),
                ),
                value=None,
            ):
                spelling = f"{ast.unparse(item)}[{_length(length, scope)}]"
            case ast.AnnAssign(
                target=ast.Name(id=name),
                annotation=(ast.Name() | ast.Subscript(value=ast.Name(id="Ptr" | "Ref"))) as kind,
                value=None,
            ):
                spelling = ast.unparse(kind)
            case _:
                raise _unknown(field)
        if name in fields:
            raise LinkError(f"{node.name} already has a field {name}")
        fields[name] = f"{name}={spelling}"
    return f"{node.name} = cython.struct({', '.join(fields.values())})"


def _function(node: ast.FunctionDef, scope: Scope) -> str:
    written = tuple(map(ast.unparse, node.decorator_list))
    if written not in _DECORATORS:
        raise LinkError(f"{node.name} cannot have the decorators {', '.join(written)}")
    refused = _NOT_IN_FUNCTIONS + _NOT_WITHOUT_GIL * ("nogil" in written)
    for inner in ast.walk(node):
        if inner is not node and isinstance(inner, refused):
            raise LinkError(f"{node.name} cannot hold `{ast.unparse(inner).splitlines()[0]}`")
    node.decorator_list = [ast.parse(decorator, mode="eval").body for decorator in _DECORATORS[written]]
    hidden = {inner.arg for inner in ast.walk(node) if isinstance(inner, ast.arg)}
    hidden |= {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name) and type(inner.ctx) is ast.Store}
    return ast.unparse(_Body({name: scope[name] for name in scope.keys() - hidden}).visit(node))


class _Body(ast.NodeTransformer):
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Name(id="array"), args=[item, length]):
                return ast.Subscript(item, ast.Constant(_length(length, self._scope)))
            case ast.Call(func=ast.Name(id="range"), args=[_, _, step]):
                number = _evaluate(step, self._scope)
                if not isinstance(number, int) or not number:
                    raise LinkError(f"a range cannot have the step `{ast.unparse(step)}`")
                node.args[2] = ast.Constant(number)
        return node
