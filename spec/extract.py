"""Turn the specification's code blocks into a package: python spec/extract.py FOLDER"""

import os
import re
import sys
from pathlib import Path

SPEC = Path(__file__).resolve().parent
TABLE_LINK = re.compile(r"\]\(([^)]+\.bin)\)")


def code_of(page: str) -> str:
    """The page with everything but its Python blocks blanked, so that line numbers stay."""
    lines, inside = [], False
    for line in page.splitlines():
        fence = line.startswith("```")
        lines.append(line if inside and not fence else "")
        if fence:
            inside = line == "```python"
    return "\n".join(lines).rstrip()


def extract(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for page in SPEC.glob("*.md"):
        text = page.read_text(encoding="utf-8")
        if code := code_of(text):
            _write(folder / f"{page.stem.replace('-', '_')}.py", f"{code}\n".encode())
        for link in TABLE_LINK.findall(text):
            _write(folder / Path(link).name, (SPEC / link).read_bytes())
    return folder


def _write(path: Path, data: bytes) -> None:
    """In one step, as another process may be importing the file."""
    if not path.exists() or path.read_bytes() != data:
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(data)
        partial.replace(path)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    extract(Path(sys.argv[1]))
