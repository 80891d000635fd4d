"""Plant small faults in a page's code, one at a time, and list those that no vector notices.

    python -m conformance.planted PAGE [GROUP ...]

Some are harmless, such as a larger table or a comparison whose two sides are never equal. The rest call for a vector.
"""

import ast
import resource
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch

from conformance.reference import FOLDER
from conformance.reference_decoder import reference_decoder
from conformance.run import Decoder, Entry, Outcome, failures, load_entries

SLIPS: dict[type, Any] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.And: ast.Or,
    ast.Or: ast.And,
}


def module_of(page: str) -> Path:
    return FOLDER / f"{page.replace('-', '_')}.py"


@contextmanager
def faulty_decoder(page: str, code: str) -> Iterator[Decoder]:
    """The reference decoder with `code` in place of the page's own. A crash is an outcome like any other."""

    def decode(data: bytes) -> Outcome:
        try:
            return reference_decoder(data, import_module("faulty.container"))
        except Exception as error:
            return Outcome(error=repr(error))

    with tempfile.TemporaryDirectory() as folder, patch.dict(sys.modules), patch("sys.path", [folder, *sys.path]):
        copy = shutil.copytree(FOLDER, Path(folder, "faulty"))
        (copy / module_of(page).name).write_text(code, encoding="utf-8")
        yield decode


def slips(code: str) -> Iterator[tuple[int, str, str]]:
    """For each small change: its line, what it is, and the changed code."""
    tree = ast.parse(code)
    messages = {part for node in ast.walk(tree) if isinstance(node, ast.Raise) for part in ast.walk(node)}
    for node in ast.walk(tree):
        for field, value in _slips_of(node) if node not in messages else ():
            before = ast.unparse(node)
            with patch.object(node, field, value):
                place = getattr(node, "lineno", 0)
                yield place, f"{before} -> {ast.unparse(node)}", ast.unparse(tree)


def _slips_of(node: ast.AST) -> Iterator[tuple[str, Any]]:
    match node:
        case ast.Constant(value=int(value)) if not isinstance(value, bool):
            yield "value", value + 1
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in SLIPS:
            yield "op", SLIPS[type(op)]()
        case ast.Compare(ops=[op, *others]) if type(op) in SLIPS:
            yield "ops", [SLIPS[type(op)](), *others]
        case ast.Call(func=ast.Name(id="clamp"), args=[value, low, high]):
            yield "args", [value, ast.Constant(-(1 << 99)), high]
            yield "args", [value, low, ast.Constant(1 << 99)]


def _seconds(entry: Entry) -> float:
    started = time.process_time()
    list(failures(reference_decoder, [entry]))
    return time.process_time() - started


def _give_up(*_: object) -> NoReturn:
    raise TimeoutError


def main(page: str, *groups: str) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    signal.signal(signal.SIGPROF, _give_up)
    started = time.process_time()
    entries = sorted(load_entries(groups or [page]), key=_seconds)
    allowance = 2 * (time.process_time() - started) + 1
    code = module_of(page).read_text(encoding="utf-8")
    planted = unnoticed = 0
    for line, change, changed in slips(code):
        planted += 1
        with faulty_decoder(page, changed) as decoder:
            signal.setitimer(signal.ITIMER_PROF, allowance)
            failure = next(failures(decoder, entries), None)
            signal.setitimer(signal.ITIMER_PROF, 0)
        if failure:
            entries.remove(failure[0])
            entries.insert(0, failure[0])  # it is likely to notice the next fault too
        else:
            unnoticed += 1
            print(f"spec/{page}.md:{line}: {change[:100]}    | {code.splitlines()[line - 1].strip()}", flush=True)
    print(f"{planted - unnoticed} of {planted} faults were noticed")


if __name__ == "__main__":
    main(*sys.argv[1:])
