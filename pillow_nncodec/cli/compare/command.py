"""The arguments of `nncodec compare`."""

from collections.abc import Sequence

import click

from pillow_nncodec.cli import shared_options
from pillow_nncodec.parallel import usable_cpus

_DEFAULT_QUALITY = 80


@click.command(short_help="Try your images in our formats beside JPEG, WebP, AVIF and PNG.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "-q", "--quality", type=click.IntRange(0, 100), metavar="0..100", help="HPCA's, which sets the size [80]."
)
@click.option("--bytes", "budget", type=click.IntRange(1), metavar="N", help="Compare at this size instead.")
@click.option("-o", "--output", default=".", metavar="FOLDER", help="Where the pictures go [the current folder].")
@click.option("--picture/--no-picture", default=True, help="Draw NAME.compare.png for each image [yes].")
@click.option("-f", "--overwrite", is_flag=True, help="Replace pictures that exist.")
@click.option("-j", "--jobs", "processes", type=click.IntRange(1), metavar="N", help="Processors to use [all].")
@shared_options.max_memory
def compare(
    paths: Sequence[str],
    quality: int | None,
    budget: int | None,
    output: str,
    picture: bool,
    overwrite: bool,
    processes: int | None,
    max_memory: float | None,
) -> int:
    """Save each image in every format at about the same size, and exactly; print bytes, PSNR and time.

    The picture shows enlarged crops at that size, and the rate-distortion curves if matplotlib is installed.
    Folders are searched.
    """
    from pillow_nncodec.cli.compare.run import Request, run

    if quality is not None and budget is not None:
        raise click.UsageError("--quality and --bytes contradict each other: give one of them")
    quality = _DEFAULT_QUALITY if quality is None else quality
    return run(
        paths, Request(quality, budget, output if picture else None, overwrite, processes or usable_cpus(), max_memory)
    )
