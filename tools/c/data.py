"""The library's constant data: the words for each fault, and the trained tables."""

import ast
import json
import struct
import zlib
from collections.abc import Iterator

from freestanding import Definitions, constant_value

from tools.c import ROOT

TABLES = ("cpn-weights.bin", "hpca-tables.bin")  # by format
WORDS_IN_LINE = 8
# The folders with `faults` and `messages`, and the prefix of their names in C.
FAULT_PREFIXES = {"core": "nncodec_", "library": "nncodec_lib_"}
ERRORS = ("nncodec_MALFORMED", "nncodec_UNSUPPORTED", "nncodec_LIMIT", "nncodec_lib_TRUNCATED", "nncodec_lib_CHECKSUM")
# Any other fault of the caller's is a bad argument.
CALLER_STATUSES = {
    "nncodec_lib_ALLOCATION_FAILED": "NO_MEMORY",
    "nncodec_lib_LAYER_LEFT_OUT": "LEFT_OUT",
    "nncodec_lib_CPN_TABLE_MISSING": "NEEDS_CPN_TABLE",
    "nncodec_lib_HPCA_TABLE_MISSING": "NEEDS_HPCA_TABLE",
}


def wordings_c(definitions: Definitions) -> str:
    def value(name: str) -> int:
        return constant_value(definitions[name])

    errors = {value(name): name.rpartition("_")[2] for name in ERRORS}
    pages = {value(name): page for name, page in _messages("PAGES")}
    rows = []
    for name, cause in _messages("CAUSES"):
        fault = value(name)
        status = errors.get(fault & value("nncodec_lib_ERROR_BITS")) or CALLER_STATUSES.get(name, "BAD_ARGUMENT")
        page = pages.get(fault & value("nncodec_lib_PAGE_BITS"))
        rows.append((fault, status, f"{page}{fault & 255}" if page else "", cause))
    rows.append((0, "BAD_ARGUMENT", "", "the decoding core was called wrongly"))
    return "\n".join(
        [
            "struct nncodec_wording { int fault; nncodec_status status; const char *name, *rule, *cause; };",
            "static const struct nncodec_wording nncodec_wordings[] = {",
            *(
                f'  {{{fault:#x}, NNCODEC_{status}, "{status.lower()}", "{rule}", {json.dumps(cause)}}},'
                for fault, status, rule, cause in rows
            ),
            "};",
        ]
    )


def _messages(dictionary: str) -> Iterator[tuple[str, str]]:
    """Read and not imported, as importing the package would need its own dependencies."""
    for folder, prefix in FAULT_PREFIXES.items():
        for statement in ast.parse((ROOT / "pillow_nncodec" / folder / "messages.py").read_bytes()).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.Dict(keys, values)) if name == dictionary:
                    for key, text in zip(keys, values, strict=True):
                        yield prefix + key.attr, ast.literal_eval(text)


def tables_c() -> str:
    """As 64-bit words, which are aligned, and compile far quicker than bytes. Compilers limit a string's length."""
    tables = [(ROOT / "spec" / name).read_bytes() for name in TABLES]
    lines = [
        f"static const size_t nncodec_table_sizes[] = {{{', '.join(str(len(table)) for table in tables)}}};",
        f"static const uint32_t nncodec_table_checksums[] = {{{', '.join(hex(zlib.crc32(t)) for t in tables)}}};",
    ]
    filling = ["static void nncodec_built_in_tables(struct nncodec_Payload *tables) {", "  (void)tables;"]
    for number, (name, table) in enumerate(zip(TABLES, tables, strict=True)):
        profile = name.partition("-")[0]
        condition = f"#if !defined(NNCODEC_NO_TABLES) && !defined(NNCODEC_NO_{profile.upper()})"
        words = [f"{word:#x}" if word else "0" for (word,) in struct.iter_unpack("<Q", table + bytes(-len(table) % 8))]
        lines += [condition, f"static const uint64_t nncodec_{profile}_table[] = {{"]
        lines += [",".join(words[at : at + WORDS_IN_LINE]) + "," for at in range(0, len(words), WORDS_IN_LINE)]
        lines += ["};", "#endif"]
        filling += [condition, f"  tables[{number}].data = (unsigned char *)nncodec_{profile}_table;"]
        filling += [f"  tables[{number}].size = {len(table)};", "#endif"]
    return "\n".join([*lines, *filling, "}"])
