"""Writes Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017) as a zip of class folders: ZIP."""

import gzip
import json
import sys
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

FOLDER = Path("/usr/share/datasets/fashion-mnist")


def read(name: str, header: int) -> bytes:
    return gzip.decompress((FOLDER / f"{name}-ubyte.gz").read_bytes())[header:]


def main() -> None:
    if not FOLDER.is_dir():
        sys.exit(f"{FOLDER} is missing: install the Debian package dataset-fashion-mnist")
    with zipfile.ZipFile(sys.argv[1], "w") as archive:
        for split, prefix in (("train", "train"), ("test", "t10k")):
            pixels = np.frombuffer(read(f"{prefix}-images-idx3", 16), np.uint8)
            labels = read(f"{prefix}-labels-idx1", 8)
            for index, picture in enumerate(pixels.reshape(-1, 28, 28)):
                with archive.open(f"{split}/{labels[index]}/{index}.png", "w") as file:
                    Image.fromarray(picture).save(file, "png")
        print(json.dumps({"pictures": len(archive.namelist())}))


if __name__ == "__main__":
    main()
