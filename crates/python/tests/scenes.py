"""Made-up pictures."""

import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

REPOSITORY = Path(__file__).parents[3]
NETWORK = REPOSITORY / "crates/network/fixtures/dinov2"

Pixels = NDArray[np.uint8]
Box = tuple[str, float, float, float, float]


def stripes(count: int, seed: int, side: int = 24) -> tuple[Pixels, list[str]]:
    """Noisy colour pictures whose stripes run "across" and "down" in turn."""
    random = np.random.default_rng(seed)
    pictures = random.integers(0, 130, (count, side, side, 3), dtype=np.uint8)
    for index, picture in enumerate(pictures):
        lines = picture.transpose(1, 0, 2) if index % 2 else picture
        lines[(np.arange(side) + random.integers(6)) % 6 < 3] += 100
    return pictures, ["down" if index % 2 else "across" for index in range(count)]


def boxed_scenes(count: int, seed: int) -> tuple[list[Pixels], list[list[Box]]]:
    """Noise with a bright ring in each half."""
    random = np.random.default_rng(seed)
    pictures = list(random.integers(60, 120, (count, 64, 128, 3), dtype=np.uint8))
    boxes: list[list[Box]] = []
    for picture in pictures:
        boxes.append([])
        for left in (0, 64):
            side = int(random.integers(24, 32))
            x, y = left + int(random.integers(4, 60 - side)), int(random.integers(4, 60 - side))
            picture[y : y + side, x : x + side] = 230
            picture[y + 6 : y + side - 6, x + 6 : x + side - 6] = 10
            boxes[-1].append(("ring", x, y, side, side))
    return pictures, boxes


def surfaces(count: int, seed: int, faulty: bool = False) -> Pixels:
    """Grey noise, with a red square from (40, 8) to (56, 24) if `faulty`."""
    pictures = np.random.default_rng(seed).integers(110, 130, (count, 64, 64, 3), dtype=np.uint8)
    if faulty:
        pictures[:, 8:24, 40:56] = (255, 0, 0)
    return pictures


def png(picture: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    return file.getvalue()


def write_classes(folder: Path, pictures: Pixels, labels: list[str]) -> Path:
    for index, (picture, label) in enumerate(zip(pictures, labels, strict=True)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        (folder / label / f"{index:03}.png").write_bytes(png(picture))
    return folder
