"""The JavaScript tools, which npm installs into adapters/web."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "adapters" / "web"


def run(program: str, *arguments: str | Path, cwd: Path = SOURCE) -> str:
    found = shutil.which(program, path=SOURCE / "node_modules" / ".bin") or shutil.which(program)
    if not found:
        sys.exit(f"The web build needs {program}: install Node 20.16 or later, with npm.")
    done = subprocess.run([found, *arguments], cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{done.stdout}{program} failed")
    return done.stdout


def install_tools() -> None:
    """Only those that build, and only if they are missing: npm would remove the linters."""
    for name, version in json.loads((SOURCE / "package.json").read_bytes())["dependencies"].items():
        manifest = SOURCE / "node_modules" / name / "package.json"
        if not manifest.exists() or json.loads(manifest.read_bytes())["version"] != version:
            run("npm", "install", "--omit=dev")


def bundle(entry: str, *options: str) -> str:
    return run("esbuild", entry, "--bundle", "--target=es2022", "--charset=utf8", "--log-level=warning", *options)
