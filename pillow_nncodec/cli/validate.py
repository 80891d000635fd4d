"""`nncodec validate`."""

import json
from collections.abc import Sequence
from typing import Any

import click

from pillow_nncodec.cli.files import OUR_EXTENSIONS, Search, open_input, shown
from pillow_nncodec.cli.terminal import cause_of, say
from pillow_nncodec.errors import FormatError


@click.command(short_help="Check files against the specification.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list with one object for each file.")
@click.option("--quiet", is_flag=True, help="Print nothing about valid files.")
def validate(paths: Sequence[str], as_json: bool, quiet: bool) -> int:
    """Decode .cpn and .hpca files in full, and name the first rule that each breaks and the byte where it does.

    Folders are searched, and - is a pipe.
    """
    search = Search(OUR_EXTENSIONS)
    verdicts = []
    for path in search.expand(paths):
        verdict = _judge(path)
        search.failures += not verdict["valid"]
        if quiet and verdict["valid"]:
            continue
        verdicts.append(verdict)
        if not as_json:
            say(f"{shown(path)}: {'valid' if verdict['valid'] else fault_line(verdict['error'])}")
    if as_json:
        click.echo(json.dumps(verdicts, indent=2))
    return 1 if search.failures else 0


def _judge(path: str) -> dict[str, Any]:
    from pillow_nncodec.codec import validation

    try:
        with open_input(path) as file:
            validation.validate(file)
    except (OSError, MemoryError) as error:
        return {"file": path, "valid": False, "error": fault_of(error)}
    return {"file": path, "valid": True}


def fault_of(error: Exception) -> dict[str, Any]:
    if isinstance(error, FormatError):
        return {"name": error.name, "rule": error.rule, "offset": error.offset, "message": str(error)}
    return {"name": "unreadable", "rule": None, "offset": None, "message": cause_of(error)}


def fault_line(fault: dict[str, Any]) -> str:
    place = f" ({fault['name']}: rule {fault['rule']}, byte {fault['offset']})" if fault["rule"] else ""
    return f"{fault['message']}{place}"
