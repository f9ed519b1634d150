"""What models say of pictures, as objects, arrays and data frames."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._native import Prediction

if TYPE_CHECKING:
    import pandas

_Item = TypeVar("_Item")
Columns = dict[str, NDArray[Any]]


class _Table(list[_Item], Generic[_Item]):
    def to_dict(self) -> Columns:
        """An array for each column, which any library of data frames takes."""
        raise NotImplementedError

    def to_frame(self) -> "pandas.DataFrame":
        """The columns of `to_dict` as a pandas data frame."""
        import pandas

        return pandas.DataFrame(self.to_dict())

    def _column(self, name: str, kind: type) -> NDArray[Any]:
        return np.array([getattr(item, name) for item in self], dtype=kind)


class _Labelled(_Table[_Item]):
    @property
    def labels(self) -> NDArray[np.str_]:
        return self._column("label", str)


class _Scored(_Labelled[_Item]):
    @property
    def scores(self) -> NDArray[np.float64]:
        return self._column("score", float)


class Predictions(_Scored[Prediction]):
    """A list with a `Prediction` for each picture."""

    def __init__(self, items: Iterable[Prediction], classes: list[str], paths: list[str | None]) -> None:
        super().__init__(items)
        self.classes = classes
        self.paths = paths

    @property
    def probabilities(self) -> NDArray[np.float64]:
        """A row for each picture, and a column for each of `classes`."""
        rows = [list(prediction.probabilities.values()) for prediction in self]
        return np.array(rows).reshape(len(self), len(self.classes))

    def to_dict(self) -> Columns:
        by_class = zip(self.classes, self.probabilities.T, strict=True)
        columns: Columns = {"label": self.labels, "score": self.scores}
        columns["familiarity"] = self._column("familiarity", float)
        return _path_column(self.paths) | columns | {f"p_{name}": column for name, column in by_class}


@dataclass(frozen=True, slots=True)
class Inspection:
    """What a fault finder says of one picture."""

    label: str
    """Either "good" or "anomalous"."""
    anomaly: float
    """Grows with the fault, and 1 is the threshold."""
    map: NDArray[np.float32] = field(compare=False, repr=False)
    """The anomaly of each patch, by row and column. The patches cover the picture evenly."""


class Inspections(_Labelled[Inspection]):
    """A list with an `Inspection` for each picture."""

    def __init__(self, items: Iterable[Inspection], paths: list[str | None]) -> None:
        super().__init__(items)
        self.paths = paths

    @property
    def anomalies(self) -> NDArray[np.float64]:
        return self._column("anomaly", float)

    def to_dict(self) -> Columns:
        return _path_column(self.paths) | {"label": self.labels, "anomaly": self.anomalies}


@dataclass(frozen=True, slots=True)
class Detection:
    """An object. Its box is in pixels of the upright picture, from the top left corner."""

    label: str
    score: float
    x: float
    y: float
    width: float
    height: float


class Detections(_Scored[Detection]):
    """A list of the objects in one picture, the surest first."""

    @property
    def boxes(self) -> NDArray[np.float64]:
        """A row of x, y, width and height for each object."""
        return np.array([(it.x, it.y, it.width, it.height) for it in self]).reshape(len(self), 4)

    def to_dict(self) -> Columns:
        box = dict(zip(("x", "y", "width", "height"), self.boxes.T, strict=True))
        return {"label": self.labels, "score": self.scores, **box}


class BatchDetections(_Table[Detections]):
    """A list with the `Detections` of each picture."""

    def __init__(self, items: Iterable[Detections], paths: list[str | None]) -> None:
        super().__init__(items)
        self.paths = paths

    def to_dict(self) -> Columns:
        """A row for each object; `picture` is the position of the one that it is in."""
        pictures = np.array([at for at, found in enumerate(self) for _ in found], dtype=np.intp)
        paths = {name: column[pictures] for name, column in _path_column(self.paths).items()}
        return {"picture": pictures, **paths, **Detections(it for found in self for it in found).to_dict()}


def _path_column(paths: list[str | None]) -> Columns:
    return {"path": np.array(paths, dtype=object)} if any(paths) else {}
