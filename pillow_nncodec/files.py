"""Replacing a file so that it is never seen, or left, half written."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO


@contextmanager
def replacing(path: str, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """A new file that takes the name once the block ends without an error.

    A link at `path` is followed. A file that is there gives its permissions and, if the system allows, its owner;
    otherwise the new one gets `mode`.
    """
    final = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(final), f".nncodec-{os.urandom(6).hex()}.tmp")
    old = os.stat(final) if os.path.exists(final) else None
    try:
        with open(temporary, "x+b", opener=lambda name, flags: os.open(name, flags, 0o600 if old else mode)) as file:
            yield file
            if old:
                file.flush()
                os.fsync(file.fileno())  # a power cut must not cost both the old file and the new
        if old:
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(temporary, old.st_uid, old.st_gid)
            os.chmod(temporary, stat.S_IMODE(old.st_mode))
        os.replace(temporary, final)
    finally:
        if os.path.lexists(temporary):
            os.remove(temporary)
