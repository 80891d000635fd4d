"""Each spelling of the vector vocabulary that runs here gives what NumPy does."""

import ast
import os
import shlex
import subprocess
import sysconfig

import numpy as np
import pytest
from compile import AVX2, MSVC, vector_variants
from link import SIMD_FOR_C

from pillow_nncodec.native.cpu_kernels import instruction_sets

COMPILER = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cl")
SPELLINGS = {"plain": ["-DNNCODEC_PLAIN_VECTORS"], "baseline": []} | (
    {"avx2": AVX2} if "avx2" in instruction_sets() else {}
)
CASES = 500
PROGRAM = """
#include <stdio.h>
#include <string.h>
#include "{header}"
int main(void) {{
    char in[64], out[32];
    while (fread(in, 64, 1, stdin)) {{
        simd_Vector a = simd_load_vector(in), b = simd_load_halves(in + 32, in + 48);
        simd_Vector small = simd_shift_right16(a, 2), c = simd_splat32(4095);
        {calls}
    }}
    return 0;
}}
"""
CALL = "simd_store_vector(out, simd_{}); fwrite(out, 32, 1, stdout);"


def meanings(a, b):
    """By the call in C: the result's lanes, and their width."""

    def lanes(bits):
        return (side.view(f"<i{bits // 8}").astype(np.int64) for side in (a, b))

    def halves(values):
        return values.reshape(CASES, 2, -1)

    found = {}
    for bits in (16, 32):
        x, y = lanes(bits)
        found |= {
            f"splat{bits}(-7)": (np.full_like(x, -7), bits),
            f"add{bits}(a, b)": (x + y, bits),
            f"subtract{bits}(a, b)": (x - y, bits),
            f"multiply{bits}(a, b)": (x * y, bits),
            f"min{bits}(a, b)": (np.minimum(x, y), bits),
            f"max{bits}(a, b)": (np.maximum(x, y), bits),
            f"greater{bits}(a, b)": (-1 * (x > y), bits),
            f"shift_left{bits}(a, 9)": (x << 9, bits),
            f"shift_right{bits}(a, 9)": (x >> 9, bits),
        }
    for bits in (16, 32, 64):
        zipped = np.stack([halves(side) for side in lanes(bits)], -1).reshape(CASES, 2, 2, -1)
        found |= {f"zip_{end}{bits}(a, b)": (zipped[:, :, at], bits) for at, end in enumerate(("low", "high"))}
    (x, y), (wide_x, wide_y) = lanes(16), lanes(32)
    return found | {
        "and_bits(a, b)": (x & y, 16),
        "or_bits(a, b)": (x | y, 16),
        "xor_bits(a, b)": (x ^ y, 16),
        "add_saturated16(a, b)": (np.clip(x + y, -32768, 32767), 16),
        "subtract_saturated16(a, b)": (np.clip(x - y, -32768, 32767), 16),
        "magnitudes32(a)": (abs(wide_x), 32),
        "float_bits32(a)": (wide_x.astype(np.float32).view(np.int32), 32),
        "quotient32(simd_and_bits(a, simd_splat32(0x7FFFFF)), simd_add32(simd_and_bits(b, c), c))": (
            (wide_x & 0x7FFFFF) // ((wide_y & 4095) + 4095),
            32,
        ),
        "load_widened(in)": (x[:, :8], 32),
        "pair16(a, b)": (wide_x & 0xFFFF | wide_y << 16, 32),
        "multiply_high16(a, b)": (x * y >> 16, 16),
        "splat16(simd_count_true16(simd_greater16(a, b), simd_equal16(a, b)))": (
            (x >= y).sum(1, keepdims=True).repeat(16, 1),
            16,
        ),
        "equal16(a, b)": (-1 * (x == y), 16),
        "equal32(a, b)": (-1 * (wide_x == wide_y), 32),
        "splat16(simd_sign_bits16(a))": (((x < 0) << np.arange(16)).sum(1, keepdims=True).repeat(16, 1), 16),
        "splat16(simd_trailing_zeros((simd_sign_bits16(a) | 32768ULL) << 40))": (
            40 + ((x < 0) | (np.arange(16) == 15)).argmax(1, keepdims=True).repeat(16, 1),
            16,
        ),
        "multiply_rounded16(small, b)": ((x >> 2) * y + 16384 >> 15, 16),
        "multiply_pairs(a, b)": ((x * y).reshape(CASES, 8, 2).sum(-1), 32),
        "pack16(a, b)": (np.clip(np.concatenate([halves(wide_x), halves(wide_y)], -1), -32768, 32767), 16),
        "low_halves(a, b)": (np.hstack([x[:, :8], y[:, :8]]), 16),
        "high_halves(a, b)": (np.hstack([x[:, 8:], y[:, 8:]]), 16),
        "reverse32(a)": (wide_x[:, ::-1], 32),
        "splat32(simd_total32(a))": (wide_x.sum(1, keepdims=True).repeat(8, 1), 32),
        "splat16(simd_has_bits(simd_greater16(a, simd_splat16(32766))))": (
            (x > 32766).any(1, keepdims=True).repeat(16, 1),
            16,
        ),
    }


