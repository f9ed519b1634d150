"""The pictures and targets of `train` and `evaluate`, as the extension takes them."""

import os
from collections.abc import Iterable, Sized
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._pictures import Path, Pictures, to_batch
from ._results import Detection

Box: TypeAlias = tuple[str, float, float, float, float] | Detection
"""A label, x, y, width and height, in pixels from the top left corner."""
Boxes: TypeAlias = Path | Iterable[Iterable[Box]]
Grouping: TypeAlias = Literal["related", "folder", "duplicates", "none"]


class Data(NamedTuple):
    pictures: "_native._Batch"
    targets: dict[str, Any]


def to_data(data: Path | Pictures | None, labels: Iterable[object] | None, boxes: Boxes | None) -> Data:
    if isinstance(data, str | os.PathLike) and labels is None and boxes is None:
        return Data([], {"classes": data})
    if isinstance(boxes, str | os.PathLike):
        if data is not None or labels is not None:
            raise TypeError("box files name their pictures and labels, so give `boxes` alone")
        return Data([], {"boxes": boxes})
    if data is None or (labels is None) == (boxes is None) or isinstance(labels, str | bytes):
        raise TypeError("give a path, or pictures with either a list of `labels` or a list of `boxes`")
    batch = to_batch(data)
    if labels is not None:
        names = [_name(label) for label in labels]
        _check_count(batch.paths, names, "labels")
        return Data(batch.pictures, {"labels": names})
    objects = [[_object(box) for box in of_picture] for of_picture in boxes or ()]
    _check_count(batch.paths, objects, "lists of boxes")
    return Data(batch.pictures, {"objects": objects})


def to_good_data(good: Path | Pictures) -> Data:
    if isinstance(good, str | os.PathLike):
        return Data([], {"good": good})
    return Data(to_batch(good).pictures, {"all_good": None})


def _check_count(pictures: Sized, targets: Sized, what: str) -> None:
    if len(pictures) != len(targets):
        raise ValueError(f"there are {len(pictures)} pictures and {len(targets)} {what}")


def _name(label: object) -> str:
    name = str(label)
    is_missing = label is None or (not isinstance(label, str) and name in ("nan", "<NA>"))
    if is_missing or not name or (isinstance(label, Iterable) and not isinstance(label, str)):
        raise ValueError(f"a label is a name or a number, not {label!r}")
    return name


def _object(box: Box) -> tuple[str, list[float]]:
    if isinstance(box, Detection):
        box = (box.label, box.x, box.y, box.width, box.height)
    try:
        label, x, y, width, height = box
        return _name(label), [float(x), float(y), float(width), float(height)]
    except (TypeError, ValueError):
        raise ValueError(f"a box is (label, x, y, width, height), not {box!r}") from None
