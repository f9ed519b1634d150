"""Pictures as a pretrained network describes them."""

import functools
import os

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._pictures import Path, Picture, Pictures, to_batch
from ._watcher import Watcher


def embed(pictures: Picture | Pictures, network: Path = _native.DEFAULT_NETWORK) -> NDArray[np.float32]:
    """The embedding of a picture, or a row for each of several.

    `network` is a name on Hugging Face, which is downloaded once, or a folder.
    """
    batch = to_batch(pictures)
    name = os.path.abspath(network) if os.path.isdir(network) else os.fsdecode(network)
    rows = _open(name).embed(batch.pictures, Watcher())
    return rows.ravel() if batch.is_single else rows


@functools.lru_cache(maxsize=1)
def _open(name: str) -> _native.Network:
    return _native.Network(name, Watcher())
