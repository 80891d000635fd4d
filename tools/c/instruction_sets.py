"""A copy of each layer for each instruction set for which the package builds it, and the choice among them."""

import re
from collections.abc import Iterator
from pathlib import Path

from compile import AVX2, AVX512, FORK_LOOP_FOLDERS, NO_AVX512, SHORT_LOOP_FOLDER
from freestanding import ENTRY_POINTS, LAYERS, Definitions, constant_value, entry_point_names, is_function
from link import PACKAGE, ROOT

NATIVE = ROOT / PACKAGE / "native"
# By their number in `nncodec_instructions`.
BUILDS = {1: ("baseline", []), 2: ("avx2", AVX2), 3: ("avx512", AVX512)}
# `range(CONSTANT)`, as Cython writes it.
COUNTED_LOOP = re.compile(r"t_\d+ = (nncodec_\w+);\n *t_\d+ = t_\d+;\n *(?=for \(t_\d+ = 0;)")
VECTOR_LOOP_COUNTS = range(7, 17)  # that compilers would unroll, and then fail to vectorise
# As in the package's build. Nothing overflows, but GCC makes quicker loops of these layers.
WRAPPING = """\
#if defined(NNCODEC_GCC_FOR_SPEED)
#pragma GCC push_options
#pragma GCC optimize("wrapv")
#endif
{}
#if defined(NNCODEC_GCC_FOR_SPEED)
#pragma GCC pop_options
#endif"""


def folder_of(layer: str) -> Path:
    return ROOT.joinpath(PACKAGE, *LAYERS[layer].split("."))


def builds_of(layer: str) -> list[int]:
    module = folder_of(layer) / "decode_vector_kernels.py"
    if not module.exists():
        return [1]
    return [1, 2] if any(part in module.as_posix() for part in NO_AVX512) else [1, 2, 3]


def functions_c(definitions: Definitions) -> str:
    functions = [text for text in definitions.values() if is_function(text)]
    return "\n".join([*(f"{text.partition(' {')[0]};" for text in functions), *functions])


def layer_c(layer: str, definitions: Definitions) -> Iterator[str]:
    """A copy shares no function with another, as one compiled for other instructions could not be inlined."""
    text = functions_c(definitions)
    if folder_of(layer) in FORK_LOOP_FOLDERS:
        text = _kept_rolled(text, definitions)
    if re.search(r"\bsimd_", text):
        text = (NATIVE / "simd.h").read_text(encoding="utf-8") + text
    if folder_of(layer) != SHORT_LOOP_FOLDER:
        text = WRAPPING.format(text)
    functions = {name for name, definition in definitions.items() if is_function(definition)}
    for build in builds_of(layer):
        suffix = _suffix(layer, build)
        copy = re.sub(r"\bnncodec_\w+", lambda name: name[0] + suffix * (name[0] in functions), text)  # noqa: B023
        copy = re.sub(r"\bsimd_", f"simd{suffix}_", copy)
        yield f"#if {_condition(layer, build)}\n{_targeted(copy, build)}\n#endif"


def choice_c() -> str:
    lines = [
        "static void nncodec_choose_layers(struct nncodec_EntryPoints *layers, int allowed) {",
        "  int runs = !cpu_has_avx2() ? 1 : !cpu_has_avx512() ? 2 : 3, widest = allowed < runs ? allowed : runs;",
        "  (void)layers, (void)widest;",
    ]
    for layer in LAYERS:
        for build in builds_of(layer):
            names = zip(ENTRY_POINTS, entry_point_names(layer), strict=True)
            place, suffix = f"layers[nncodec_lib_{layer.upper()}_LAYER]", _suffix(layer, build)
            lines += [f"#if {_condition(layer, build)}", f"  if (widest >= {build}) {{"]
            lines += [f"    {place}.{field} = {name}{suffix};" for field, name in names]
            lines += ["  }", "#endif"]
    return "\n".join([*lines, "}"])


def _kept_rolled(text: str, definitions: Definitions) -> str:
    """The package's build asks for this by a flag, which no pragma can give. So each loop is marked."""

    def marked(loop: re.Match[str]) -> str:
        return loop[0] + "NNCODEC_ROLLED " * (constant_value(definitions[loop[1]]) in VECTOR_LOOP_COUNTS)

    return COUNTED_LOOP.sub(marked, text)


def _suffix(layer: str, build: int) -> str:
    return f"_in_{layer}_{BUILDS[build][0]}"


def _condition(layer: str, build: int) -> str:
    return f"!defined(NNCODEC_NO_{layer.upper()}) && NNCODEC_WIDEST_BUILD >= {build}"


def _targeted(text: str, build: int) -> str:
    """The baseline is whatever the compiler was asked for."""
    flags = [flag.removeprefix("-m") for flag in BUILDS[build][1]]
    if not flags:
        return text
    features = ",".join(flag for flag in flags if "=" not in flag)  # Clang takes no other option here
    return f"""\
#define NNCODEC_ISA {build}
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("{features}"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("{",".join(flags)}")
#endif
{text}
#if defined(__clang__)
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif
#undef NNCODEC_ISA"""
