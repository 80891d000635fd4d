"""The fixed header that starts every file."""

from typing import NamedTuple

from construct import Bytes, Int8ub, Int32ub, Struct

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


class Header(NamedTuple):
    format: str
    profile: str
    width: int
    height: int


def build_header(header: Header) -> bytes:
    return HEADER.build(
        {
            "signature": SIGNATURES[header.format],
            "version": VERSION,
            "profile": PROFILES.index(header.profile),
            "width": header.width,
            "height": header.height,
        }
    )


def parse_header(data: bytes) -> Header:
    formats = [name for name, signature in SIGNATURES.items() if signature.startswith(data[:4])]
    if not formats:
        raise MalformedError("not a CPN or HPCA file: the signature is wrong", rule="C1")
    if len(data) < HEADER_BYTES:
        raise TruncatedError("file is truncated inside its header", rule="C2", offset=len(data))
    fields = HEADER.parse(data)
    if fields.version != VERSION:
        raise UnsupportedError.unknown(f"format version {fields.version}", "C3", 4)
    if fields.profile >= len(PROFILES):
        raise UnsupportedError.unknown(f"profile {fields.profile}", "C4", 5)
    return Header(formats[0], PROFILES[fields.profile], fields.width, fields.height)
