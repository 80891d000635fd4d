"""What the processor runs. `cpu.h` defines these."""

from pillow_nncodec.native.c import i32


def cpu_has_avx2() -> i32: ...
def cpu_has_avx512() -> i32: ...


def cpu_builds() -> i32:
    """How many of the instruction sets the vector kernels were built for, counting from the baseline."""
