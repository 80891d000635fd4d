"""What decoding a file may cost. A valid file of a few bytes can hold gigabytes, or minutes of work.

By default the cost may grow with the file's size. Real pictures stay far below that, however large they are.
"""

import math
import os
import threading

from pillow_nncodec.errors import LimitError

VARIABLE = "PILLOW_NNCODEC_MAX_MEMORY"
_SMALL_FILE = 1024  # bytes; any smaller file gets as much as one of this size
_SMALL_FILE_MEMORY = 896 << 20  # with the interpreter and its libraries, under 1 GiB
_SMALL_FILE_WORK = 2_000_000_000  # the core's units, of about a nanosecond
_ONE_THREAD_BELOW = 4  # small files' budgets; each thread has working memory, and would spend all the work
_BYTES_PER_UNIT = 2  # of fresh memory, which the system has to clear
_ENDLESS = 1 << 62


class Budget:
    _largest_result: float = math.inf
    _file_size = _result = _kept = _held = 0

    def __init__(self, work: int = _ENDLESS, memory: int = _ENDLESS) -> None:
        self.work_left, self._room = work, memory
        self._counting = threading.Lock()  # tiles share a budget, and without the GIL a sum could be lost

    @classmethod
    def for_file(cls, size: int, max_memory: float | None = None) -> "Budget":
        """`max_memory` limits the result. Where it is large, the working memory and the work grow with it."""
        max_memory = max_memory or _from_environment()
        if size <= _SMALL_FILE and not max_memory:
            budget = cls(_SMALL_FILE_WORK, _SMALL_FILE_MEMORY)
        else:
            default = max(size, _SMALL_FILE) * _SMALL_FILE_MEMORY // _SMALL_FILE
            work = max(default, max_memory) * _SMALL_FILE_WORK / _SMALL_FILE_MEMORY
            memory = max(default, 2 * max_memory + default / 2)  # the result, a canvas beside it, and tiles
            budget = cls(int(min(work, _ENDLESS)), int(min(memory, _ENDLESS)))
            budget._largest_result = max_memory or math.inf
        budget._file_size = size
        return budget

    def threads(self, wanted: int | None) -> int | None:
        return wanted if self._room >= _ONE_THREAD_BELOW * _SMALL_FILE_MEMORY else 1

    def admit(self, result: int, copies: int = 1) -> None:
        """Call before allocating a result of this many bytes."""
        if result > self._largest_result:
            raise LimitError(f"the result takes {result:,} bytes, and max_memory is {self._largest_result:,.0f}")
        self._result = self._kept = copies * result
        self._held = 0
        self.hold(self._kept)
        self.spend(self._kept // _BYTES_PER_UNIT)

    def keep_beside(self, canvas: int) -> None:
        """Call before allocating a canvas that outlasts a frame's working memory."""
        self._kept, self._held = self._result + canvas, 0
        self.hold(self._kept)
        self.spend(canvas // _BYTES_PER_UNIT)

    def hold(self, working: int) -> None:
        """Call before allocating this much working memory."""
        with self._counting:
            self._held += working
        if self._held > self._room:
            raise self._refusal(f"needs {self._held:,} bytes of memory")

    def release(self) -> None:
        """A frame's working memory is free again."""
        self._held = self._kept

    def spend(self, work: int) -> None:
        with self._counting:
            self.work_left -= work
        if self.work_left < 0:
            raise self._refusal("takes far longer than a real picture of its size")

    def _refusal(self, cause: str) -> LimitError:
        return LimitError(
            f"this file of {self._file_size:,} bytes {cause}. If you trust it, raise max_memory or make it inf "
            f"(--max-memory for a command, or the variable {VARIABLE})"
        )


def _from_environment() -> float:
    if not (text := os.environ.get(VARIABLE)):
        return 0
    if text != "inf" and not (text.isdecimal() and int(text)):
        raise ValueError(f"{VARIABLE} must be a number of bytes or inf, not {text!r}")
    return float(text)
