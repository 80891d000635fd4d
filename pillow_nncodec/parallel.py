"""Threads across tiles. The kernels release the GIL."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Aside = TypeVar("Aside")


def usable_cpus() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_threads(work: Callable[[Job], Result], jobs: Sequence[Job], threads: int | None) -> list[Result]:
    """`work` on every job, in order. No pool outlives the call, so a fork is safe."""
    workers = min(threads or usable_cpus(), len(jobs))
    if workers <= 1:
        return [work(job) for job in jobs]
    from concurrent.futures import ThreadPoolExecutor  # takes longer to import than a small image to decode

    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, jobs))


def run_beside(work: Callable[[], Result], aside: Callable[[], Aside], threads: int | None) -> tuple[Result, Aside]:
    """Both at once, unless there is one thread. `work` stays on this one, where Ctrl-C reaches it."""
    if (threads or usable_cpus()) == 1:
        return work(), aside()
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(aside)
        return work(), future.result()
