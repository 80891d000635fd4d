"""The specification's tables and imports, checked against the package."""

import ast
import re
import sys
from importlib import import_module

import construct
import pytest

from conformance.reference import container
from pillow_nncodec.container.fields import Uvar
from pillow_nncodec.container.sections import Kind, kind_name
from spec.extract import SPEC, code_of

PAGES = {page.name: page.read_text(encoding="utf-8") for page in sorted(SPEC.glob("*.md"))}
LAYOUTS = [found for text in PAGES.values() for found in re.findall(r"<!-- layout: (\S+) -->\n((?:\|.*\n)+)", text)]
INTEGERS = {"B": "u8", "H": "u16", "L": "u32", "b": "i8", "h": "i16", "l": "i32"}


def type_pattern(field):
    """What the table must say of a construct field. A count that depends on the file may be worded freely."""
    match field:
        case construct.Renamed() | construct.Adapter() | construct.Const() | construct.Rebuild():
            return type_pattern(field.subcon)
        case construct.IfThenElse() if field.elsesubcon is construct.Pass:
            return type_pattern(field.thensubcon)
        case construct.FormatField() if field.fmtstr[0] == ">":
            return INTEGERS[field.fmtstr[1]]
        case construct.Struct():
            return r"\w+"  # it has a table of its own
        case construct.Bytes(length=count) | construct.Array(count=count):
            item = type_pattern(field.subcon) if isinstance(field, construct.Array) else "bytes"
            return rf"{item}\[{count if isinstance(count, int) else '.+'}\]"
    return {Uvar: "uvar", construct.GreedyBytes: "bytes"}[field]


@pytest.mark.parametrize(("name", "table"), LAYOUTS, ids=[name for name, _ in LAYOUTS])
def test_a_layout_table_agrees_with_its_struct(name, table):
    module, _, struct = name.rpartition(".")
    fields = getattr(import_module(f"pillow_nncodec.{module}"), struct).subcons
    rows = re.findall(r"^\| `(\w+)` \| `([^`]+)` \|", table, re.MULTILINE)
    assert [row[0] for row in rows] == [field.name for field in fields]
    for (_, stated), field in zip(rows, fields, strict=True):
        assert re.fullmatch(type_pattern(field), stated), field.name


def test_every_struct_of_the_package_has_a_table():
    package = SPEC.parent / "pillow_nncodec"
    structs = {
        ".".join((*source.relative_to(package).with_suffix("").parts, name))
        for source in package.rglob("*.py")
        if "cli" not in source.relative_to(package).parts  # it writes other formats
        for name in re.findall(r"^(\w+) = Struct\(", source.read_text(encoding="utf-8"), re.MULTILINE)
    }
    assert structs == {name for name, _ in LAYOUTS}


def test_the_table_of_kinds_is_the_packages():
    rows = re.findall(r"^\| `(\w)` \| ([a-z ]+) \|", PAGES["container.md"], re.MULTILINE)
    assert dict(rows) == {chr(kind): kind_name(kind) for kind in Kind}
    assert set(container.CRITICAL_KINDS) == {kind for kind, _ in rows if kind.isupper()}


@pytest.mark.parametrize("page", PAGES)
def test_a_page_imports_only_other_pages_and_the_standard_library(page):
    for node in ast.walk(ast.parse(code_of(PAGES[page]))):
        if isinstance(node, ast.Import):
            assert {alias.name for alias in node.names} <= sys.stdlib_module_names
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 1 or node.module in sys.stdlib_module_names


@pytest.mark.parametrize("page", PAGES)
def test_a_page_computes_with_integers_only(page):
    for node in ast.walk(ast.parse(code_of(PAGES[page]))):
        assert not isinstance(getattr(node, "value", None), float), node.lineno
        if isinstance(getattr(node, "op", None), ast.Div):
            assert ast.unparse(node).startswith("Path("), node.lineno
