"""An Ocellus features step: the lowest spatial frequencies of each picture."""

import json
import sys
from pathlib import Path

import numpy as np


def extract(folder: Path) -> None:
    count = json.loads((folder / "params.json").read_text())["frequencies"]
    pictures = np.load(folder / "pictures.npy")
    spectrum = np.fft.fft2(pictures.mean(axis=3))[:, :count, :count].reshape(len(pictures), -1)
    np.save(folder / "features.npy", np.hstack([spectrum.real, spectrum.imag]))


if __name__ == "__main__":
    extract(Path(sys.argv[-1]))
