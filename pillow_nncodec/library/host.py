"""What the caller supplies: memory, threads, trained tables and limits."""

from collections.abc import Callable
from typing import Annotated, Final, TypeAlias

from cython import cfunc, nogil

from pillow_nncodec.core.arena import ALIGNMENT
from pillow_nncodec.core.faults import OK
from pillow_nncodec.core.interface import EntryPoints, Payload
from pillow_nncodec.library.faults import ALLOCATION_FAILED, TOO_FEW_ADDRESSES, TOO_MUCH_MEMORY, TOO_MUCH_WORK
from pillow_nncodec.native.c import NULL, Ptr, Ref, Struct, cast, i32, i64, isize, sizeof, u8, u32, void

# Places in `Host.layers`. A profile's is twice its format plus its number.
CPN_PAPER_LAYER: Final = 0
CPN_LAYER: Final = 1
HPCA_PAPER_LAYER: Final = 2
HPCA_LAYER: Final = 3
BOUND_LAYER: Final = 4
VALUES_LAYER: Final = 5
LAYER_COUNT: Final = 6

# The package's default budget (budget.py). A test holds the two together.
SMALL_FILE: Final = 1024
SMALL_FILE_MEMORY: Final = 896 << 20
SMALL_FILE_WORK: Final = 2_000_000_000
ONE_THREAD_BELOW: Final = 4
BYTES_PER_UNIT: Final = 2
ENDLESS: Final[i64] = 1 << 61  # two can be added

LARGEST_SHORT_BLOCK: Final = (1 << 31) - 2 * ALIGNMENT  # where addresses have 32 bits
SPARE_BYTES: Final = 1 << 16  # a block that is this much too long is not worth replacing

Allocate: TypeAlias = Callable[[Ptr[void], isize], Ptr[u8]]
Release: TypeAlias = Callable[[Ptr[void], Ptr[u8]], void]
Task: TypeAlias = Callable[[Ptr[void], u32, u32], void]
Run: TypeAlias = Callable[[Ptr[void], Task, Ptr[void], u32, u32], void]


class Host(Struct):
    user: Ptr[void]
    allocate: Allocate
    release: Release
    run: Run
    threads: i32
    layers: Annotated[Ptr[EntryPoints], LAYER_COUNT]  # cleared, for one that the build leaves out
    tables: Annotated[Ptr[Payload], 2]  # by format
    room: i64  # bytes that may still be held
    work: i64  # what is left


class Block(Struct):
    """Memory from the caller. A cleared one is empty."""

    given: Ptr[u8]
    data: Ptr[u8]  # a multiple of ALIGNMENT
    size: i64


@cfunc
@nogil
def set_limits(host: Ref[Host], file_size: i64, memory: i64, work: i64) -> void:
    """A limit of 0 grows with the file. Each thread could spend all the work, so a small file gets one."""
    size: i64 = min(max(file_size, SMALL_FILE), ENDLESS // SMALL_FILE_WORK)
    host.room = memory if memory else size * (SMALL_FILE_MEMORY // SMALL_FILE)
    host.work = work if work else size * (SMALL_FILE_WORK // SMALL_FILE)
    if not work and size < ONE_THREAD_BELOW * SMALL_FILE:
        host.threads = 1


@cfunc
@nogil
def free_block(host: Ref[Host], block: Ref[Block]) -> void:
    if block.given:
        host.release(host.user, block.given)
    host.room += block.size
    block.given, block.data, block.size = NULL, NULL, 0


@cfunc
@nogil
def admit(size: i64, room: i64) -> i64:
    if size > room:
        return TOO_MUCH_MEMORY
    return TOO_FEW_ADDRESSES if sizeof(isize) < 8 and size > LARGEST_SHORT_BLOCK else OK


@cfunc
@nogil
def reserve(host: Ref[Host], block: Ref[Block], size: i64) -> i64:
    """Make the block at least this long. What it held is lost."""
    if block.given and size <= block.size <= 2 * size + SPARE_BYTES:
        return OK
    free_block(host, block)
    if fault := admit(size, host.room):
        return fault
    block.given = host.allocate(host.user, size + ALIGNMENT)
    if not block.given:
        return ALLOCATION_FAILED
    block.data, block.size = block.given + (ALIGNMENT - (cast(isize, block.given) & ALIGNMENT - 1)), size
    host.room -= size
    return OK


@cfunc
@nogil
def spend(host: Ref[Host], work: i64) -> i64:
    host.work -= work
    return TOO_MUCH_WORK if host.work < 0 else OK


@cfunc
@nogil
def open_account(host: Ref[Host], paid: i64) -> i64:
    """A job that is done again may use what it has paid before, so that an animation can loop and a viewer can pan."""
    host.work += paid
    return host.work


@cfunc
@nogil
def close_account(host: Ref[Host], paid: i64, opening: i64) -> i64:
    """`opening` is what `open_account` gave. Returns what the job has now paid."""
    paid = max(paid, opening - max(host.work, 0))
    host.work = opening - paid
    return paid
