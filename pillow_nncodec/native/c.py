"""The C vocabulary of the kernels, as mypy sees it. `c.pxi` gives Cython the same names.

Kernels run only compiled, so nothing imports this module at run time.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Generic, Protocol, TypeAlias, TypeVar

if not TYPE_CHECKING:
    raise ImportError("the kernels of pillow-nncodec are not compiled: install the package with pip")

T = TypeVar("T")

u8: TypeAlias = int
i8: TypeAlias = int
u16: TypeAlias = int
i16: TypeAlias = int
u32: TypeAlias = int
i32: TypeAlias = int
u64: TypeAlias = int
i64: TypeAlias = int
isize: TypeAlias = int
f32: TypeAlias = float
f64: TypeAlias = float
bint: TypeAlias = int
void: TypeAlias = None

Ref: TypeAlias = Annotated[T, "pointer to one struct"]


class Struct:
    """Base of a C struct. A field `Annotated[Ptr[T], N]` is an array of N items inside the struct."""

    def __init__(self, *fields: Any) -> None:
        """A value, from all its fields in order."""


class Ptr(Protocol, Generic[T]):
    """Pointer into an array. Indexing is unchecked."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __add__(self, count: int, /) -> "Ptr[T]": ...
    def __sub__(self, count: int, /) -> "Ptr[T]": ...


if TYPE_CHECKING:
    NULL: Any
    GUARD_BYTES: int  # 0, unless AddressSanitizer needs gaps between the parts of an arena

    def cast(kind: Any, value: Any) -> Any: ...
    def declare(kind: type[T]) -> T: ...
    def array(kind: type[T], length: int) -> type[Ptr[T]]: ...

    def table(values: Iterable[T]) -> Ptr[T]:
        """A constant array, worked out when the kernel is built."""

    def address(value: Any) -> Any: ...
    def sizeof(kind: Any) -> int: ...

    def readable(source: object, size: int) -> Any:
        """The start of a C-contiguous buffer of at least `size` bytes. The caller keeps `source` alive."""

    def writable(target: object, size: int) -> Any:
        """As `readable`, for a buffer that the kernel changes."""

    def strided(samples: object, is_written: int) -> Any:
        """The first item of an array with any strides."""

    def unpoison(start: Any, size: int) -> None:
        """Tell AddressSanitizer, if it is there, that this memory may be used."""

    def memcpy(target: Any, source: Any, size: int) -> None: ...
    def memset(target: Any, value: int, size: int) -> None: ...
    def memcmp(first: Any, second: Any, size: int) -> int: ...
    def fabsf(value: float) -> float: ...
    def sqrt(value: float) -> float: ...
    def sqrtf(value: float) -> float: ...
    def rintf(value: float) -> float: ...
