"""Small ICC profiles that are far from sRGB."""

import struct

import numpy as np

D50 = (0.9642, 1, 0.8249)
ADOBE_PRIMARIES = np.array([[0.60974, 0.31111, 0.01947], [0.20528, 0.62567, 0.06087], [0.14919, 0.06322, 0.74457]])


def fixed(values):
    return np.round(np.asarray(values) * 65536).astype(">i4").tobytes()


def xyz(values):
    return b"XYZ \0\0\0\0" + fixed(values)


def gamma(power):
    return b"curv\0\0\0\0" + struct.pack(">IHxx", 1, round(256 * power))


def profile(kind, tags, version=2):
    tags = {b"wtpt": xyz(D50)} | tags
    table, data = struct.pack(">I", len(tags)), b""
    for name, content in tags.items():
        table += struct.pack(">4sII", name, 132 + 12 * len(tags) + len(data), len(content))
        data += content + bytes(-len(content) % 4)
    header = struct.pack(">I4xB3x12s12x4s28x", 128 + len(table) + len(data), version, kind, b"acsp") + fixed(D50)
    return header.ljust(128, b"\0") + table + data


def wide_rgb():
    primaries = {band + b"XYZ": xyz(row) for band, row in zip((b"r", b"g", b"b"), ADOBE_PRIMARIES, strict=True)}
    return profile(b"mntrRGB XYZ ", primaries | dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), gamma(1.5)))


def light_grey():
    return profile(b"mntrGRAYXYZ ", {b"kTRC": gamma(1.25)})


def press(kind):
    """Cyan and magenta darken less together than apart, so the way to interpolate matters."""
    inks = np.moveaxis(np.indices((3,) * 4) / 2, 0, -1)
    lab = (96, 0, 0) + inks @ [[-14, -20, -22], [-16, 35, -4], [-4, -5, 40], [-50, 0, 0]]
    lab[..., 0] += 12 * inks[..., 0] * inks[..., 1]
    grid = (lab + np.array([0, 128, 128])) / (100, 255, 255)
    curved, straight = np.linspace(0, 1, 256) ** 0.8, np.linspace(0, 1, 256)

    def entries(values, top=65535):
        return np.round(values * top).astype("u1" if top == 255 else ">u2").tobytes()

    start = kind.encode() + bytes([0, 0, 0, 0, 4, 3, 0 if kind == "mAB " else 3, 0])
    if kind == "mft1":
        table = fixed(np.eye(3)) + 4 * entries(curved, 255) + entries(grid, 255) + 3 * entries(straight, 255)
    elif kind == "mft2":
        table = fixed(np.eye(3)) + b"\1\0\1\0" + 4 * entries(curved) + entries(grid, 65280) + 3 * entries(straight)
    else:
        before = 3 * gamma(0.8) + b"para\0\0\0\0\0\3\0\0" + fixed([2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045])
        after = 3 * (b"curv" + bytes(8))
        offsets = struct.pack(">5I", 32, 0, 0, 32 + len(after + before), 32 + len(after))
        table = offsets + after + before + bytes([3] * 4 + [0] * 12 + [2, 0, 0, 0]) + entries(grid)
    return profile(b"prtrCMYKLab ", {b"A2B0": start + table}, 4 if kind == "mAB " else 2)
