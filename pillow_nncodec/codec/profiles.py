"""Load a profile when it is first needed. Decoding never imports an encoder."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # decoding has no other use for that module
    from pillow_nncodec.profile import Decoder, Encoder


def encoder_class(format: str, profile: str) -> "type[Encoder]":
    found: type[Encoder] = import_module(f"pillow_nncodec.{format.lower()}.{profile}.encoder").Encoder
    return found


def decoder_class(format: str, profile: str) -> "type[Decoder]":
    found: type[Decoder] = import_module(f"pillow_nncodec.{format.lower()}.{profile}.decoder").Decoder
    return found
