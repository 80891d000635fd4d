"""construct's compiler, for the layouts that every file has.

Its code for a Struct makes three ordered dictionaries, which cost ten times as much as the fields. Here each field
emits its own code as usual, and the values stay in local variables.
"""

import re
from typing import Any

from construct import Struct

from pillow_nncodec.container.fields import Layout


class _Flat(Layout):
    """A Struct whose fields refer only to each other."""

    def __init__(self, fields: list[Any]) -> None:
        super().__init__()
        self._fields = fields

    def _emitparse(self, code: Any) -> str:
        names = [field.name for field in self._fields]
        steps = "; ".join(f"{field.name} = {_local(field._compileparse(code))}" for field in self._fields)
        code.append(f"""
            Fields = collections.namedtuple("Fields", {names})
            def parse_flat(io, this=None):
                {steps}
                return tuple.__new__(Fields, ({", ".join(names)},))
        """)
        return "parse_flat(io)"

    def _emitbuild(self, code: Any) -> str:
        steps = "; ".join(f"obj = this[{field.name!r}]; {field._compilebuild(code)}" for field in self._fields)
        code.append(f"""
            def build_flat(this):
                io = BytesIO()
                {steps}
                return io.getvalue()
        """)
        return "io.write(build_flat(obj))"


def compiled(layout: "Struct") -> Layout:
    """It parses to a named tuple, for a millisecond at import. A field of `Bytes` may come out short."""
    result: Any = _Flat(layout.subcons).compile()
    result.parse_stream, result.build = result.module.parse_flat, result.module.build_flat  # they need no context
    flat: Layout = result
    return flat


def _local(expression: str) -> str:
    return re.sub(r"this\['(\w+)'\]", r"\1", expression)
