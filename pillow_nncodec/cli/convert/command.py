"""The arguments of `nncodec convert`."""

import os
import sys
from collections.abc import Sequence
from typing import IO, Any

import click

from pillow_nncodec.cli import shared_options
from pillow_nncodec.cli.convert.plan import jobs_for_folder, names_folder, safe_jobs, split_paths
from pillow_nncodec.cli.convert.settings import DROPPABLE, Job, Settings
from pillow_nncodec.cli.convert.targets import check_keywords, format_of, readable_extensions
from pillow_nncodec.cli.files import PIPE, Search, extension, is_folder
from pillow_nncodec.parallel import usable_cpus


def _contents(context: click.Context, option: click.Parameter, file: IO[bytes] | None) -> bytes | None:
    return file.read() if file else None


def _dpi(context: click.Context, option: click.Parameter, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    number = click.FloatRange(0, 1e6, min_open=True)
    x, _, y = text.lower().replace("x", ",").partition(",")
    return number(x, option, context), number(y or x, option, context)


@click.command(short_help="Convert files and folders, to and from anything Pillow knows.")
@click.argument("paths", nargs=-1, required=True, metavar="SOURCE... [DESTINATION]")
@click.option("-t", "--to", metavar="EXTENSION", help="The format to write, where no file name tells it.")
@click.option("-o", "--output", metavar="PATH", help="The destination. Every other path is then a source.")
@click.option("-f", "--overwrite", is_flag=True, help="Replace files that exist.")
@click.option("--drop", type=click.Choice(DROPPABLE), multiple=True, help="Give this up on purpose. May be repeated.")
@click.option("--keep-metadata", is_flag=True, help="Keep EXIF (with any GPS position), XMP and comments.")
@click.option("--combine", is_flag=True, help="Make all sources the frames of one file.")
@click.option("-j", "--jobs", "processes", type=click.IntRange(1), metavar="N", help="Processors to use [all].")
@shared_options.max_memory
@click.option("--quiet", is_flag=True, help="Print only errors and notes.")
@click.option("-q", "--quality", type=float, metavar="0..100", help="Size and fidelity rise with it.")
@click.option("--psnr", type=float, metavar="DB", help="The smallest file that reaches this PSNR.")
@click.option("--max-error", type=int, metavar="N", help="No sample changes by more than this.")
@click.option("--lossless", is_flag=True, default=None, help="No sample changes.")
@click.option("--max-bytes", type=int, metavar="N", help="The best file that fits.")
@click.option("--tune", metavar="visual|psnr", help="What the bytes are spent on [visual].")
@click.option("--effort", type=int, metavar="1..9", help="Encoder time against size [5].")
@click.option("--threads", type=int, metavar="N", help="Threads for each file [its share of the processors].")
@click.option("--colors", type=int, metavar="N", help="CPN: the most colours to use.")
@click.option("--preview/--no-preview", default=None, help="HPCA: store a small copy for quick thumbnails.")
@click.option("--profile", metavar="main|paper", help="The main coder, or the paper's algorithm [main].")
@click.option("--winner", metavar="angle|distance", help="CPN paper: how a pixel's winner is picked [angle].")
@click.option("--block-size", type=int, metavar="N", help="HPCA paper: n.")
@click.option("--color-block-size", type=int, metavar="N", help="HPCA paper: a separate n for InterPCA.")
@click.option("--components", type=int, metavar="N", help="HPCA paper: q.")
@click.option("--eigenvectors", type=int, metavar="N", help="HPCA paper: k.")
@click.option("--icc-profile", type=click.File("rb"), callback=_contents, help="Store this colour profile.")
@click.option("--exif", type=click.File("rb"), callback=_contents, help="Store this EXIF block.")
@click.option("--xmp", type=click.File("rb"), callback=_contents, help="Store this XMP packet.")
@click.option("--dpi", metavar="X[,Y]", callback=_dpi, help="Store this resolution.")
@click.option("--comment", help="Store this comment.")
@click.option("--duration", type=click.FloatRange(0), metavar="MS", help="Show every frame this long.")
@click.option("--loop", type=click.IntRange(0), metavar="N", help="An animation's loop count; 0 is for ever.")
def convert(
    paths: Sequence[str],
    to: str | None,
    output: str | None,
    overwrite: bool,
    drop: Sequence[str],
    keep_metadata: bool,
    combine: bool,
    processes: int | None,
    max_memory: float | None,
    quiet: bool,
    **keywords: Any,
) -> int:
    """Convert images, folder trees and .npy arrays. A path of - is a pipe.

    \b
      nncodec convert photo.jpg photo.hpca --quality 70
      nncodec convert photos/ small/ --to hpca
      nncodec convert *.png --to cpn
      nncodec convert - - --to png < x.cpn > x.png

    With no destination, each output is written beside its source. A file is refused if the output would lose its
    frames, transparency or bit depth, unless --drop says so.
    """
    from pillow_nncodec.cli.convert.run import run

    wanted = "." + to.lower().lstrip(".") if to else None
    sources, destination = (paths, output) if output else split_paths(paths, wanted)
    one_file = destination if destination and not names_folder(destination, sources, combine) else None
    _check_paths(sources, destination, one_file, combine)
    given = {name: value for name, value in keywords.items() if value is not None}
    settings = Settings(*_choose_format(wanted, one_file), given, frozenset(drop), keep_metadata, max_memory)
    try:
        check_keywords(settings.format, given)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    search = Search(readable_extensions() if any(map(is_folder, sources)) else ())
    if destination and not one_file:
        search.excluded = os.path.realpath(destination)
    if one_file:
        jobs = [Job(found, one_file)] if (found := tuple(search.expand(sources))) else []
    else:
        jobs = list(jobs_for_folder(sources, destination, settings, search))
    jobs = list(safe_jobs(jobs, overwrite, search))
    run(jobs, settings, search, overwrite=overwrite, processes=processes or usable_cpus(), quiet=quiet)
    return 1 if search.failures else 0


def _check_paths(sources: Sequence[str], destination: str | None, one_file: str | None, combine: bool) -> None:
    if not one_file:
        if combine or PIPE in sources:
            raise click.UsageError(f"{'--combine' if combine else 'a pipe'} needs a destination that is a file or -")
        if destination and not is_folder(destination):
            looks_like_file = destination == PIPE or format_of(extension(destination))
            if looks_like_file or os.path.exists(destination):
                raise click.UsageError(f"{destination}: not a folder; --combine puts several images into one file")
    elif one_file == PIPE and sys.stdout.isatty():
        raise click.UsageError("standard output is a terminal; send it to a file or another command")


def _choose_format(wanted: str | None, one_file: str | None) -> tuple[str, str]:
    """The format, and the extension of its files."""
    named = extension(one_file) if one_file else ""
    if not (chosen := wanted or named):
        raise click.UsageError("name the format to write, such as --to hpca")
    if not (format := format_of(chosen)):
        raise click.UsageError(f"no format is written as {chosen}")
    if wanted and named and format_of(named) not in (None, format):
        raise click.UsageError(f"{one_file}: its extension contradicts --to {wanted[1:]}")
    return format, chosen
