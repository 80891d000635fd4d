"""Save both pictures, open them again, and draw the README's figure: python3 tools/run.py demo"""

from pathlib import Path

from PIL import Image

from tools.demo.entries import exact_entries, photo_entries
from tools.demo.figure import Panel, figure

HERE = Path(__file__).parent
OUTPUT = HERE.parents[1] / "build" / "demo"
PSNR = 35
JOBS = (
    ("coffee.webp", "coffee.hpca", f"A photo, at {PSNR} dB PSNR", lambda image: photo_entries(image, PSNR)),
    ("viewer.png", "viewer.cpn", "A screenshot, exactly", exact_entries),
)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    panels = []
    for source, name, title, entries_of in JOBS:
        entries = entries_of(Image.open(HERE / source).convert("RGB"))
        (folder / name).write_bytes(entries[0].file)
        panels.append(Panel(title, Image.open(folder / name).convert("RGB"), entries))
        print(f"{title}: {folder / name}")
        for entry in entries:
            fidelity = f"{entry.psnr:.2f} dB" if entry.psnr else "exact"
            print(f"  {entry.name:8}{len(entry.file):8,} bytes  {fidelity}")
    figure(panels).save(folder / "demo.webp", quality=92, method=6)
    print(f"Both, as decoded: {folder / 'demo.webp'}")


if __name__ == "__main__":
    main(OUTPUT)
