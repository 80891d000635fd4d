"""`nncodec validate`."""

import json
from collections.abc import Sequence
from typing import Any

import click

from pillow_nncodec.cli import shared_options
from pillow_nncodec.cli.files import OUR_EXTENSIONS, Search, open_input, shown
from pillow_nncodec.cli.terminal import cause_of, say
from pillow_nncodec.errors import FormatError


@click.command(short_help="Check files against the specification.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list with one object for each file.")
@click.option("--quiet", is_flag=True, help="Print nothing about valid files.")
@shared_options.max_memory
def validate(paths: Sequence[str], as_json: bool, quiet: bool, max_memory: float | None) -> int:
    """Decode .cpn and .hpca files in full, and name the first rule that each breaks and the byte where it does.

    A preview that shows another picture than its file is reported too. Folders are searched, and - is a pipe.
    """
    search = Search(OUR_EXTENSIONS)
    verdicts = []
    for path in search.expand(paths):
        verdict = _judge(path, max_memory)
        is_sound = verdict["valid"] and "warning" not in verdict
        search.failures += not is_sound
        if quiet and is_sound:
            continue
        verdicts.append(verdict)
        if not as_json:
            say(f"{shown(path)}: {_line(verdict)}")
    if as_json:
        click.echo(json.dumps(verdicts, indent=2))
    return 1 if search.failures else 0


def _judge(path: str, max_memory: float | None) -> dict[str, Any]:
    from pillow_nncodec.codec import validation

    try:
        with open_input(path) as file:
            previews_agree = validation.validate(file, max_memory=max_memory)
    except (OSError, MemoryError) as error:
        return {"file": path, "valid": False, "error": fault_of(error)}
    return {"file": path, "valid": True} | ({} if previews_agree else {"warning": "its preview shows another picture"})


def _line(verdict: dict[str, Any]) -> str:
    if "warning" in verdict:
        return f"valid, but {verdict['warning']}"
    return "valid" if verdict["valid"] else fault_line(verdict["error"])


def fault_of(error: Exception) -> dict[str, Any]:
    if isinstance(error, FormatError):
        return {"name": error.name, "rule": error.rule, "offset": error.offset, "message": str(error)}
    return {"name": "unreadable", "rule": None, "offset": None, "message": cause_of(error)}


def fault_line(fault: dict[str, Any]) -> str:
    place = f" ({fault['name']}: rule {fault['rule']}, byte {fault['offset']})" if fault["rule"] else ""
    return f"{fault['message']}{place}"
