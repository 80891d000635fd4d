"""The command group, and how it ends."""

import io
import os
import signal
import sys
from typing import NoReturn

import click

from pillow_nncodec.cli.compare.command import compare
from pillow_nncodec.cli.convert.command import convert
from pillow_nncodec.cli.info import info
from pillow_nncodec.cli.terminal import cause_of, complain
from pillow_nncodec.cli.validate import validate

_INTERRUPTED = 130


@click.group(commands=[convert, info, validate, compare], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pillow-nncodec")
def nncodec() -> None:
    """Work with .cpn files (graphics) and .hpca files (photos and multi-band data)."""


def main(arguments: list[str] | None = None) -> NoReturn:
    # A file that took the number of a closed stream would receive whatever libraries print.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    sys.stderr = sys.stderr or io.StringIO()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it, too, removes temporary files
    try:
        status = nncodec.main(arguments, "nncodec", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.ClickException as error:
        complain(error.format_message())  # click would print the offending argument as it is
        status = error.exit_code
    except OSError as error:
        complain(cause_of(error))
        status = 1
    except click.Abort:
        complain("interrupted")
        status = _INTERRUPTED
    sys.exit(status or 0)
