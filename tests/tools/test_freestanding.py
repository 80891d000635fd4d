"""Kernels as plain C. adapters/c/tests compiles and runs the result."""

import re

import pytest
from freestanding import LAYERS, entry_point_names, freestanding_c
from respell import LinkError

HEAD = """
from typing import Final
from cython import cfunc, nogil
from pillow_nncodec.native.c import Ptr, i32, table, u8
from pillow_nncodec.shared import doubled
"""
FUNCTION = "@cfunc\n@nogil\ndef {}(at: i32) -> i32:\n    return {}\n"


def toy_layer(layer, more=""):
    names = [name.removeprefix("nncodec_") for name in entry_point_names(layer)]
    own = f"SIZES: Final[Ptr[u8]] = table({list(layer.encode())})\n" + FUNCTION.format("size", "doubled(SIZES[at])")
    return HEAD + own + more + "".join(FUNCTION.format(name, "size(at)") for name in names)


@pytest.fixture
def translate(package, tmp_path):
    def translate(**layers):
        package(shared=HEAD.rpartition("from")[0] + FUNCTION.format("doubled", "2 * at"))
        package(**{f"{LAYERS[layer].replace('.', '__')}__entry_points": text for layer, text in layers.items()})
        return freestanding_c(list(layers), tmp_path)

    return translate


def test_layers_keep_their_own_names_apart_and_share_the_rest(translate):
    c = translate(cpn=toy_layer("cpn", FUNCTION.format("unused", "0")), bound=toy_layer("bound"))
    defined = re.findall(r"^static .*?(\w+)(?:\[\] =|\(.*\{$)", c, re.MULTILINE)
    assert sorted(name.removeprefix("nncodec_") for name in defined) == [
        "bound_SIZES",
        "bound_size",
        "cpn_SIZES",
        "cpn_size",
        "doubled",
    ]


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        ("def plain(): pass\n", "plain in pillow_nncodec.cpn.main.entry_points needs CPython: it is no C function"),
        ("@cfunc\ndef holding(given: object) -> i32:\n    return len(given)\n", "holding in .* needs CPython"),
        (FUNCTION.format("power", "at ** 5"), "power in .* needs CPython"),
        (FUNCTION.format("cpn_size", "0"), "differ only by their layer's prefix"),
        (FUNCTION.format("wrong", "[at]"), "Cython refuses"),
    ],
)
def test_what_is_not_plain_c_is_refused(translate, more, complaint):
    with pytest.raises(LinkError, match=complaint):
        translate(cpn=toy_layer("cpn", more))


def test_a_missing_entry_point_is_refused(translate):
    with pytest.raises(LinkError, match="no entry point cpn_read_model"):
        translate(cpn=toy_layer("hpca"))


def test_a_name_cannot_mean_two_things(translate):
    clash = toy_layer("cpn").replace(" size(", " paper_size(")
    with pytest.raises(LinkError, match="nncodec_cpn_paper_size means two things"):
        translate(cpn=clash, cpn_paper=toy_layer("cpn_paper"))
