"""Options that several commands take."""

import click

max_memory = click.option(
    "--max-memory",
    type=click.FloatRange(1),
    metavar="BYTES",
    help="The largest frame to decode, or inf [in proportion to the file's size].",
)
