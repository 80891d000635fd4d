"""The start-up hook, in new processes of an environment that holds it as the wheel installs it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "pillow_nncodec"
REGISTERED = "from PIL import Image; print(sorted({'CPN', 'HPCA'} & Image.OPEN.keys() & Image.SAVE.keys()))"
BOTH = "['CPN', 'HPCA']"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=os.name != "nt")
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    (site / "paths.pth").write_text("\n".join([str(PACKAGE.parent), *filter(os.path.isdir, sys.path)]))
    for suffix in (".pth", ".start"):
        shutil.copy(PACKAGE / f"autoload{suffix}", site / f"pillow_nncodec_autoload{suffix}")
    shutil.copy(PACKAGE / "autoload.py", site / "_pillow_nncodec_autoload.py")
    return shutil.which("python", path=sysconfig.get_path("scripts", "venv", {"base": str(home)}))


def run(python, code, **environment):
    result = subprocess.run([python, "-P", "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return (result.stdout + result.stderr).strip()


def test_importing_pillow_registers_both_formats(python):
    assert run(python, REGISTERED) == BOTH


def test_the_development_install_has_the_hook():
    if not any(metadata.distributions(name="pillow-nncodec")):
        pytest.skip("the package is on the path without being installed")
    assert run(sys.executable, REGISTERED) == BOTH


def test_the_hook_can_be_turned_off(python):
    assert run(python, REGISTERED, PILLOW_NNCODEC_AUTOLOAD="0") == "[]"


@pytest.mark.parametrize("imports", ["pillow_nncodec", "pillow_nncodec, PIL.Image", "PIL.Image, pillow_nncodec"])
@pytest.mark.parametrize("autoload", ["0", "1"])
def test_importing_the_package_registers_in_any_order(python, imports, autoload):
    assert run(python, f"import {imports}; {REGISTERED}", PILLOW_NNCODEC_AUTOLOAD=autoload) == BOTH


def test_a_process_without_pillow_loads_only_the_hook(python):
    listing = "import sys; print(*sys.modules)"
    own = "import pkgutil; pkgutil.resolve_name('os:getpid', strict=True); " * (sys.version_info >= (3, 15))  # PEP 829
    bare = subprocess.run([python, "-S", "-c", f"import site; {own}{listing}"], capture_output=True, text=True).stdout
    added = set(run(python, listing).split()) - set(bare.split())
    assert {name for name in added if not name.startswith(("encodings", "sitecustomize"))} == {
        "_pillow_nncodec_autoload"
    }


def test_registration_loads_neither_numpy_nor_construct(python):
    assert not {"numpy", "construct"} & set(run(python, "import sys, PIL.Image; print(*sys.modules)").split())


def test_looking_for_pillow_does_not_use_the_hook_up(python):
    assert run(python, f"import importlib.util; importlib.util.find_spec('PIL.Image'); {REGISTERED}") == BOTH


def test_pillow_keeps_its_own_loader(python):
    code = "from PIL import Image; print(type(Image.__loader__).__name__, Image.__spec__.loader is Image.__loader__)"
    assert run(python, code) == "SourceFileLoader True"


def test_a_broken_install_does_not_break_pillow(python):
    output = run(python, f"import sys; sys.modules['pillow_nncodec'] = None; {REGISTERED}")
    assert output.startswith("[]\npillow-nncodec could not register")
