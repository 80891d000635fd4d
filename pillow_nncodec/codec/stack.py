"""A coded frame: the profile's base layer, the error-bound layer, or one over the other, and any value layer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pillow_nncodec.bound.layout import BOUND, Group, Role
from pillow_nncodec.container.frames import FrameHeader, Patch
from pillow_nncodec.container.regions import Move, build_moves, build_region
from pillow_nncodec.container.sections import Kind, Section
from pillow_nncodec.picture import Box, Grid, Picture
from pillow_nncodec.profile import Coded

if TYPE_CHECKING:  # most frames have no use for its kernels
    from pillow_nncodec.values.split import ValueSections


class CodedGroup(NamedTuple):
    group: Group
    sections: Sequence[Section] = ()  # one for each tile, unless the role is BASE


class CodedRegion(NamedTuple):
    header: FrameHeader
    stack: "Stack"

    def moved(self, box: Box, picture: Picture) -> "CodedRegion":
        """From the part of a picture that lies in this box, to the picture."""
        left, top = self.header.coded_box.moved(box.left, box.top)[:2]
        return self._replace(header=self.header._replace(patch=Patch(left, top, picture.width, picture.height)))


@dataclass(frozen=True)
class Stack:
    grid: Grid
    base: Coded | None
    groups: Sequence[CodedGroup]
    exact: bool
    values: "ValueSections | None" = None  # with these, the rest is a stored frame
    sheet: Sequence[CodedRegion] = ()  # followed by the regions that it holds
    moves: Sequence[Move] = ()
    regions: Sequence[CodedRegion] = ()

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

    @cached_property
    def head(self) -> list[Section]:
        """G1: the model, after any sheet, moves and regions."""
        moves = [build_moves(self.moves)] if self.moves else []
        return [*_holding(Kind.SHEET, self.sheet), *moves, *_holding(Kind.REGIONS, self.regions), *self.model]

    @property
    def tiles(self) -> list[list[Section]]:
        return list(map(self.tile, range(self.grid.tiles)))

    def tile(self, tile: int) -> list[Section]:
        residuals = [sections[tile] for group, sections in self.groups if group.role != Role.BASE]
        sections = [*(self.base.tiles[tile] if self.base else ()), *residuals]
        return self.values.around(tile, sections) if self.values else sections

    @cached_property
    def size(self) -> int:
        """Bytes of the head and the tiles."""
        return sum(section.size for tile in (self.head, *self.tiles) for section in tile)

    @property
    def is_corrected(self) -> bool:
        return any(group.role == Role.CORRECTED for group, _ in self.groups)

    @property
    def uses_previous(self) -> bool:
        return bool(self.base and self.base.uses_previous)

    def header(self, picture: Picture) -> FrameHeader:
        return FrameHeader(
            self.grid, picture.colour, picture.samples.dtype, picture.bands, self.exact, self.uses_previous
        )


def _holding(kind: Kind, regions: Sequence[CodedRegion]) -> list[Section]:
    built = [build_region(header, stack.model, stack.tiles) for header, stack in regions]
    return [Section(kind, b"".join(built))] if built else []


def regions_of(stack: Stack, box: Box, picture: Picture) -> list[CodedRegion]:
    """The coding of this box of a picture as a region, followed by any that it holds, as they do not nest."""
    own = CodedRegion(stack.header(picture), replace(stack, regions=()) if stack.regions else stack)
    return [region.moved(box, picture) for region in (own, *stack.regions)]


def smallest(stacks: Sequence[Stack]) -> Stack:
    return stacks[0] if len(stacks) == 1 else min(stacks, key=lambda stack: stack.size)
