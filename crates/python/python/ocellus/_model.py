"""A model of any task."""

import html
import json
import os
from collections.abc import Iterable
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._data import Boxes, Grouping, to_data
from ._json import to_json
from ._native import Prediction
from ._pictures import Path, Picture, Pictures, PillowImage, to_batch
from ._report import Report
from ._results import BatchDetections, Detection, Detections, Inspection, Inspections, Predictions
from ._watcher import Watcher


def load(path: Path) -> "Model":
    """Reads a model from its `.ocellus` file."""
    return Model(_native.Model.open(os.fsdecode(path), Watcher()))


class Model:
    """What `train` and `load` give. It can be pickled, and used from several threads at once.

    Attributes:
        task: "classifier", "detector" or "fault finder".
        classes: The labels that it can give.
        report: Its assessment. A model file does not hold one, so after `load` it is `None`.
        pipeline: The commented TOML that `train` ran; `None` after `load`.
    """

    def __init__(
        self, model: _native.Model, report: Report | None = None, pipeline: str | None = None
    ) -> None:
        self._model = model
        self.task = model.task()
        self.classes = model.labels()
        self.report = report
        self.pipeline = pipeline

    @property
    def about(self) -> dict[str, Any]:
        """How the model came about, as its file records it."""
        return dict(json.loads(self._model.about()))

    def save(self, path: Path) -> None:
        """Writes the `.ocellus` file that `load` and the `ocellus` command read."""
        self._model.save(os.fsdecode(path), Watcher())

    def export(self, path: Path) -> None:
        """Writes a model that stands on a network as an ONNX file."""
        self._model.export(os.fsdecode(path), Watcher())

    # Whether a path or an array is one picture or several shows only when the program runs.
    @overload
    def predict(self, pictures: Path | NDArray[Any]) -> Any: ...
    @overload
    def predict(self, pictures: bytes | PillowImage) -> Prediction: ...
    @overload
    def predict(self, pictures: Pictures) -> Predictions: ...
    def predict(self, pictures: Picture | Pictures) -> Any:
        """A `Prediction` for one picture, or `Predictions` for several. A fault finder answers as `inspect` does."""
        # A small model takes microseconds, so the commonest picture skips all conversion.
        if prediction := self._model.predict_array(pictures):
            return prediction
        if self.task == "fault finder":
            return self.inspect(pictures)
        batch = to_batch(pictures)
        if batch.is_single and (prediction := self._model.predict_single(batch.pictures)):
            return prediction
        predictions = self._model.predict(batch.pictures, Watcher())
        return predictions[0] if batch.is_single else Predictions(predictions, self.classes, batch.paths)

    @overload
    def inspect(self, pictures: Path | NDArray[Any]) -> Any: ...
    @overload
    def inspect(self, pictures: bytes | PillowImage) -> Inspection: ...
    @overload
    def inspect(self, pictures: Pictures) -> Inspections: ...
    def inspect(self, pictures: Picture | Pictures) -> Any:
        """A fault finder's `Inspection` of one picture, or `Inspections` for several."""
        batch = to_batch(pictures)
        each = [Inspection(*it) for it in self._model.inspect(batch.pictures, Watcher())]
        return each[0] if batch.is_single else Inspections(each, batch.paths)

    @overload
    def detect(
        self,
        pictures: Path | NDArray[Any],
        *,
        threshold: float = ...,
        min_size: float | None = ...,
        max_size: float | None = ...,
    ) -> Any: ...
    @overload
    def detect(
        self,
        pictures: bytes | PillowImage,
        *,
        threshold: float = ...,
        min_size: float | None = ...,
        max_size: float | None = ...,
    ) -> Detections: ...
    @overload
    def detect(
        self,
        pictures: Pictures,
        *,
        threshold: float = ...,
        min_size: float | None = ...,
        max_size: float | None = ...,
    ) -> BatchDetections: ...
    def detect(
        self,
        pictures: Picture | Pictures,
        *,
        threshold: float = 0.5,
        min_size: float | None = None,
        max_size: float | None = None,
    ) -> Any:
        """The `Detections` of one picture, or `BatchDetections` for several. A fault finder gives its faults.

        Args:
            threshold: The least score, from 0 to 1; 0.5 stands for the threshold that training chose.
            min_size, max_size: Of the objects to seek, as the side of a square of their area.
        """
        if not 0 <= threshold <= 1:
            raise ValueError("`threshold` must be from 0 to 1")
        _check_sizes(min_size=min_size, max_size=max_size)
        batch = to_batch(pictures)
        found = self._model.detect(batch.pictures, (threshold, min_size, max_size), Watcher())
        each = [Detections(Detection(*it) for it in objects) for objects in found]
        return each[0] if batch.is_single else BatchDetections(each, batch.paths)

    def embed(self, pictures: Picture | Pictures) -> NDArray[np.float32]:
        """The features that a classifier's model sees of a picture, or a row of them for each of several."""
        if self.task != "classifier":
            raise TypeError(f"a {self.task} describes patches, not pictures\nhelp: use `ocellus.embed`")
        batch = to_batch(pictures)
        rows = self._model.embed(batch.pictures, Watcher())
        return rows.ravel() if batch.is_single else rows

    def evaluate(
        self,
        data: Path | Pictures,
        labels: Iterable[object] | None = None,
        *,
        boxes: Boxes | None = None,
        iou: float = 0.5,
        min_size: float | None = None,
        max_size: float | None = None,
        group: Grouping = "related",
        skip_unreadable: bool = False,
        out: Path | None = None,
        store: Path | None = None,
    ) -> Report:
        """Measures the model on labelled data, as `ocellus evaluate` does.

        Args:
            data: A path with classes or boxes, of which a test split is used if it has one; or pictures,
                with `labels` or `boxes` as for `train`. For a fault finder, a label is "good" or a kind of fault.
            iou: The intersection over union from which a found box matches a true one.
        """
        _check_sizes(min_size=min_size, max_size=max_size)
        pictures, targets = to_data(data, labels, boxes)
        options: dict[str, object] = {"iou": iou, "min_size": min_size, "max_size": max_size, "group": group}
        options |= {"skip_unreadable": skip_unreadable, "out": out, "store": store}
        return Report._of(
            _native.evaluate(self._model, pictures, to_json(targets), to_json(options), Watcher())
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._model.to_bytes(Watcher()), self.report, self.pipeline)

    def __repr__(self) -> str:
        return f"<ocellus.Model: {self.task} of {self.classes}>"

    def _repr_html_(self) -> str:
        if self.report:
            return self.report._repr_html_()
        facts = {"task": self.task, "classes": ", ".join(self.classes), **self.about}
        rows = (f"<tr><th>{html.escape(key)}<td>{html.escape(str(value))}" for key, value in facts.items())
        return f"<table>{''.join(rows)}</table>"


def _check_sizes(**sizes: float | None) -> None:
    for name, size in sizes.items():
        if size is not None and not 1 <= size < 2**32:
            raise ValueError(f"`{name}` must be a number of pixels, 1 or more")


def _unpickle(file: bytes, report: Report | None, pipeline: str | None) -> Model:
    return Model(_native.Model.from_bytes(file, Watcher()), report, pipeline)
