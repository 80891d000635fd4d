"""The arguments of `nncodec convert`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import click

from pillow_nncodec.cli import shared_options
from pillow_nncodec.cli.convert.plan import (
    doubt_about,
    in_natural_order,
    jobs_for_folder,
    names_folder,
    safe_jobs,
    split_paths,
)
from pillow_nncodec.cli.convert.settings import AUTO, DROPPABLE, Job, Settings
from pillow_nncodec.cli.convert.targets import (
    check_keywords,
    format_of,
    is_readable,
    looks_like_image,
    readable_extensions,
)
from pillow_nncodec.cli.files import OUR_EXTENSIONS, PIPE, Search, extension, is_folder
from pillow_nncodec.parallel import usable_cpus


def _contents(context: click.Context, option: click.Parameter, file: IO[bytes] | None) -> bytes | None:
    return file.read() if file else None


def _dpi(context: click.Context, option: click.Parameter, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    number = click.FloatRange(0, 1e6, min_open=True)
    x, _, y = text.lower().replace("x", ",").partition(",")
    return number(x, option, context), number(y or x, option, context)


def _numbers(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    """One number, or several with commas between them."""
    if text is None:
        return None
    parts = [part.strip() for part in text.split(",")]
    numbers = [int(part) if part.lstrip("-").isdecimal() else click.FLOAT(part, option, context) for part in parts]
    return numbers[0] if len(numbers) == 1 else tuple(numbers)


@click.command(short_help="Convert files and folders, to and from anything Pillow knows.")
@click.argument("paths", nargs=-1, required=True, metavar="SOURCE... [DESTINATION]")
@click.option("-t", "--to", metavar="EXTENSION", help="The format to write, where no file name tells it, or auto.")
@click.option("-o", "--output", metavar="PATH", help="The destination. Every other path is then a source.")
@click.option("-f", "--overwrite", is_flag=True, help="Replace files that exist.")
@click.option("--drop", type=click.Choice(DROPPABLE), multiple=True, help="Give this up on purpose. May be repeated.")
@click.option("--keep-metadata", is_flag=True, help="Keep all metadata, GPS positions included, or refuse.")
@click.option("--check", is_flag=True, help="Read each output back, and hold it against its source.")
@click.option("--report", metavar="FILE", help="Write a JSON list with one object for each source.")
@click.option("--skip-existing", is_flag=True, help="Pass over sources whose outputs exist.")
@click.option("--skip-if-larger", is_flag=True, help="Write nothing where the output would be larger.")
@click.option("--combine", is_flag=True, help="Make all sources the frames of one file.")
@click.option("-j", "--jobs", "processes", type=click.IntRange(1), metavar="N", help="Processors to use [all].")
@shared_options.max_memory
@click.option("--quiet", is_flag=True, help="Print only errors and notes.")
@click.option("-q", "--quality", type=float, metavar="0..100", help="Size and fidelity rise with it.")
@click.option("--psnr", type=float, metavar="DB", help="Reach this PSNR, and pass it by at most 0.25.")
@click.option("--max-error", metavar="N[,N...]", callback=_numbers, help="No sample changes by more; or by band.")
@click.option("--nodata", metavar="VALUE", callback=_numbers, help="Samples with this value keep it.")
@click.option("--image-axes", metavar="ROWS,COLUMNS", callback=_numbers, help="Of a .npy array.")
@click.option("--lossless", is_flag=True, default=None, help="No sample changes.")
@click.option("--max-bytes", type=int, metavar="N", help="The best file that fits.")
@click.option("--tune", metavar="visual|psnr", help="What the bytes are spent on [visual].")
@click.option("--effort", type=int, metavar="1..9", help="Encoder time against size [5].")
@click.option("--threads", type=int, metavar="N", help="Threads for each file [its share of the processors].")
@click.option("--colors", type=int, metavar="N", help="CPN: the most colours to use.")
@click.option("--preview/--no-preview", default=None, help="A small copy for quick thumbnails. Large photos get one.")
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
@click.option("--loop", type=click.IntRange(0), metavar="N", help="How often an animation plays; 0 is for ever.")
@click.option("--kmax", type=int, metavar="N", help="A frame stands alone at least every N; 0 for no limit.")
def convert(
    paths: Sequence[str],
    to: str | None,
    output: str | None,
    overwrite: bool,
    drop: Sequence[str],
    keep_metadata: bool,
    check: bool,
    report: str | None,
    skip_existing: bool,
    skip_if_larger: bool,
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
    from pillow_nncodec.cli.convert.run import Request, run

    wanted = "." + to.lower().lstrip(".") if to else None
    sources, destination = (paths, output) if output else split_paths(paths, wanted)
    if overwrite and destination and not output and (doubt := doubt_about(list(sources), destination, wanted, combine)):
        raise click.UsageError(doubt)
    if overwrite and skip_existing:
        raise click.UsageError("--overwrite and --skip-existing contradict each other: give one of them")
    sources = in_natural_order(sources) if combine else sources
    one_file = destination if destination and not names_folder(destination, sources, combine) else None
    _check_paths(sources, destination, one_file, combine)
    given = {name: value for name, value in keywords.items() if value is not None}
    settings = Settings(
        *_choose_format(wanted, one_file), given, frozenset(drop), keep_metadata, max_memory, check, bool(report)
    )
    if check and not is_readable(settings.format):
        raise click.UsageError(f"--check cannot read {settings.format} back")
    try:
        check_keywords(settings.format, given)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    search = Search(readable_extensions() if any(map(is_folder, sources)) else (), is_image=looks_like_image)
    if destination and not one_file:
        search.excluded = os.path.realpath(destination)
    if one_file:
        endings = tuple(OUR_EXTENSIONS) if settings.format == AUTO and one_file != PIPE else ("",)
        jobs = [Job(found, one_file, endings)] if (found := tuple(search.expand(sources))) else []
    else:
        jobs = list(jobs_for_folder(sources, destination, settings, search))
    if report:
        _check_report(report, jobs, overwrite)
    combined = jobs[0].sources if combine and jobs else ()
    in_place = bool(destination) or len(sources) == 1  # a wildcard also matches files that need no converting
    jobs = list(safe_jobs(jobs, search, overwrite=overwrite, skip_existing=skip_existing, in_place=in_place))
    run(jobs, settings, search, Request(overwrite, skip_if_larger, report, processes or usable_cpus(), quiet, combined))
    return 1 if search.failures else 0


def _check_report(report: str, jobs: Sequence[Job], overwrite: bool) -> None:
    real = os.path.realpath(report)
    is_taken = any(real == os.path.realpath(path) for job in jobs for path in (*job.sources, *job.outputs))
    if is_taken or report == PIPE or os.path.isdir(real) or extension(real) in readable_extensions():
        raise click.UsageError(f"{report}: the report needs a file name of its own, such as report.json")
    folder = next(parent for parent in Path(real).parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise click.UsageError(f"{report}: the report cannot be written there")
    if os.path.exists(real) and extension(real) != ".json" and not overwrite:
        raise click.UsageError(f"{report} exists; --overwrite replaces it")


def _check_paths(sources: Sequence[str], destination: str | None, one_file: str | None, combine: bool) -> None:
    if not one_file:
        if combine or PIPE in sources:
            raise click.UsageError(f"{'--combine' if combine else 'a pipe'} needs a destination that is a file or -")
        if destination and not is_folder(destination):
            looks_like_file = destination == PIPE or format_of(extension(destination))
            if looks_like_file or os.path.exists(destination):
                raise click.UsageError(f"{destination}: not a folder; --combine puts several images into one file")
    elif one_file == PIPE and sys.stdout is None:
        raise OSError("standard output is closed")
    elif one_file == PIPE and sys.stdout.isatty():
        raise click.UsageError("standard output is a terminal; send it to a file or another command")


def _choose_format(wanted: str | None, one_file: str | None) -> tuple[str, str]:
    """The format, and the extension of its files."""
    named = extension(one_file) if one_file else ""
    if wanted == ".auto":
        if format_of(named):
            raise click.UsageError(f"{one_file}: its extension contradicts --to auto")
        return AUTO, ""
    if not (chosen := wanted or named):
        raise click.UsageError("name the format to write, such as --to hpca")
    if not (format := format_of(chosen)):
        raise click.UsageError(f"no format is written as {chosen}")
    if wanted and named and format_of(named) not in (None, format):
        raise click.UsageError(f"{one_file}: its extension contradicts --to {wanted[1:]}")
    return format, chosen
