"""Build the npm package, the viewer and decode.mjs into build/web: python3 tools/run.py web"""

import json
import shutil
import tomllib
import zlib

import zopfli.zlib

from tools.web.modules import compiled_modules
from tools.web.npm import ROOT, SOURCE, bundle, install_tools, run
from tools.web.viewer import viewer_page

OUTPUT = ROOT / "build" / "web"
PARTS = ROOT / "build" / "wasm"
TABLES = ("cpn-weights", "hpca-tables")


def main() -> None:
    install_tools()
    tables, modules = {f"{name}.zlib": _deflated(name) for name in TABLES}, compiled_modules(PARTS)
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    manifest = json.loads((SOURCE / "manifest.json").read_bytes()) | {"version": version}
    texts = {
        "package.json": json.dumps(manifest, indent=2) + "\n",
        "nncodec.js": bundle("src/index.js", "--format=esm"),
        "nncodec-img.js": bundle("img/main.js", "--format=iife", "--minify", "--charset=ascii"),
        "decode.mjs": (SOURCE / "decode.mjs").read_text(encoding="utf-8").replace("./src/index.js", "./nncodec.js"),
        "index.html": viewer_page(tables | {"nncodec.wasm": modules["nncodec.wasm"]}),
        "README.md": (ROOT / "docs" / "web.md").read_text(encoding="utf-8"),
        "LICENSE": (ROOT / "LICENSE").read_text(encoding="utf-8"),
    }
    shutil.rmtree(OUTPUT, ignore_errors=True)
    OUTPUT.mkdir(parents=True)
    for name, content in (tables | modules | {name: text.encode() for name, text in texts.items()}).items():
        (OUTPUT / name).write_bytes(content)
    (OUTPUT / "decode.mjs").chmod(0o755)
    run("tsc", "--project", "tsconfig.types.json", "--outDir", OUTPUT / "types")
    packed = run("npm", "pack", "--silent", cwd=OUTPUT).strip()
    print(f"The viewer is {OUTPUT / 'index.html'}, and the npm package {OUTPUT / packed}")


def _deflated(name: str) -> bytes:
    """Zopfli saves 5% of the larger table, and takes seconds."""
    table, kept = (ROOT / "spec" / f"{name}.bin").read_bytes(), PARTS / f"{name}.zlib"
    if not kept.exists() or zlib.decompress(kept.read_bytes()) != table:
        PARTS.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(zopfli.zlib.compress(table, numiterations=2))
    return kept.read_bytes()


if __name__ == "__main__":
    main()
