"""Vectors for spec/entropy.md. The error-bound layer carries them, as it turns streams into samples most directly."""

from collections.abc import Iterator, Sequence
from random import Random

from conformance.generator.files import Frame, Piece, build, uvar
from conformance.generator.plain import PAGE
from conformance.generator.streams import Decision, Steered, pack_integers, signed, uniform, write_streams
from conformance.generator.vectors import Vector, valid
from conformance.reference import container, entropy

LARGEST = (1 << 30) - 1


def file(width: int, height: int, bands: int, ranges: bytes, gaps: bytes, body: Piece, method: int = 0) -> bytes:
    """Signed 16-bit bands, by the matched method unless told."""
    residuals = [uvar(method, len(ranges)) + ranges + uvar(len(gaps)) + gaps, body]
    groups = b"\1\1" + uvar(bands, 0)
    return build(PAGE, Frame(width, height, container.BANDS, [("B", groups)], [[("R", residuals)]], 2, bands))


def shown(values: Sequence[int]) -> bytes:
    """One pixel whose samples are the numbers of a sequence."""
    return file(1, 1, len(values), pack_integers([*values, *[0] * (2 * len(values))]), b"", b"")


def read_as_picture(stream: Piece) -> bytes:
    return file(9, 8, 1, pack_integers([-32768, 65535, 0]), b"", stream)


def streams() -> Iterator[Vector]:
    random = Random("streams")
    for length in (0, 1, 7, 9, 14):
        data = read_as_picture(random.randbytes(length))
        yield valid(f"stream-of-{length}", f"A stream of {length} bytes, read far past its end", "E1", data)
    yield valid("unread-bytes", "A stream with bytes to spare", "E1 E3", read_as_picture(random.randbytes(1000)))
    # Only the predicted method spends bits fast enough on the last part of every interval.
    body = bytes(4) + uvar(68, *[0] * 6) + b"\xff" * 8 + random.randbytes(60)
    data = file(40, 1, 1, pack_integers([-32768, 65535, 0]), b"", body, method=1)
    yield valid("all-ones", "The first two words are all ones", "E2", data)
    yield valid("rare-outcomes", "Unlikely outcomes as often as likely", "E3 E4", read_as_picture(Steered(uniform)))


def ends(values: Sequence[int]) -> dict[str, bytes]:
    steered = Steered(script=[outcome for value in values for outcome in signed(value)])
    write_streams([steered], lambda: entropy.unpack_integers(steered.stream, len(values)))
    return dict(zip(("lowest", "highest"), steered.ends(), strict=True))


def edges() -> Iterator[Vector]:
    """Streams at either end of their final interval, where the least error in a part changes the outcome."""
    for name, rule, last in (("bit", "E4", 0), ("raw", "E5", 5)):
        for end, gaps in ends([700, 3, 0, 9000, last]).items():
            data = file(4, 4, 1, pack_integers([0, 5, 1]), gaps, Steered(uniform, seed=1))
            yield valid(f"{end}-of-{name}", f"The value is the {end} of its part", f"E3 {rule}", data)
    # The last decision is a sign of 1, the raw value that takes what rounding leaves.
    data = file(4, 4, 1, ends([-77, 3, -12345])["highest"], pack_integers([1, 2, 3]), Steered(uniform))
    yield valid("raw-remainder", "The value lies in what rounding leaves to the last part", "E5 E3", data)
    # After the 0 the width is a power of two, and a number of 15 bits takes it down to 2**32.
    for end, ranges in ends([0, 20001, 3, -9, 5, 77, *[0] * 12]).items():
        yield valid(
            f"width-of-32-bits-{end}", "A width of exactly 2**32 is not shifted", "E3", file(1, 1, 6, ranges, b"", b"")
        )


def numbers() -> Iterator[Vector]:
    random = Random("numbers")
    lengths = [sign * ((1 << bits) + step) for bits in range(15) for step in (-1, 0) for sign in (1, -1)]
    yield valid("lengths", "Both ends of each bit length, in both signs", "E7 E8", shown([*lengths, 32767, -32768]))
    drifting = [random.randint(-(1 << bits), 1 << bits) for bits in (*range(15), *range(14, -1, -1)) for _ in range(6)]
    yield valid("drifting", "Magnitudes that rise and fall", "E9", shown(drifting))
    for name, usual in {"zeros": 0, "ones": 1}.items():
        run = [*[usual] * 700, *(random.randrange(3) for _ in range(40))]
        yield valid(f"long-run-of-{name}", "Counters reach their limits, and come back", "E6", shown(run))

    # A sample cannot show a large number, but a misread one upsets the flags that follow it.
    large = [sign * random.randrange(1 << bits, 2 << bits) for bits in range(15, 30) for sign in (1, -1)]
    flags = [*large, LARGEST, LARGEST, -LARGEST, 0, *(random.randrange(2) for _ in range(14))]
    ranges = pack_integers([*[0] * len(flags), *[1] * len(flags), *flags])

    def mostly_one(decision: Decision) -> list[int] | int:
        return signed(1) if decision.inside("read_signed") else 0

    data = file(2, 1, len(flags), ranges, pack_integers(range(1, 1 + len(flags))), Steered(mostly_one))
    yield valid("large-numbers", "Bit lengths from 16 to 30, and the largest number", "E7 E5 E9", data)


def vectors() -> Iterator[Vector]:
    for part in (streams, edges, numbers):
        yield from part()
