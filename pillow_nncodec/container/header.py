"""The fixed header that starts every file."""

import io
from functools import lru_cache
from typing import NamedTuple

from construct import Bytes, Int8ub, Int32ub, Struct

from pillow_nncodec.container.compiling import compiled
from pillow_nncodec.errors import MalformedError, TruncatedError, UnsupportedError
from pillow_nncodec.signatures import SIGNATURES

VERSION = 1
PROFILES = ("paper", "main")

HEADER = Struct(
    "signature" / Bytes(4),
    "version" / Int8ub,
    "profile" / Int8ub,
    "width" / Int32ub,
    "height" / Int32ub,
)
HEADER_BYTES = HEADER.sizeof()
_HEADER = compiled(HEADER)
_FORMATS = {signature: name for name, signature in SIGNATURES.items()}


class Header(NamedTuple):
    format: str
    profile: str
    width: int
    height: int


def build_header(header: Header) -> bytes:
    return _HEADER.build(
        {
            "signature": SIGNATURES[header.format],
            "version": VERSION,
            "profile": PROFILES.index(header.profile),
            "width": header.width,
            "height": header.height,
        }
    )


@lru_cache(64)  # the files of a data set mostly share one
def parse_header(data: bytes) -> Header:
    if data[:4] not in _FORMATS and not any(signature.startswith(data) for signature in _FORMATS):
        raise MalformedError("not a CPN or HPCA file: the signature is wrong", rule="C1")
    if len(data) < HEADER_BYTES:
        raise TruncatedError("file is truncated inside its header", rule="C2", offset=len(data))
    fields = _HEADER.parse_stream(io.BytesIO(data))
    if fields.version != VERSION:
        raise UnsupportedError.unknown(f"format version {fields.version}", "C3", 4)
    if fields.profile >= len(PROFILES):
        raise UnsupportedError.unknown(f"profile {fields.profile}", "C4", 5)
    return Header(_FORMATS[fields.signature], PROFILES[fields.profile], fields.width, fields.height)
