"""Print the two papers' tables beside ours: python -m tools.papers LENA MANDRILL [LARGE]"""

from pathlib import Path

import click
from PIL import Image

from tools.papers import counter_propagation, hybrid_pca

_IMAGE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _load(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            return image.convert("RGB")
    except OSError as error:
        raise click.ClickException(f"{path}: {error}") from None


@click.command()
@click.argument("lena", type=_IMAGE)
@click.argument("mandrill", type=_IMAGE)
@click.argument("large", type=_IMAGE, required=False)
def main(lena: Path, mandrill: Path, large: Path | None) -> None:
    """Print the two papers' tables beside ours, as Markdown.

    Each image is resized to the size that the papers used. LARGE is any big photo, which stands in for the
    unpublished "Hdr" of the hybrid PCA paper.
    """
    images = {"Lena": _load(lena), "Mandrill": _load(mandrill)} | ({"Hdr": _load(large)} if large else {})
    for paper in (hybrid_pca, counter_propagation):
        for table in paper.tables(images):
            click.echo(table)


if __name__ == "__main__":
    main()
