"""The build of the coding kernels that suits this processor."""

from pillow_nncodec.cpn.main.model import coding_vector_kernels as kernels
from pillow_nncodec.native.dispatch import fastest

code_entry_list = fastest(kernels.code_entry_list)
read_pixels, write_indices = fastest(kernels.read_pixels), fastest(kernels.write_indices)
read_uniform, write_uniform = fastest(kernels.read_uniform), fastest(kernels.write_uniform)
