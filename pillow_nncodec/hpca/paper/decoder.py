"""The binding of `entry_points`."""

from collections.abc import Sequence

from pillow_nncodec.container.sections import Section
from pillow_nncodec.core.binding import Layer, raise_fault
from pillow_nncodec.hpca.paper import decode_vector_kernels as kernels
from pillow_nncodec.hpca.paper.layout import COEFFICIENTS, EIGENVECTORS, MEANS, PARAMETERS
from pillow_nncodec.native.dispatch import fastest
from pillow_nncodec.paper.parsing import split_fields

_field_sizes = fastest(kernels.field_sizes)


class Decoder(Layer):
    entry_points = fastest(kernels.entry_points)()

    def tile_fields(self, sections: Sequence[Section], shape: Sequence[int]) -> Sequence[Section]:
        parameters, eigenvectors, means, coefficients = sections
        fields = split_fields(parameters, PARAMETERS, "HP2")
        fault, sizes = _field_sizes(fields, shape[0], shape[1], self.frame.bands)
        raise_fault(fault, fields, parameters.offset)
        return [
            *fields,
            *split_fields(eigenvectors, EIGENVECTORS, "HP6", first=sizes[0], second=sizes[1]),
            *split_fields(means, MEANS, "HP7", first=sizes[2], second=sizes[3]),
            *split_fields(coefficients, COEFFICIENTS, "HP8", first=sizes[4], second=sizes[5]),
        ]
