import numpy as np
from PIL import Image
from sample_arrays import make, photo

from pillow_nncodec import encode
from pillow_nncodec.core.trained import trained
from pillow_nncodec.cpn.main.decoder import TRAINED_FILE
from pillow_nncodec.cpn.main.writing import streams
from tools.train_cpn import train


def test_training_makes_weights_that_code_its_pictures_better(tmp_path, monkeypatch):
    graphic = make("blocks", (60, 70, 3))
    for folder, array in (("graphics", graphic), ("photos", photo(50, 60))):
        (tmp_path / folder).mkdir()
        for number in range(2):
            Image.fromarray(np.roll(array, 9 * number, 1)).save(tmp_path / folder / f"{number}.png")
    usual = encode(graphic, "CPN")
    blank, learned = (train(tmp_path / "graphics", tmp_path / "photos", rounds) for rounds in (0, 2))
    assert len(blank) == len(learned) == len(trained(TRAINED_FILE))
    assert encode(graphic, "CPN") == usual

    def size_with(weights):
        monkeypatch.setattr(streams, "trained", lambda _name: weights)
        return len(encode(graphic, "CPN"))

    assert size_with(learned) < 0.95 * size_with(blank)
