"""Training with nothing to tune."""

import os
from collections.abc import Iterable
from typing import Literal

from . import _native
from ._data import Boxes, Data, Grouping, to_data, to_good_data
from ._json import to_json
from ._model import Model
from ._pictures import Path, Pictures
from ._report import Report
from ._watcher import Watcher


def train(
    data: Path | Pictures | None = None,
    labels: Iterable[object] | None = None,
    *,
    boxes: Boxes | None = None,
    good: Path | Pictures | None = None,
    crops: Path | None = None,
    backgrounds: Path | None = None,
    label: str | None = None,
    effort: Literal["quick", "normal", "thorough"] = "normal",
    pretrained: bool | Path | None = None,
    positive: object = None,
    threshold: str | None = None,
    group: Grouping = "related",
    skip_unreadable: bool = False,
    videos: bool = False,
    seed: int = 0,
    memory: int | None = None,
    out: Path | None = None,
    store: Path | None = None,
) -> Model:
    """Checks the data, chooses features and a model, fits it and assesses it, as `ocellus train` does.

    Args:
        data: A folder or a zip with a folder of pictures per class, or a CSV of path and label. With
            `labels` or a list of `boxes`, the pictures themselves.
        labels: The class of each picture. The model knows it by its `str`.
        boxes: For a detector: a box file, or a folder or zip with some; or for each picture a list of
            (label, x, y, width, height).
        good: For a fault finder: good pictures, or a folder or zip of them, which may have faulty ones to
            test on in other folders.
        crops: For a detector: pictures that each show one object from edge to edge.
        backgrounds: For a detector: pictures without the object. `crops` need them.
        label: What the `crops` show.
        effort: How much time to spend on accuracy.
        pretrained: `None` uses the default network wherever that is better, `True` always does, and `False`
            uses none and downloads nothing. Otherwise a network's name on Hugging Face, or its folder.
        positive: With two classes, the one that counts as positive; by default the rarer.
        threshold: A goal for the positive class's threshold: "f1", "fpr=0.01" or "recall=0.95". For a
            fault finder, the rate of false alarms; "fpr=0.02" by default.
        group: What splits keep together.
        skip_unreadable: Leave out pictures that cannot be read, and list them in the report.
        videos: Take frames of the videos in the folder too.
        seed: The source of all randomness.
        memory: The bytes that training may use; by default three quarters of the machine's.
        out: A folder for the model, the report and the pipeline. By default no file is written.
        store: A folder that keeps intermediate results for later runs.
    """
    finds_objects = boxes is not None or crops is not None
    _refuse("a detector", finds_objects, positive=positive, threshold=threshold)
    _refuse("anything but a detector", not finds_objects, backgrounds=backgrounds)
    _refuse("anything but `crops`", crops is None, label=label)
    _refuse(
        "`crops`", crops is not None, data=data, labels=labels, boxes=boxes, pretrained=pretrained or None
    )
    _refuse("`good`", good is not None, data=data, labels=labels, boxes=boxes, crops=crops, positive=positive)
    if good is not None:
        pictures, targets = to_good_data(good)
    elif crops is not None:
        pictures, targets = Data([], {"crops": [crops, label]})
    else:
        pictures, targets = to_data(data, labels, boxes)
    options = {
        "effort": effort,
        "network": _network(pretrained),
        "no_network": pretrained is False,
        "positive": None if positive is None else str(positive),
        "threshold": threshold,
        "group": group,
        "skip_unreadable": skip_unreadable,
        "videos": videos,
        "backgrounds": backgrounds,
        "seed": seed,
        "memory": memory,
        "out": out,
        "store": store,
    }
    model, report, pipeline = _native.train(pictures, to_json(targets), to_json(options), Watcher())
    return Model(model, Report._of(report), pipeline)


def _refuse(what: str, applies: bool, **arguments: object) -> None:
    for name, value in arguments.items():
        if applies and value is not None:
            raise TypeError(f"`{name}` does not go with {what}")


def _network(pretrained: bool | Path | None) -> str | None:
    if pretrained is None or isinstance(pretrained, bool):
        return _native.DEFAULT_NETWORK if pretrained else None
    return os.fsdecode(pretrained)
