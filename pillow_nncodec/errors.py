"""Every way in which a file can fail to decode. The names are those of spec/README.md."""

from typing import ClassVar


class FormatError(OSError):
    """A file cannot be decoded. `rule` is the requirement it breaks, `offset` the byte where that shows."""

    name: ClassVar[str]

    def __init__(self, message: str, *, rule: str = "", offset: int = 0) -> None:
        super().__init__(message)
        self.rule = rule
        self.offset = offset


class TruncatedError(FormatError):
    """The file ends early."""

    name = "truncated"


class ChecksumError(FormatError):
    """Bytes have changed since the file was written."""

    name = "checksum"


class MalformedError(FormatError):
    """The file breaks a rule of the format."""

    name = "malformed"


class UnsupportedError(FormatError):
    """The file needs something this decoder lacks, such as a later format version."""

    name = "unsupported"

    @classmethod
    def unknown(cls, what: str, rule: str, offset: int) -> "UnsupportedError":
        return cls(f"{what} is not known to this release of pillow-nncodec", rule=rule, offset=offset)


class LimitError(FormatError):
    """The file is past one of the stated limits."""

    name = "limit"
