"""The binding of `entry_points`."""

from collections.abc import Sequence

from pillow_nncodec.container.sections import Kind, Section, expect
from pillow_nncodec.core.binding import Layer, raise_fault
from pillow_nncodec.cpn.paper import decode_kernels as kernels
from pillow_nncodec.cpn.paper.layout import TABLE
from pillow_nncodec.paper.parsing import split_fields


class Decoder(Layer):
    entry_points = kernels.entry_points()

    def model_fields(self, sections: Sequence[Section], offset: int) -> Sequence[Section]:
        raise_fault(kernels.frame_fault(self.frame), sections, offset)  # it comes before any fault of the sections
        (table,) = expect(sections, [Kind.TABLE], offset)
        return split_fields(table, TABLE, "NP4")
