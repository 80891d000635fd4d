"""Load a profile when it is first needed. Decoding never imports an encoder."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # decoding has no other use for that module
    from pillow_nncodec.core.binding import Layer
    from pillow_nncodec.profile import MainEncoder, PaperEncoder


def main_encoder(format: str) -> "type[MainEncoder]":
    found: type[MainEncoder] = _module(format, "main", "encoder").Encoder
    return found


def paper_encoder(format: str) -> "type[PaperEncoder]":
    found: type[PaperEncoder] = _module(format, "paper", "encoder").Encoder
    return found


@cache
def decoder_class(format: str, profile: str) -> "type[Layer]":
    found: type[Layer] = _module(format, profile, "decoder").Decoder
    return found


@cache
def _module(format: str, profile: str, role: str) -> Any:
    return import_module(f"pillow_nncodec.{format.lower()}.{profile}.{role}")
