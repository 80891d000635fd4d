"""Everything that the commands print goes through here, so that no name or text from a file can control a terminal."""

import io
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from typing import TypeVar

import click

Item = TypeVar("Item")

# Controls, direction overrides and other invisible formatting, undecodable bytes, and line breaks.
_UNSAFE_CATEGORIES = frozenset(("Cc", "Cf", "Cs", "Zl", "Zp"))
_STANDARD_ERROR = 2
_CLEAR_LINE = "\r\x1b[K"


def printable(text: str) -> str:
    """One line, with unsafe characters spelled out as Python would."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in _UNSAFE_CATEGORIES else char for char in text)


def say(*lines: str, err: bool = False) -> None:
    click.echo("\n".join(map(printable, lines)), err=err)


def complain(*parts: object) -> None:
    """One line on standard error, in place of any progress bar: usually a file and a cause."""
    line = printable(": ".join(map(str, ("nncodec", *parts))))
    click.echo(_CLEAR_LINE * sys.stderr.isatty() + line, err=True)


def cause_of(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "not enough memory"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if str(error).startswith("decoder error"):  # all that Pillow passes on from libtiff
        return "the image data is damaged"
    if isinstance(error, OSError | ValueError | RuntimeError) and str(error):
        return str(error)
    return f"{type(error).__name__}: {error}"


@contextmanager
def libraries_silenced() -> Iterator[None]:
    """Some write to standard error by themselves, about files that they cannot name."""
    saved = os.dup(_STANDARD_ERROR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STANDARD_ERROR)
        with redirect_stderr(io.StringIO()):
            yield
    finally:
        os.dup2(saved, _STANDARD_ERROR)
        os.close(saved)


def progress(items: Iterable[Item], length: int, label: str) -> Iterator[Item]:
    """The items, with a progress bar if there are several and standard error is a terminal."""
    hidden = length < 2 or not sys.stderr.isatty()
    steps = max(1, length // 200)
    with click.progressbar(items, length, label, hidden, show_pos=True, file=sys.stderr, update_min_steps=steps) as bar:
        yield from bar


def columns(rows: Sequence[Sequence[str]], text_columns: int = 1) -> list[str]:
    """Rows as aligned, indented lines. The first columns are text; the others are numbers, set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligners = [str.ljust] * text_columns + [str.rjust] * (len(widths) - text_columns)
    cells = (zip(aligners, row, widths, strict=True) for row in rows)
    return ["".join(f"  {align(cell, width)}" for align, cell, width in row).rstrip() for row in cells]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def byte_size(count: int) -> str:
    for power, unit in ((12, "TB"), (9, "GB"), (6, "MB"), (3, "kB")):
        if count >= 10**power:
            return f"{count / 10**power:.1f} {unit}"
    return counted(count, "byte")
