"""Running a suite in worker processes. Each worker has one processor, so every codec decodes on one thread."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from typing import TypeVar

from tools.benchmark.cache import Cache

Result = TypeVar("Result")

# Read once, when BLAS and oxipng load.
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


def start_workers(count: int) -> ProcessPoolExecutor:
    os.environ.update(_ONE_THREAD)
    context = multiprocessing.get_context("spawn")
    numbers: SimpleQueue[int] = context.SimpleQueue()
    for number in range(count):
        numbers.put(number)
    return ProcessPoolExecutor(count, context, _take_processor, (numbers,))


@contextmanager
def confined(count: int) -> Iterator[None]:
    """Use only `count` processors for a while. Decoding through Pillow starts a thread for each that it may use."""
    if sys.platform != "linux":
        raise OSError("this suite needs Linux")
    processors = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(processors)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, processors)


def _take_processor(numbers: "SimpleQueue[int]") -> None:
    if sys.platform == "linux":
        processors = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {processors[numbers.get() % len(processors)]})


def run_all(
    pool: ProcessPoolExecutor, work: Callable[[Path, Cache], Result], paths: Sequence[Path], cache: Cache
) -> dict[Path, Result]:
    """The results of the inputs that worked. Each failure is told on standard error."""
    largest_first = sorted(paths, key=lambda path: -path.stat().st_size)
    futures = {path: pool.submit(work, path, cache) for path in largest_first}
    for path, future in futures.items():
        if error := future.exception():
            print(f"{path}: {type(error).__name__}: {error}", file=sys.stderr)
    return {path: futures[path].result() for path in paths if not futures[path].exception()}