def wrong_operations(compile_command, runner, folder):
    random = np.random.default_rng(0)
    shape = (CASES, 2, 16)
    extremes = random.choice([-32768, -32767, -1, 0, 1, 32767], shape)
    inputs = np.where(random.random(shape) < 0.5, extremes, random.integers(-32768, 32768, shape)).astype("<i2")
    expected = meanings(inputs[:, 0].copy(), inputs[:, 1].copy())
    source = PROGRAM.format(header=SIMD_FOR_C, calls="\n".join(map(CALL.format, expected)))
    stubs = ast.parse(SIMD_FOR_C.with_suffix(".py").read_text(encoding="utf-8")).body
    untested = {node.name for node in stubs if isinstance(node, ast.FunctionDef) and f"_{node.name}(" not in source}
    assert untested == {"store_low", "store_high"}  # the parts of store_vector and total32
    (folder / "test.c").write_text(source)
    subprocess.run([*compile_command, "-std=c99", "-Wall", "-Werror", "test.c", "-o", "test"], cwd=folder, check=True)
    output = subprocess.check_output([*runner, folder / "test"], input=inputs.tobytes())
    results = np.frombuffer(output, np.uint8).reshape(CASES, len(expected), 32)
    return [
        call
        for at, (call, (values, bits)) in enumerate(expected.items())
        if results[:, at].tobytes() != values.astype(f"<i{bits // 8}").tobytes()
    ]


@pytest.mark.skipif(MSVC, reason="passes GCC's flags")
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_operations_mean_the_same_everywhere(spelling, tmp_path):
    assert not wrong_operations([*COMPILER, *SPELLINGS[spelling]], [], tmp_path)


@pytest.mark.parametrize(
    ("platform", "macros", "variants"),
    [
        ("linux-x86_64", {"__x86_64__"}, ["_avx2", "_avx512"]),
        ("linux-x86_64", {"__i386__"}, []),  # a 32-bit Python on a 64-bit system
        ("linux-aarch64", {"__aarch64__"}, []),
        ("macosx-10.9-universal2", {"__aarch64__", "__clang__"}, ["_avx2", "_avx512"]),
        ("macosx-11.0-arm64", {"__aarch64__", "__clang__"}, []),
        ("mingw_x86_64_ucrt_gnu", {"__x86_64__", "_WIN32"}, []),
        ("win-amd64", set(), ["_avx2"]),
        ("win-arm64", set(), []),
    ],
)
def test_each_platform_gets_the_builds_that_it_can_run(platform, macros, variants):
    assert list(vector_variants(platform, macros)) == variants
