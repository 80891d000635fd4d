"""The platforms, with their compilers and Pythons."""

from tools.platforms.c_library import CLibrary
from tools.platforms.needs import MICROMAMBA, debian
from tools.platforms.package import Package
from tools.platforms.pythons import ArmPython, FreeThreadedPython, NewestPython, WindowsPython

CLANG = (debian("clang", "clang"),)
ARM = (
    MICROMAMBA,
    debian("qemu-aarch64", "qemu-user"),
    debian("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu"),
    debian("/usr/aarch64-linux-gnu/include/stdio.h", "libc6-dev-arm64-cross"),
)
WINDOWS = (
    MICROMAMBA,
    debian("wine", "wine and wine64"),
    debian("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64-win32"),
)
I686 = (
    debian("qemu-i386", "qemu-user"),
    debian("i686-linux-gnu-gcc", "gcc-i686-linux-gnu"),
    debian("/usr/i686-linux-gnu/include/stdio.h", "libc6-dev-i386-cross"),
)
# Without the path, this loader would take the libc of a multilib install, and a new thread would hang.
I686_EMULATOR = "qemu-i386 -L /usr/i686-linux-gnu -E LD_LIBRARY_PATH=/usr/i686-linux-gnu/lib"
PLUGIN = ("tests/plugin", "tests/test_host.py", "tests/test_threads.py")

PLATFORMS: dict[str, Package | CLibrary] = {
    "aarch64-gcc": Package("Linux on ARM under QEMU, built by GCC", ARM, ArmPython, PLUGIN, "aarch64-linux-gnu-gcc"),
    "aarch64-clang": Package(
        "Linux on ARM under QEMU, built by Clang with a signed char, as on Apple silicon",
        ARM + CLANG,
        ArmPython,
        PLUGIN,
        "clang --target=aarch64-linux-gnu -fsigned-char",
    ),
    "windows": Package(
        "Windows on x86-64 under Wine, built by Clang for MinGW",  # GCC would give no AVX2 build there
        WINDOWS + CLANG,
        WindowsPython,
        (*PLUGIN, "tests/cli"),
        "clang --target=x86_64-w64-mingw32",
    ),
    "musl": CLibrary("The C library on musl", (debian("musl-gcc", "musl-tools"),), "musl-gcc"),
    "32-bit": CLibrary("The C library on i686 under QEMU", I686, "i686-linux-gnu-gcc", I686_EMULATOR),
    "free-threaded": Package("Free-threaded Python", (MICROMAMBA,), FreeThreadedPython, PLUGIN),
    "newest": Package(
        "The newest Python: conda-forge's if there is micromamba, or else the newest on PATH or of pyenv",
        (),
        NewestPython,
        (*PLUGIN, "tests/test_autoload.py"),
    ),
}
