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

Inside a function, `array(T, N)` becomes `T[N]`, and a constant step of `range` a number, so that Cython knows its sign.
"""

import ast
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
_BUILD_TIME_MODULES = ("typing", "collections.abc", "itertools", "math")
_DECORATORS = {
    (): [],
    # Without this order, an exception in a C function would be printed and dropped.
    ("cfunc",): ["cfunc", "cython.exceptval(check=True)"],
    ("cfunc", "nogil"): ["cfunc", "nogil"],
    ("cfunc", "inline", "nogil"): ["cfunc", "cython.callspec('ALWAYS_INLINE')", "nogil"],
}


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
        case ast.ImportFrom(module="cython") | ast.Import(names=[ast.alias(name="numpy")]):
            return ast.unparse(node)
        case ast.ImportFrom(module=str(module), names=names) if module in _BUILD_TIME_MODULES:
            scope |= {alias.asname or alias.name: getattr(import_module(module), alias.name) for alias in names}
            return "from typing import Any" if any(alias.name == "Any" for alias in names) else ""
        case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=ast.expr() as value):
            return _declaration(name, annotation, value, scope)
        case ast.ClassDef(bases=[ast.Name(id="Struct")], decorator_list=[]):
            return _struct(node, scope)
        case ast.FunctionDef():
            return _function(node, scope)
    raise _unknown(node)


def _unknown(node: ast.AST) -> LinkError:
    return LinkError(f"a kernel module cannot hold `{ast.unparse(node).splitlines()[0]}`")


def _evaluate(node: ast.expr, scope: Scope) -> Any:
    try:
        return eval(ast.unparse(node), scope)
    except NameError as error:
        raise LinkError(f"`{ast.unparse(node)}` is not a constant: {error}") from None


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
            scope[name] = list(_evaluate(numbers, scope))
            items = ",".join(_literal(number, kind) for number in scope[name])
            return _c_constant(name, kind, f"[] = {{{items}}}", pointer="*")
        case (
            ast.Name(id="TypeAlias"),
            ast.Subscript(value=ast.Name(id="Callable"), slice=ast.Tuple(elts=[ast.List(elts=given), result])),
        ):
            return f"ctypedef {_c_type(result)} (*{name})({', '.join(map(_c_type, given))}) noexcept nogil"
    raise LinkError(f"{name} is not a constant, a table or a function type")


def _literal(number: float, kind: str) -> str:
    if kind.startswith("f"):
        return f"{float(number)!r}{'f' * (kind == 'f32')}"
    bits, is_signed = 32 if kind == "isize" else int(kind[1:]), kind.startswith("i")
    if not isinstance(number, int) or not 0 <= number + (is_signed << bits - 1) < 1 << bits:
        raise LinkError(f"{number!r} is no {kind}")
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
    fields = []
    for field in node.body[ast.get_docstring(node) is not None :]:
        match field:
            case ast.AnnAssign(
                target=ast.Name(id=name),
                annotation=ast.Subscript(
                    value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[ast.Subscript(slice=item), length])
                ),
                value=None,
            ):
                fields.append(f"{name}={ast.unparse(item)}[{_evaluate(length, scope)}]")
            case ast.AnnAssign(target=ast.Name(id=name), annotation=kind, value=None):
                fields.append(f"{name}={ast.unparse(kind)}")
            case _:
                raise _unknown(field)
    return f"{node.name} = cython.struct({', '.join(fields)})"


def _function(node: ast.FunctionDef, scope: Scope) -> str:
    written = tuple(map(ast.unparse, node.decorator_list))
    if written not in _DECORATORS:
        raise LinkError(f"{node.name} cannot have the decorators {', '.join(written)}")
    node.decorator_list = [ast.parse(decorator, mode="eval").body for decorator in _DECORATORS[written]]
    return ast.unparse(_Body(scope).visit(node))


class _Body(ast.NodeTransformer):
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Name(id="array"), args=[item, length]):
                return ast.Subscript(item, ast.Constant(_evaluate(length, self._scope)))
            case ast.Call(func=ast.Name(id="range"), args=[_, _, step]):
                node.args[2] = ast.Constant(_evaluate(step, self._scope))
        return node

    def visit_Global(self, node: ast.stmt) -> ast.stmt:
        raise _unknown(node)

    visit_Import = visit_ImportFrom = visit_Global
