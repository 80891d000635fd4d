"""The inventory of a frame: named items, as the fields of `Metadata` and the properties of spec/metadata.md.

A reader lists everything it finds. A writer removes each item that it carries, so what remains was left out.
"""

import re
from typing import Any, TypeAlias

from pillow_nncodec import limits
from pillow_nncodec.container.metadata import Metadata

Items: TypeAlias = dict[str, Any]

UNREADABLE = None  # the value of an item that was seen, and that nothing can carry
STORAGE = "storage/"  # items that tell only how the source was laid out, so that no picture misses them
_FIELDS = frozenset(Metadata._fields) - {"properties", "colour_key"}
_REPEAT = re.compile(r"#\d+$")


def add(items: Items, name: str, value: Any) -> None:
    """A name that is taken gets a number."""
    if len(items) >= limits.MAX_PROPERTIES:
        items["further items"] = UNREADABLE
    else:
        items[f"{name}#{len(items)}" if name in items else name] = value


def plain_name(name: str) -> str:
    return _REPEAT.sub("", name)


def take(items: Items, prefix: str, longest: int = 1 << 31) -> list[tuple[str, bytes]]:
    """Removes the items whose names begin so and that fit, and gives the rest of each name with its value."""
    names = [name for name, value in items.items() if name.startswith(prefix) and len(value) <= longest]
    return [(plain_name(name)[len(prefix) :], items.pop(name)) for name in names]


def add_resolution(items: Items, across: float, down: float, units_per_inch: float | None) -> None:
    if not 1e-6 <= min(across, down) <= max(across, down) <= 1e7:  # files say 0 for "unknown"
        return
    if units_per_inch:
        items["dpi"] = across * units_per_inch, down * units_per_inch
    elif (across, down) != (1, 1):
        items["aspect"] = across, down


def take_resolution(items: Items, inches_per_unit: float, largest: int) -> tuple[int, int, bool] | None:
    """Whole numbers across and down, and whether they are to the unit. Otherwise only their ratio counts."""
    from fractions import Fraction

    if dpi := items.get("dpi"):
        across, down = (round(value * inches_per_unit) for value in dpi)
        if not 1 <= min(across, down) <= max(across, down) <= largest:
            return None
        del items["dpi"]
        return across, down, True
    if not (aspect := items.pop("aspect", None)):
        return None
    if all(value == int(value) <= largest for value in aspect):
        return int(aspect[0]), int(aspect[1]), False
    ratio = Fraction(min(aspect) / max(aspect)).limit_denominator(largest)
    less, more = max(ratio.numerator, 1), ratio.denominator
    return (less, more, False) if aspect[0] < aspect[1] else (more, less, False)


def from_info(info: dict[Any, Any]) -> Items:
    """The inventory of one of our frames."""
    return {**info.get("properties", {}), **{name: info[name] for name in _FIELDS & info.keys()}}


def take_metadata(items: Items) -> Metadata:
    """All that fits our sections."""
    fields, properties, room = {}, dict[str, bytes](), limits.MAX_METADATA_BYTES
    for name, value in list(items.items()):
        if name in _FIELDS and not (isinstance(value, bytes) and len(value) > limits.MAX_METADATA_BYTES):
            fields[name] = items.pop(name)
        elif isinstance(value, bytes) and (size := len(value) + 4 * len(name) + 10) <= room:
            properties[name], room = items.pop(name), room - size
    return Metadata(**fields, properties=properties or None)
