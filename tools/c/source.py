"""Write nncodec.c and nncodec.h. It needs Cython and setuptools, and neither the package nor a C compiler's time."""

import re
from pathlib import Path

from freestanding import (
    LAYERS,
    Definitions,
    all_definitions,
    is_function,
    layer_definitions,
    reached_from,
    unit_of,
    vocabulary_macros,
)
from link import write_if_changed
from respell import C_TYPES, LinkError

from tools.c import ADAPTERS, ROOT
from tools.c.data import tables_c, wordings_c
from tools.c.instruction_sets import NATIVE, choice_c, functions_c, layer_c

NOTICE = "nncodec: a decoder for CPN and HPCA images. Generated from pillow-nncodec's source: do not edit."
KERNELS_INCLUDE = re.compile(r"^#include <kernels\.c>.*$", re.MULTILINE)
SCALARS = {c_type.replace("Py_ssize_t", "ptrdiff_t"): f"nncodec_{name}" for name, c_type in C_TYPES.items()}
_SCALAR = re.compile(rf"(?<!unsigned )\b(?:{'|'.join(sorted(SCALARS, key=len, reverse=True))})\b")
# The kernels compare unsigned values with signed ones that are never negative.
QUIET = """\
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#endif"""
LOUD = "#if defined(__GNUC__)\n#pragma GCC diagnostic pop\n#endif"


def write_source(folder: Path) -> Path:
    """Also kernels.c, the generated part by itself, with which a linter can read the adapter. Returns nncodec.c."""
    api, licence = _adapter("api.c"), (ROOT / "LICENSE").read_text(encoding="utf-8")
    kernels = _kernels_c(api)
    before, after = KERNELS_INCLUDE.split(api.partition("*/\n")[2])
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    write_if_changed(folder / "parts" / "kernels.c", kernels)
    write_if_changed(folder / "nncodec.h", _adapter("nncodec.h"))
    write_if_changed(folder / "nncodec.c", f"/* {NOTICE}\n\n{licence}*/\n{before}{kernels}{after}")
    return folder / "nncodec.c"


def _adapter(name: str) -> str:
    return (ADAPTERS / name).read_text(encoding="utf-8")


def _kernels_c(api: str) -> str:
    unit = unit_of("lib")
    known = all_definitions(unit)
    library = reached_from(set(re.findall(r"\w+", api)) & known.keys(), known)
    layers = {layer: layer_definitions(unit_of(layer), layer) for layer in LAYERS}
    shared: Definitions = {}
    for definitions in (*layers.values(), library):  # the types of each are in a valid order
        for name, text in definitions.items():
            if not is_function(text) and shared.setdefault(name, text) != text:
                raise LinkError(f"{name} means two things in C")
    parts = [
        _adapter("prologue.h"),
        vocabulary_macros(unit),
        (NATIVE / "cpu.h").read_text(encoding="utf-8"),
        *(f"typedef {c_type} NNCODEC_ANY_ALIAS {name};" for c_type, name in SCALARS.items()),
        QUIET,
        *(f"struct NNCODEC_STRUCT {name};" for name, text in shared.items() if text.startswith("struct")),
        *_respelled(shared).values(),
        functions_c(_respelled(library)),
        *(copy for layer, definitions in layers.items() for copy in layer_c(layer, _respelled(definitions))),
        LOUD,
        choice_c(),
        wordings_c(known),
        tables_c(),
    ]
    return "\n".join(parts) + "\n"


def _respelled(definitions: Definitions) -> Definitions:
    """With types that may alias. A build that leaves out a layer has no use for some of the tables."""

    def respell(text: str) -> str:
        text = _SCALAR.sub(lambda c_type: SCALARS[c_type[0]], text)
        text = re.sub(r"\Astruct ", "struct NNCODEC_STRUCT ", text)
        return re.sub(r"\Astatic const ", "NNCODEC_UNUSED static const ", text)

    return {name: respell(text) for name, text in definitions.items()}
