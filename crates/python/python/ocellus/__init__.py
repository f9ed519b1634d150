"""Trains image classifiers, object detectors and fault finders from your own pictures, on a CPU.

>>> model = ocellus.train("photos/")
>>> model.predict("new.jpg").label

`ocellus.sklearn` has the learners under scikit-learn's names.
"""

from ._embed import embed
from ._model import Model, load
from ._native import DEFAULT_NETWORK, VERSION, Prediction
from ._pictures import Picture, Pictures
from ._report import Report
from ._results import BatchDetections, Detection, Detections, Inspection, Inspections, Predictions
from ._train import train
from ._watcher import show_progress

__version__ = VERSION
__all__ = [
    "DEFAULT_NETWORK",
    "BatchDetections",
    "Detection",
    "Detections",
    "Inspection",
    "Inspections",
    "Model",
    "Picture",
    "Pictures",
    "Prediction",
    "Predictions",
    "Report",
    "embed",
    "load",
    "show_progress",
    "train",
]
