"""The forms that a picture may take, brought into the few that the extension reads."""

import os
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._watcher import Watcher


class PillowImage(Protocol):
    def getbands(self) -> tuple[str, ...]: ...


Path: TypeAlias = str | os.PathLike[str]
Picture: TypeAlias = Path | bytes | NDArray[Any] | PillowImage
"""A file's path or bytes, an array of height x width (x channels, as RGB), or a Pillow image."""
Pictures: TypeAlias = Iterable[Picture]
"""Any number of pictures. An array whose first axis counts them will do, as will a folder or an archive."""

_BYTES = np.dtype(np.uint8)
_MOST_CHANNELS = 4
_ORIENTATION = 0x0112


class Batch(NamedTuple):
    pictures: "_native._Batch"
    paths: list[str | None]
    """Of each picture, if it came as one."""
    is_single: bool = False


def to_batch(given: Picture | Pictures) -> Batch:
    if isinstance(given, str | os.PathLike) and _native.Folder.opens(path := os.fsdecode(given)):
        folder = _native.Folder(path, Watcher())
        return Batch(folder, [*folder.paths()])
    if hasattr(given, "__array__"):
        given = np.asarray(given)
    if isinstance(given, np.ndarray) and given.dtype == _BYTES and _is_stack(given) and len(given):
        stack = given if given.ndim == 4 else given[..., None]
        _check_shape(stack[0])
        return Batch(stack, [None] * len(stack))
    is_single = not _is_several(given)
    several: Any = [given] if is_single else given
    pictures = [it if type(it) is np.ndarray and it.dtype is _BYTES else convert(it) for it in several]
    return Batch(pictures, [it if type(it) is str else None for it in pictures], is_single)


def convert(picture: object) -> "_native._Picture":
    if isinstance(picture, str | os.PathLike):
        return os.fsdecode(picture)
    if isinstance(picture, bytes | bytearray | memoryview):
        return bytes(picture)
    if "PIL.Image" in sys.modules and isinstance(picture, sys.modules["PIL.Image"].Image):
        return _of_array(_of_pillow(picture))
    if hasattr(picture, "__array__"):
        return _of_array(np.asarray(picture))
    kind = type(picture).__name__
    raise TypeError(f"a picture is a path, a file's bytes, a NumPy array or a Pillow image, not {kind}")


def _is_several(given: object) -> bool:
    if isinstance(given, np.ndarray):
        return (given.ndim == 1 and given.dtype.kind in "OU") or _is_stack(given)
    is_text = isinstance(given, str | bytes | bytearray | memoryview)
    return isinstance(given, Iterable) and not is_text and not hasattr(given, "read")


def _is_stack(array: NDArray[Any]) -> bool:
    is_grey_stack = array.ndim == 3 and array.shape[2] > _MOST_CHANNELS
    if is_grey_stack and len(array) == 3:
        raise ValueError(
            f"an array of shape {array.shape} may be one picture with its channels first, or three grey ones"
            "\nhelp: pass array.transpose(1, 2, 0) for the first, or list(array) for the second"
        )
    return is_grey_stack or array.ndim == 4


def _check_shape(array: NDArray[Any]) -> None:
    if not (array.ndim == 2 or (array.ndim == 3 and 1 <= array.shape[2] <= _MOST_CHANNELS)):
        wanted = "an array of height x width, or of height x width x 1 to 4 channels"
        raise ValueError(f"expected {wanted}, not one of shape {array.shape}")


def _of_array(array: NDArray[Any]) -> NDArray[Any]:
    _check_shape(array)
    if array.dtype == _BYTES:
        return array
    if array.dtype.kind == "u" and array.itemsize == 2:
        return np.atleast_3d(array.astype(np.uint16, order="C"))
    if array.dtype.kind not in "bf":
        raise TypeError(
            f"a picture's values are uint8, uint16, or floats from 0 to 1, not {array.dtype}"
            "\nhelp: convert values from 0 to 255 with .astype(np.uint8)"
        )
    if array.size and not (array.min() >= 0 and array.max() <= 1):
        raise ValueError(
            f"a picture of floats runs from 0 to 1, and this one from {array.min()} to {array.max()}"
            "\nhelp: scale it, or convert values from 0 to 255 with .astype(np.uint8)"
        )
    return (array.astype(np.float32) * 255 + 0.5).astype(np.uint8)


def _of_pillow(image: Any) -> NDArray[Any]:
    if image.getexif().get(_ORIENTATION, 1) != 1:
        from PIL import ImageOps

        image = ImageOps.exif_transpose(image)
    if image.mode == "I":
        image = image.convert("I;16")
    if not image.mode.startswith(("I;16", "F")):
        mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
        mode += "A" if image.has_transparency_data else ""
        image = image if image.mode == mode else image.convert(mode)
    return np.asarray(image)
