"""`nncodec info`."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import click

from pillow_nncodec.cli.files import OUR_EXTENSIONS, Search, open_input, shown
from pillow_nncodec.cli.terminal import columns, counted, say
from pillow_nncodec.cli.validate import fault_line, fault_of

_LONGEST_TEXT = 200  # characters shown, except in JSON


@click.command(short_help="Show a file's header, metadata and sections.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list with one object for each file.")
def info(paths: Sequence[str], as_json: bool) -> int:
    """Show what .cpn and .hpca files hold, and where their bytes go. No pixels are decoded.

    Folders are searched, and - is a pipe.
    """
    from pillow_nncodec.cli.contents import describe

    search = Search(OUR_EXTENSIONS)
    described = []
    for path in search.expand(paths):
        try:
            with open_input(path) as file:
                contents = describe(file)
        except (OSError, MemoryError) as error:
            contents = {"error": fault_of(error)}
            search.fail(path, fault_line(contents["error"]))
        if as_json:
            described.append({"file": path, **contents})
        elif "error" not in contents:
            say(shown(path), *_lines(contents))
    if as_json:
        click.echo(json.dumps(described, indent=2))
    return 1 if search.failures else 0


def _lines(contents: dict[str, Any]) -> Iterator[str]:
    yield from columns(list(_facts(contents)), text_columns=2)
    yield ""
    rows = [
        (
            section["name"],
            f"{section['count']:,}",
            f"{section['bytes']:,}",
            f"{section['bytes'] / contents['bytes']:.1%}",
        )
        for section in contents["sections"]
    ]
    yield from columns([("section", "count", "bytes", "share"), *rows])


def _facts(contents: dict[str, Any]) -> Iterator[tuple[str, str]]:
    frames, metadata = contents["frames"], contents["metadata"]
    first = frames[0]
    layouts = list(dict.fromkeys(map(_layout, frames)))
    bits = 8 * contents["bytes"] / sum(frame["width"] * frame["height"] for frame in frames)
    yield "format", f"{contents['format']} version {contents['version']}, profile {contents['profile']}"
    yield "pixels", layouts[0] + (f"; {counted(len(layouts) - 1, 'other layout')}" if len(layouts) > 1 else "")
    axes = ", rows and columns on axes {} and {}".format(*contents["image_axes"]) * (contents["image_axes"] != (0, 1))
    yield "shape", " x ".join(map(str, contents["shape"])) + axes
    if contents["nodata"] is not None:
        yield "nodata", str(contents["nodata"])
    yield "tiles", f"{first['tiles']:,} of {first['tile_width']}x{first['tile_height']}"
    if len(frames) > 1:
        seconds = sum(frame["duration"] or 0 for frame in frames) / 1000
        yield "frames", f"{len(frames):,}" + (f" in {seconds:g} s" if seconds else "")
    yield "lossless", "yes" if contents["lossless"] else "no"
    yield "size", f"{counted(contents['bytes'], 'byte')}, {bits:.3g} bits per pixel"
    for name, value in metadata.items():
        if name == "comment":
            yield name, _shortened(value)
        elif name == "properties":
            for key, text in value.items():
                yield _shortened(key), _shortened(text) if isinstance(text, str) else counted(text, "byte")
        elif name.endswith("_bytes"):
            yield name.removesuffix("_bytes").replace("_", " "), counted(value, "byte")
        else:
            numbers = value if isinstance(value, tuple) else (value,)
            yield name.replace("_", " "), ", ".join(f"{number:g}" for number in numbers)


def _shortened(text: str) -> str:
    return text[:_LONGEST_TEXT] + "..." * (len(text) > _LONGEST_TEXT)


def _layout(frame: dict[str, Any]) -> str:
    return (
        f"{frame['width']}x{frame['height']} {frame['colour']}, {counted(frame['bands'], 'band')} of {frame['dtype']}"
    )
