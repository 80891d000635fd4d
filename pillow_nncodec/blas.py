"""Linear algebra on one thread.

A threaded BLAS splits its sums by the number of threads, which would change an encoder's bytes, and its idle
threads spin.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy  # noqa: F401  the controller sees only libraries that are already loaded
from threadpoolctl import ThreadpoolController

_controller = ThreadpoolController()
_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit is the whole process's, so the first caller sets it and the last one lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller.limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
