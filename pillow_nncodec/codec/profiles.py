"""Load a profile when it is first needed. Decoding never imports an encoder."""

from importlib import import_module
from typing import NamedTuple

from pillow_nncodec.profile import Decoder, Encoder


class Reach(NamedTuple):
    """Where a main profile's lossy layer is smaller than the error-bound layer alone, as measured."""

    suits_graphics: bool  # or else photographs
    finest_error: float  # mean squared, on photographs
    densest: float  # bits per sample, on photographs


REACH = {"CPN": Reach(True, 4, 0.8), "HPCA": Reach(False, 0.15, 2)}


def encoder_class(format: str, profile: str) -> type[Encoder]:
    found: type[Encoder] = import_module(f"pillow_nncodec.{format.lower()}.{profile}.encoder").Encoder
    return found


def decoder_class(format: str, profile: str) -> type[Decoder]:
    found: type[Decoder] = import_module(f"pillow_nncodec.{format.lower()}.{profile}.decoder").Decoder
    return found


def leaves_alpha(format: str, profile: str) -> bool:
    """Whether the profile codes only colour, so that alpha is opaque unless the error-bound layer holds it."""
    return (format, profile) == ("HPCA", "main")


def has_table(format: str, profile: str) -> bool:
    """Whether the profile's encoder is a TableEncoder. Only that kind makes use of the frame before."""
    return (format, profile) == ("CPN", "main")
