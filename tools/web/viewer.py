"""The viewer as one file. A page that is opened from disk can load no module and fetch nothing."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Mapping

from pillow_nncodec.container.sections import Kind, kind_name
from tools.web.npm import SOURCE, bundle
from tools.web.samples import samples


def viewer_page(assets: Mapping[str, bytes]) -> str:
    names = json.dumps({chr(kind): kind_name(kind) for kind in Kind})
    script = bundle("viewer/main.js", "--format=iife", "--minify", f"--define:SECTION_NAMES={names}")
    style = bundle("viewer/style.css", "--minify")
    # The browser itself then keeps the page from sending anything, and from running any script but this.
    policy = (
        f"default-src 'none'; script-src {_hash(script)} 'wasm-unsafe-eval'; worker-src blob:; "
        f"style-src {_hash(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    )
    files = [*_embedded(assets, "asset"), *_embedded(samples(), "sample")]
    page = (SOURCE / "viewer" / "page.html").read_text(encoding="utf-8").replace("{{policy}}", policy)
    page = page.replace("<!-- style -->", f"<style>{style}</style>")
    return page.replace("<!-- scripts -->", "\n".join([*files, f"<script>{script}</script>"]))


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _embedded(files: Mapping[str, bytes], kind: str) -> list[str]:
    return [
        f'<script type="text/plain" class="{kind}" id="{name}">{b64encode(data).decode()}</script>'
        for name, data in files.items()
    ]
