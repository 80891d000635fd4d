"""The CPU check."""

from pillow_nncodec.native.cpu import cpu_builds, cpu_has_avx2, cpu_has_avx512


def instruction_sets() -> list[str]:
    """The builds of the vector kernels that exist and that this processor can run, slowest first."""
    found = ["baseline"]
    if cpu_has_avx2():
        found.append("avx2")
        if cpu_has_avx512():
            found.append("avx512")
    return found[: cpu_builds()]
