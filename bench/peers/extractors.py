"""Prints the seconds that each peer takes, on one thread, for all pictures in a folder: FOLDER."""

# scikit-image has no types.
# mypy: allow-untyped-calls

import json
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage import color, feature, transform

Array = NDArray[Any]
PATCH = 24


def lbp(gray: Array) -> Array:
    codes = feature.local_binary_pattern(gray, 8, 1, "nri_uniform")
    return np.bincount(codes.astype(int).ravel(), minlength=59)


def color_histogram(rgb: Array) -> Array:
    hsv = color.rgb2hsv(rgb).reshape(-1, 3)
    return np.histogramdd(hsv, (12, 4, 4), [(0, 1)] * 3)[0]


def haar() -> Callable[[Array], Array]:
    """Only the features that Ocellus takes by default: bricks of 2, 4 or 8, in whole steps."""
    places, kinds = feature.haar_like_feature_coord(PATCH, PATCH)

    def is_taken(first: int, last: int) -> bool:
        return last - first + 1 in (2, 4, 8) and first % (last - first + 1) == 0

    taken = np.array([all(map(is_taken, *bricks[0])) for bricks in places])
    kinds, places = kinds[taken], places[taken]
    return lambda gray: feature.haar_like_feature(
        transform.integral_image(gray), 0, 0, PATCH, PATCH, kinds, places
    )


def seconds(extract: Callable[[Array], Any], pictures: list[Array]) -> float:
    return min(timeit.repeat(lambda: [extract(p) for p in pictures], number=1, repeat=3))


def main() -> None:
    cv2.setNumThreads(1)
    rgb, gray, patches = (
        [np.asarray(Image.open(path)) for path in Path(sys.argv[1], kind).iterdir()]
        for kind in ("rgb", "gray", "patches")
    )
    opencv = cv2.HOGDescriptor(gray[0].shape, (16, 16), (8, 8), (8, 8), 9)
    times = {
        "hog": seconds(lambda p: feature.hog(p, 9, (8, 8), (2, 2)), gray),
        "hog_opencv": seconds(opencv.compute, gray),
        "lbp": seconds(lbp, gray),
        "haar": seconds(haar(), patches),
        "color_histogram": seconds(color_histogram, rgb),
    }
    print(json.dumps(times))


if __name__ == "__main__":
    main()
