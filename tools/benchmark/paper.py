"""The speed of the two paper profiles."""

from functools import partial
from pathlib import Path

from PIL import Image

from pillow_nncodec.measure.codecs import CPN, HPCA, PNG, Codec, decode
from pillow_nncodec.measure.fidelity import image_psnr
from pillow_nncodec.measure.trials import timed, trial
from tools.benchmark.cache import Cache
from tools.benchmark.inputs import is_still, load
from tools.benchmark.results import Findings, Suite, Target

_PEER = "median cut plus PNG"


def default_settings(path: Path, cache: Cache) -> Findings:
    image = load(path, "RGB")
    PNG.warm_up(image)
    peer = trial(
        lambda: PNG.encode(image.quantize(method=Image.Quantize.MEDIANCUT)), decode, partial(image_psnr, image)
    )
    findings = Findings()
    for codec in (CPN.using(profile="paper"), HPCA.using(profile="paper")):
        codec.warm_up(image)
        ours = codec.trial(image)
        findings.figures += [
            (Target(f"{codec.name} paper profile, encode time", _PEER, 0.5, 0.25), ours.encode_time / peer.encode_time),
            (Target(f"{codec.name} paper profile, decode time", _PEER, 1.5, 0.75), ours.decode_time / peer.decode_time),
        ]
    return findings


def large_blocks(path: Path, cache: Cache) -> Findings:
    """The setting that the paper found too slow."""
    image = load(path, "RGB").resize((3000, 2000))
    times = []
    for codec in (HPCA.using(profile="paper", block_size=64, eigenvectors=64), Codec("JPEG 2000", "JPEG2000")):
        codec.warm_up(image)
        times.append(timed(partial(codec.encode, image))[1])
    target = Target("HPCA paper profile, 6 megapixels at n=64, k=64, encode time", "Pillow's JPEG 2000", 1)
    return Findings([(target, times[0] / times[1])])


SUITES = {
    "paper": Suite(("kodak",), is_still, default_settings),
    "paper-large": Suite(("large",), is_still, large_blocks, alone=True),
}
