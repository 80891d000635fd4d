"""Jobs on several processes, since small files spend most of their time in Python. Workers never write files."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple, TypeVar

from pillow_nncodec.cli.terminal import cause_of

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_ON_WINDOWS = 61  # ProcessPoolExecutor refuses more there


class Failure(NamedTuple):
    cause: str


def attempt(work: Callable[[Job], Result], job: Job) -> Result | Failure:
    try:
        return work(job)
    except Exception as error:  # on a damaged file, Pillow's readers raise nearly every kind
        return Failure(cause_of(error))


def run_batches(
    work: Callable[[Job], Result], batches: Sequence[Sequence[Job]], processes: int
) -> Generator[tuple[Job, Result | Failure], None, None]:
    """Every job with its outcome, as they finish. A batch is handed to a worker in one piece."""
    processes = min(processes, len(batches), _MOST_ON_WINDOWS if sys.platform == "win32" else processes)
    if processes <= 1:
        yield from ((job, attempt(work, job)) for batch in batches for job in batch)
        return
    waiting = deque(batches)
    while waiting:
        # A worker that dies takes its pool along. What was under way is tried again singly, to find the job to blame.
        for suspect in (yield from _run_pool(work, waiting, processes)):
            if (yield from _run_pool(work, deque([[suspect]]), 1)):
                yield suspect, Failure("the process working on it crashed or ran out of memory")


def _run_pool(
    work: Callable[[Job], Result], waiting: deque[Sequence[Job]], processes: int
) -> Generator[tuple[Job, Result | Failure], None, list[Job]]:
    """Empties `waiting`, unless a worker dies: then it returns the jobs that were under way."""
    from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
    from multiprocessing import active_children

    running: dict[Future[list[Result | Failure]], Sequence[Job]] = {}
    with ProcessPoolExecutor(processes, initializer=_follow_parent) as pool:
        try:
            while waiting or running:
                while waiting and len(running) < 2 * processes:
                    future = pool.submit(_attempt_all, work, waiting[0])
                    running[future] = waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    outcomes = future.result()
                    yield from zip(running.pop(future), outcomes, strict=True)
        except BrokenExecutor:
            pass
        except BaseException:
            for worker in active_children():
                worker.kill()
            # The pool would wait for ever for the rest of a result, as it holds a writing end of that pipe itself.
            pool._result_queue._writer.close()  # type: ignore[attr-defined]
            raise
    return [job for batch in running.values() for job in batch]


def _attempt_all(work: Callable[[Job], Result], batch: Sequence[Job]) -> list[Result | Failure]:
    return [attempt(work, job) for job in batch]


def _follow_parent() -> None:
    """Signals are the parent's to handle. If it is killed outright, nothing else would end the worker."""
    import threading
    from multiprocessing import parent_process

    def wait_and_exit() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
