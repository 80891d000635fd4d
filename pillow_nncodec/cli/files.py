"""Finding, opening and safely writing the files that a command names."""

import io
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from pillow_nncodec.cli.terminal import cause_of, complain
from pillow_nncodec.files import replacing
from pillow_nncodec.signatures import SIGNATURES

PIPE = "-"
OUR_EXTENSIONS = {f".{format.lower()}": format for format in SIGNATURES}


def extension(path: str) -> str:
    return os.path.splitext(path)[1].lower()


@dataclass
class Search:
    """Finds files of some extensions in folder trees, and keeps the command's tally."""

    extensions: Collection[str]
    passed_over: int = 0  # other files, and links to folders
    failures: int = 0
    excluded: str | None = None  # the real path of a folder not to enter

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
            self.passed_over += sum(os.path.islink(os.path.join(folder, name)) for name in folders)
            folders[:] = sorted(name for name in folders if os.path.realpath(f"{folder}/{name}") != self.excluded)
            for name in sorted(names):
                path = os.path.join(folder, name)
                # macOS leaves a "._" file beside each file on other systems' disks. Opening a named pipe would block.
                if extension(name) in self.extensions and not name.startswith("._") and not is_special(path):
                    yield path
                else:
                    self.passed_over += 1

    def fail(self, path: str, cause: str) -> None:
        complain(shown(path), cause)
        self.failures += 1


def shown(path: str) -> str:
    return "standard input" if path == PIPE else path


def is_folder(path: str) -> bool:
    return path != PIPE and os.path.isdir(path)


def is_special(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def open_input(path: str) -> IO[bytes]:
    """A seekable file. A pipe is read to its end."""
    if path == PIPE:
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


def write_file(path: str, data: bytes, overwrite: bool, source: str) -> None:
    """The file appears whole or not at all. As with cp, it is no more widely readable than `source`."""
    mode = os.stat(source).st_mode & 0o066 | 0o600 if source != PIPE and os.path.isfile(source) else 0o666
    try:
        os.makedirs(os.path.dirname(os.path.realpath(path)), exist_ok=True)
        with replacing(path, mode) as file:
            file.write(data)
            check_vacant(path, overwrite)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}" if error.strerror else str(error)) from None
