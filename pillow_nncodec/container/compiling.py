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

    def __init__(self, fields: list[Any], is_named: bool) -> None:
        super().__init__()
        self._fields, self._is_named = fields, is_named

    def _emitparse(self, code: Any) -> str:
        names = [field.name for field in self._fields]
        steps = "; ".join(f"{field.name} = {_local(field._compileparse(code))}" for field in self._fields)
        result = f"({', '.join(names)},)"
        if self._is_named:
            code.append(f'Fields = collections.namedtuple("Fields", {names})')
            result = f"tuple.__new__(Fields, {result})"
        code.append(f"""
            def parse_flat(io, this=None):
                {steps}
                return {result}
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


def compiled(layout: "Struct", *, is_named: bool = True) -> Layout:
    """It parses to a tuple, for a millisecond at import. A field of `Bytes` may come out short."""
    result: Any = _Flat(layout.subcons, is_named).compile()
    result.parse_stream, result.build = result.module.parse_flat, result.module.build_flat  # they need no context
    flat: Layout = result
    return flat


def _local(expression: str) -> str:
    return re.sub(r"this\['(\w+)'\]", r"\1", expression)
