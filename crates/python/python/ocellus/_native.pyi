from typing import Any, Self, TypeAlias, TypedDict, final

import numpy as np
from numpy.typing import NDArray

from ._watcher import Watcher
from .sklearn._base import Examples
from .sklearn._sweeps import Collector, Sweep

__all__ = [
    "DEFAULT_NETWORK",
    "VERSION",
    "Fitted",
    "Folder",
    "Model",
    "Network",
    "Prediction",
    "command",
    "evaluate",
    "fit",
    "search",
    "train",
]

VERSION: str
DEFAULT_NETWORK: str

_Picture: TypeAlias = str | bytes | NDArray[Any]
_Batch: TypeAlias = list[_Picture] | NDArray[np.uint8] | Folder
_Found: TypeAlias = tuple[str, float, float, float, float, float]

class _Report(TypedDict):
    score: float | None
    summary: str
    advice: list[str]
    results: str
    html: str

class _Solution(TypedDict):
    steps: list[int]
    support: list[list[tuple[int, list[float]]]]
    biases: list[float]

@final
class Prediction:
    """What a classifier says of one picture."""

    def __new__(
        cls, label: str, score: float, probabilities: dict[str, float], familiarity: float
    ) -> Self: ...
    @property
    def label(self) -> str:
        """The class that the model chose."""

    @property
    def score(self) -> float:
        """The probability of `label`."""

    @property
    def probabilities(self) -> dict[str, float]:
        """Each class's probability."""

    @property
    def familiarity(self) -> float:
        """Falls from 1 as the picture is less like the training pictures."""

@final
class Folder:
    def __new__(cls, path: str, watcher: Watcher) -> Self: ...
    @staticmethod
    def opens(path: str) -> bool: ...
    def paths(self) -> list[str]: ...

@final
class Model:
    @staticmethod
    def open(path: str, watcher: Watcher) -> Model: ...
    @staticmethod
    def from_bytes(bytes: bytes, watcher: Watcher) -> Model: ...
    def to_bytes(self, watcher: Watcher) -> bytes: ...
    def save(self, path: str, watcher: Watcher) -> None: ...
    def export(self, path: str, watcher: Watcher) -> None: ...
    def task(self) -> str: ...
    def labels(self) -> list[str]: ...
    def about(self) -> str: ...
    def predict_array(self, picture: object) -> Prediction | None: ...
    def predict_single(self, pictures: _Batch) -> Prediction | None: ...
    def predict(self, pictures: _Batch, watcher: Watcher) -> list[Prediction]: ...
    def inspect(self, pictures: _Batch, watcher: Watcher) -> list[tuple[str, float, NDArray[np.float32]]]: ...
    def detect(
        self, pictures: _Batch, sought: tuple[float, float | None, float | None], watcher: Watcher
    ) -> list[list[_Found]]: ...
    def embed(self, pictures: _Batch, watcher: Watcher) -> NDArray[np.float32]: ...

@final
class Network:
    def __new__(cls, name: str, watcher: Watcher) -> Self: ...
    def embed(self, pictures: _Batch, watcher: Watcher) -> NDArray[np.float32]: ...

@final
class Fitted:
    @staticmethod
    def from_bytes(bytes: bytes, watcher: Watcher) -> Fitted: ...
    def to_bytes(self, watcher: Watcher) -> bytes: ...
    def scores(self, rows: NDArray[np.float32], watcher: Watcher) -> NDArray[np.float32]: ...
    def feature_maps(self) -> list[list[float]]: ...
    def trees(self) -> int: ...
    def with_trees(self, first: int, end: int) -> Fitted: ...

def train(pictures: _Batch, targets: str, options: str, watcher: Watcher) -> tuple[Model, _Report, str]: ...
def evaluate(model: Model, pictures: _Batch, targets: str, options: str, watcher: Watcher) -> _Report: ...
def fit(family: str, settings: str, examples: Examples, watcher: Watcher) -> tuple[Fitted, _Solution]: ...
def search(sweeps: list[Sweep], watcher: Collector) -> None: ...
def command(program: str, arguments: list[str]) -> int: ...
