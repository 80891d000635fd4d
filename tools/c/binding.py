"""nncodec.h for ctypes: the tests, the fuzzer and the benchmark call the shared library through it."""

import ctypes
import hashlib
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conformance.run import Outcome
from tools.c import ADAPTERS

_HEADER = re.sub(r"/\*.*?\*/", "", (ADAPTERS / "nncodec.h").read_text(encoding="utf-8"), flags=re.DOTALL)
CONSTANTS = {
    name: ord(text[1]) if "'" in text else int(text) for name, text in re.findall(r"NNCODEC_(\w+) = ('.'|\d+)", _HEADER)
}
UNLIMITED = (1 << 64) - 1
DTYPES = {CONSTANTS[name]: np.dtype(name.lower()) for name in CONSTANTS if re.fullmatch(r"(U?INT|FLOAT)\d+", name)}


def _structs() -> dict[str, Any]:
    """Read from the header, so that they cannot differ from it. Any pointer is a number, and any enum an int."""
    types: dict[str, Any] = {"char": ctypes.c_char, "double": ctypes.c_double, "size_t": ctypes.c_size_t}
    types |= {f"{name}_t": getattr(ctypes, f"c_{name}") for name in ("uint8", "uint16", "uint32", "uint64", "int64")}
    for body, struct in re.findall(r"typedef struct \{(.*?)\} nncodec_(\w+);", _HEADER, re.DOTALL):
        fields = []
        for declaration in body.split(";")[:-1]:
            if pointer := re.search(r"\(\*(\w+)\)|\*(\w+)$", declaration):
                fields.append((pointer[1] or pointer[2], ctypes.c_void_p))
                continue
            c_type, names = declaration.split(maxsplit=1)
            item = types.get(c_type.removeprefix("nncodec_"), ctypes.c_int)
            fields += [(name, item * int(n) if n else item) for name, n in re.findall(r"(\w+)(?:\[(\d+)\])?", names)]
        types[struct] = type(struct, (ctypes.Structure,), {"_fields_": fields})
    return types


STRUCTS = _structs()


class LibraryError(Exception):
    def __init__(self, error: Any) -> None:
        super().__init__(error.message.decode())
        self.name, self.rule, self.offset = error.name.decode(), error.rule.decode(), error.offset


def load(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    library.nncodec_last_error.restype = ctypes.POINTER(STRUCTS["error"])
    return library


def bytes_of(found: Any) -> bytes | None:
    return None if found.data is None else ctypes.string_at(found.data, found.size)


class Decoder:
    def __init__(self, library: ctypes.CDLL, data: bytes, **options: Any) -> None:
        self._library, self._data, self._handle = library, data, ctypes.c_void_p()
        chosen = STRUCTS["options"](**options)
        self._settle(
            library.nncodec_open(data, ctypes.c_size_t(len(data)), ctypes.byref(chosen), ctypes.byref(self._handle))
        )

    def __del__(self) -> None:
        self._library.nncodec_close(self._handle)

    def call(self, function: str, *arguments: Any) -> None:
        self._settle(self._library[f"nncodec_{function}"](self._handle, *arguments))

    def get(self, function: str, struct: str, *arguments: Any) -> Any:
        """The struct that a function fills, as its last argument."""
        self.call(function, *arguments, ctypes.byref(result := STRUCTS[struct]()))
        return result

    def picture(self, function: str = "decode", **request: Any) -> Any:
        return self.get(function, "picture", ctypes.byref(STRUCTS["request"](**request)))

    def decode(self, frame: int = 0, rgba: bool = False, **request: Any) -> NDArray[Any]:
        picture = self.picture(frame=frame, output=rgba, **request)
        dtype = np.uint8 if rgba else DTYPES[self.get("describe_frame", "frame", frame).sample_type]
        return np.frombuffer(ctypes.string_at(picture.pixels, picture.size), dtype).reshape(
            picture.height, picture.width, -1
        )

    def palette(self, frame: int = 0) -> bytes:
        palette, entries = ctypes.create_string_buffer(1024), ctypes.c_uint32()
        self.call("palette", frame, palette, ctypes.byref(entries))
        return palette.raw[: 4 * entries.value]

    def properties(self, frame: int = 0) -> dict[str, bytes | None]:
        found, count = ctypes.POINTER(STRUCTS["property"])(), ctypes.c_uint32()
        self.call("properties", frame, ctypes.byref(found), ctypes.byref(count))
        return {(bytes_of(item.name) or b"").decode(): bytes_of(item.value) for item in found[: count.value]}

    def _settle(self, status: int) -> None:
        if status:
            raise LibraryError(self._library.nncodec_last_error(self._handle).contents)


def outcome(library: ctypes.CDLL, data: bytes, **options: Any) -> Outcome:
    """For the conformance runner."""
    digest = hashlib.sha256()
    try:
        decoder = Decoder(library, data, **{"max_memory": UNLIMITED, "max_work": UNLIMITED} | options)
        for frame in range(decoder.get("describe", "file").frames):
            samples = decoder.decode(frame)
            digest.update(samples.astype(samples.dtype.newbyteorder(">")).tobytes() + decoder.palette(frame))
            decoder.call("check", frame)
    except LibraryError as error:
        return Outcome(error=error.name, rule=error.rule or "none", offset=error.offset)
    return Outcome(digest.hexdigest())
