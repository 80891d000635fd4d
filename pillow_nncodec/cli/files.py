"""Finding, opening and safely writing the files that a command names."""

import io
import operator
import os
import re
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from typing import IO

from pillow_nncodec.cli.terminal import cause_of, complain
from pillow_nncodec.files import replacing
from pillow_nncodec.signatures import SIGNATURES

PIPE = "-"
OUR_EXTENSIONS = {f".{format.lower()}": format for format in SIGNATURES}
_NUMBER_WIDTH = 20  # digits of a 64-bit number


def extension(path: str) -> str:
    return os.path.splitext(path)[1].lower()


@dataclass
class Search:
    """Finds files of some extensions in folder trees, and keeps the command's tally."""

    extensions: Collection[str]
    passed_over: int = 0
    failures: int = 0
    excluded: str | None = None  # the real path of a folder not to enter
    is_image: Callable[[str], bool] = lambda path: False  # of files with other extensions; those are named
    events: list[tuple[str, str, str]] = field(default_factory=list)  # each path, what became of it, and why

    def expand(self, paths: Sequence[str]) -> Iterator[str]:
        """Each path that is no folder, whatever its extension, and what the folders hold."""
        for path in paths:
            if is_folder(path):
                found = list(self.below(path))
                if not found:
                    self.fail(path, "holds no file that this command reads")
                yield from found
            else:
                yield path

    def below(self, top: str) -> Iterator[str]:
        for folder, folders, names in os.walk(top, onerror=lambda error: self.fail(error.filename, cause_of(error))):
            for link in filter(os.path.islink, (os.path.join(folder, name) for name in folders)):
                self.pass_over(link, "it is a link to a folder")
            for name in [n for n in folders if os.path.realpath(os.path.join(folder, n)) == self.excluded]:
                self.pass_over(os.path.join(folder, name), "it is the destination")
                folders.remove(name)
            folders[:] = by_numbers(folders)
            for name in by_numbers(names):
                path = os.path.join(folder, name)
                # macOS leaves a "._" file beside each file on other systems' disks. Opening a named pipe would block.
                if name.startswith("._") or is_special(path):
                    self.passed_over += 1
                elif extension(name) in self.extensions:
                    yield path
                else:
                    self.pass_over(path, "its extension is none that this command reads", is_told=self.is_image(path))

    def pass_over(self, path: str, reason: str, *, is_told: bool = True) -> None:
        if is_told:
            complain(shown(path), "passed over", reason)
        self.passed_over += 1
        self.events.append((path, "passed over", reason))

    def fail(self, path: str, cause: str) -> None:
        complain(shown(path), cause)
        self.failures += 1
        self.events.append((path, "failed", cause))


def by_numbers(names: Iterable[str], collation: Callable[[str], str] = str) -> list[str]:
    """Sorted with step2 before step10, and t0.25 before t0.5. Beside a cam1.10, what follows a point is a count."""
    names = sorted(names, key=collation)
    has_counts = any(re.search(r"[0-9]\.[0-9]+0(?![0-9])", os.path.basename(name)) for name in names)

    def padded(found: re.Match[str]) -> str:
        parts = found[0].split(".")
        wholes = 1 if len(parts) == 2 and not has_counts else len(parts)
        return ".".join([part.zfill(_NUMBER_WIDTH) for part in parts[:wholes]] + parts[wholes:])

    return sorted(names, key=lambda name: collation(re.sub(r"[0-9]+(\.[0-9]+)*", padded, name)))


def shown(path: str) -> str:
    return "standard input" if path == PIPE else path


def is_folder(path: str) -> bool:
    return path != PIPE and os.path.isdir(path)


def is_special(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def open_input(path: str) -> IO[bytes]:
    """A seekable file. A pipe is read to its end."""
    if path == PIPE:
        if sys.stdin is None:
            raise OSError("it is closed")
        return io.BytesIO(sys.stdin.buffer.read())
    if os.path.isfile(path):
        return open(path, "rb")
    with open(path, "rb") as pipe:
        return io.BytesIO(pipe.read())


def check_vacant(path: str, overwrite: bool) -> None:
    if not os.path.lexists(path):
        return
    if is_special(path):
        raise OSError(f"{path} is not a regular file")
    if not overwrite:
        raise FileExistsError(f"{path} exists; --overwrite replaces it")


def write_file(
    path: str, data: bytes, overwrite: bool, sources: Sequence[str], *, keeps_time: bool = False, check: bool = False
) -> None:
    """The file appears whole or not at all. As with cp, it is no more widely readable than any of `sources`."""
    states = [os.stat(source) for source in sources if source != PIPE and os.path.isfile(source)]
    mode = reduce(operator.and_, (state.st_mode for state in states), 0o066) | 0o600
    try:
        os.makedirs(os.path.dirname(os.path.realpath(path)), exist_ok=True)
        with replacing(path, mode) as file:
            file.write(data)
            if check:
                file.flush()
                os.fsync(file.fileno())
                file.seek(0)
                if file.read() != data:
                    raise OSError(f"cannot write {path}: it reads back differently")
            check_vacant(path, overwrite)
        if keeps_time and states:
            with suppress(PermissionError):  # some network disks allow no such change
                os.utime(path, ns=(time.time_ns(), max(state.st_mtime_ns for state in states)))
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}" if error.strerror else str(error)) from None
