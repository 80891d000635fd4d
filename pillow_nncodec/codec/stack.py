"""A coded frame: the profile's base layer, the error-bound layer, or one over the other, and any value layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pillow_nncodec.bound.layout import BOUND, Group, Role
from pillow_nncodec.container.frames import FrameHeader
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.picture import Grid, Picture
from pillow_nncodec.profile import Coded

if TYPE_CHECKING:  # most frames have no use for its kernels
    from pillow_nncodec.values.split import ValueSections


class CodedGroup(NamedTuple):
    group: Group
    sections: Sequence[Section] = ()  # one for each tile, unless the role is BASE


@dataclass(frozen=True)
class Stack:
    grid: Grid
    base: Coded | None
    groups: Sequence[CodedGroup]
    exact: bool
    values: "ValueSections | None" = None  # with these, the rest is a stored frame

    @classmethod
    def of(cls, coded: Coded) -> "Stack":
        """Those sections, and no others."""
        return cls(coded.grid, coded, (), coded.exact)

    @cached_property
    def model(self) -> list[Section]:
        model = list(self.base.model) if self.base else []
        if any(group.role != Role.BASE for group, _ in self.groups):
            fields = {"count": len(self.groups), "groups": [group._asdict() for group, _ in self.groups]}
            model.append(Section(Kind.BOUND, BOUND.build(fields)))
        return [*model, self.values.model] if self.values else model

    def tile(self, tile: int) -> list[Section]:
        residuals = [sections[tile] for group, sections in self.groups if group.role != Role.BASE]
        sections = [*(self.base.tiles[tile] if self.base else ()), *residuals]
        return self.values.around(tile, sections) if self.values else sections

    @cached_property
    def size(self) -> int:
        """Bytes of the model and the tiles."""
        return sum(section.size for tile in (self.model, *map(self.tile, range(self.grid.tiles))) for section in tile)

    @property
    def is_corrected(self) -> bool:
        return any(group.role == Role.CORRECTED for group, _ in self.groups)

    def header(self, picture: Picture) -> FrameHeader:
        uses_previous = bool(self.base and self.base.uses_previous)
        return FrameHeader(self.grid, picture.colour, picture.samples.dtype, picture.bands, self.exact, uses_previous)


def smallest(stacks: Sequence[Stack]) -> Stack:
    return stacks[0] if len(stacks) == 1 else min(stacks, key=lambda stack: stack.size)
