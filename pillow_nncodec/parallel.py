"""Threads across tiles. The kernels release the GIL."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Aside = TypeVar("Aside")


def usable_cpus() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_threads(work: Callable[[Job], Result], jobs: Sequence[Job], threads: int | None) -> list[Result]:
    """`work` on every job, begun in order. The first job to fail gives the exception.

    No thread outlives the call, so a fork is safe. The calling thread works too, so all gets done even where no other
    can start, as while the interpreter exits. `concurrent.futures` refuses all work then.
    """
    workers = 1 if len(jobs) <= 1 else min(threads or usable_cpus(), len(jobs))
    if workers == 1:
        return [work(job) for job in jobs]
    results: list[Any] = [None] * len(jobs)
    failures: dict[int, BaseException] = {}
    waiting, taking = list(reversed(range(len(jobs)))), threading.Lock()

    def serve() -> None:
        while not failures:
            with taking:
                if not waiting:
                    return
                number = waiting.pop()
            try:
                results[number] = work(jobs[number])
            except BaseException as failure:  # Ctrl-C comes before any job's own failure
                failures[number if isinstance(failure, Exception) else -1] = failure

    helpers = []
    try:
        with suppress(RuntimeError):  # no more threads can start
            for _ in range(workers - 1):
                (helper := threading.Thread(target=serve, name="nncodec")).start()
                helpers.append(helper)
        serve()
    finally:
        with taking:
            waiting.clear()
        for helper in helpers:
            helper.join()
    if failures:
        raise failures[min(failures)]
    return results


def run_beside(work: Callable[[], Result], aside: Callable[[], Aside], threads: int | None) -> tuple[Result, Aside]:
    """Both at once, unless there is one thread."""
    both: list[Callable[[], Any]] = [work, aside]
    result, other = map_threads(lambda job: job(), both, threads)
    return result, other
